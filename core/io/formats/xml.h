// What GraphML and GEXF share: the open elements and the declarations of attributes.
#pragma once

#include "core/io/formats/edge_fields.h"
#include "core/io/formats/xml_parser.h"

typedef enum {
    ELEMENT_OTHER,
    ELEMENT_GRAPH,
    ELEMENT_NODE,
    ELEMENT_EDGE,
    ELEMENT_KEY,     // declares an attribute
    ELEMENT_DEFAULT, // its default value
    ELEMENT_DATA,
    ELEMENT_LABEL,
} ElementKind;

// An open element. It starts with its parent's fields, but with ELEMENT_OTHER.
typedef struct {
    ElementKind kind;
    ElementKind owner;         // the innermost graph, node or edge
    bool in_data;              // where elements of any name may stand
    Direction direction;       // of edges that state none
    uint32_t row;              // of the node
    bool for_nodes, for_edges; // what the declarations here describe
    uint32_t key;
} Element;

// Maps the ids of declared attributes to their names.
typedef struct {
    IdTable ids, names;
    Buffer name_of;
} XmlKeys;

typedef struct Xml Xml;

typedef struct {
    const char *name; // of the root element
    bool (*start)(Xml *xml, Element *element, Text name, const char **attributes);
    bool (*end)(Xml *xml, const Element *element);
} XmlFormat;

extern const XmlFormat GRAPHML, GEXF;

struct Xml {
    Reader *reader;
    XmlParser parser;
    const XmlFormat *format;
    Element open[MAX_NESTING + 1];
    unsigned graphs;
    Buffer text;     // of the open element, if it is data, a label or a default
    XmlKeys keys[2]; // for nodes and for edges
    EdgeFields fields;
    Buffer edge_defaults;  // a name and a value in turn, each ending in NUL
    bool labelled;         // the node in hand has its label
    Buffer source, target; // of the edge in hand
    EdgeKind edge_kind;
    uint64_t edge_line;
    double timed_weight;
};

uint64_t xml_line(const Xml *xml);
bool xml_fail(const Xml *xml, const char *message);

// Declares an attribute for nodes, edges or both, as for_nodes and for_edges say. An empty name hides its values.
bool xml_declare(Xml *xml, Element *element, const char *id, const char *name);
// The text in hand is the default of the attribute last declared.
bool xml_default(Xml *xml, const Element *element);

// The number of the attribute with this id, for the node or edge that owns `element`. An undeclared id is its name.
bool xml_key(Xml *xml, Element *element, const char *id);
// Gives that attribute a value.
bool xml_value(Xml *xml, const Element *element, Text value);

Text xml_text(const Xml *xml);

bool xml_start_graph(Xml *xml, Element *element, Direction direction);
bool xml_start_node(Xml *xml, Element *element, const char **attributes);
bool xml_start_edge(Xml *xml, Element *element, const char **attributes, Direction direction);
bool xml_end_edge(Xml *xml);
