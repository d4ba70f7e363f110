#include "core/io/formats/xml.h"

static Direction direction_of(const char *word, const char *directed, const char *undirected) {
    return !word                                ? DIRECTION_UNKNOWN
           : word_in(text_of(word), directed)   ? DIRECTION_DIRECTED
           : word_in(text_of(word), undirected) ? DIRECTION_UNDIRECTED
                                                : DIRECTION_UNKNOWN;
}

// yEd's keys without a name hold drawings.
static bool start_key(Xml *xml, Element *element, const char **attributes) {
    const char *id = xml_attribute(attributes, "id"), *name = xml_attribute(attributes, "attr.name");
    const char *domain = xml_attribute(attributes, "for");
    element->for_nodes = !domain || word_in(text_of(domain), "node all");
    element->for_edges = !domain || word_in(text_of(domain), "edge all");
    return xml_declare(xml, element, id, name ? name : xml_attribute(attributes, "yfiles.type") ? "" : id);
}

// igraph numbers its vertices n0, n1, ... and keeps their own ids in `name`.
static bool start_node(Xml *xml, Element *element, const char **attributes) {
    Declared *declared = &xml->reader->builder.declared;
    if (!xml_start_node(xml, element, attributes)) {
        return false;
    }
    if (element->row == 0 || declared->names_are_ids) {
        Text id = text_of(xml_attribute(attributes, "id"));
        uint64_t number;
        declared->names_are_ids = id.data[0] == 'n' && count_parse(text_from(id, 1), &number) && number == element->row;
    }
    return true;
}

static bool start(Xml *xml, Element *element, Text name, const char **attributes) {
    bool in_item = element->owner == ELEMENT_NODE || element->owner == ELEMENT_EDGE;
    if (element->in_data) {
        if (element->owner == ELEMENT_NODE && !xml->labelled && text_is(name, "NodeLabel")) {
            element->kind = ELEMENT_LABEL;
        }
        return true;
    }
    if (text_is(name, "data")) {
        element->in_data = true;
        element->kind = in_item && element[-1].kind == element->owner ? ELEMENT_DATA : ELEMENT_OTHER;
        return element->kind != ELEMENT_DATA || xml_key(xml, element, xml_attribute(attributes, "key"));
    }
    if (text_is(name, "edge")) {
        return xml_start_edge(xml, element, attributes,
                              direction_of(xml_attribute(attributes, "directed"), "true 1", "false 0"));
    }
    if (text_is(name, "node")) {
        return start_node(xml, element, attributes);
    }
    if (text_is(name, "graph")) {
        return xml_start_graph(xml, element,
                               direction_of(xml_attribute(attributes, "edgedefault"), "directed", "undirected"));
    }
    if (text_is(name, "default") && element[-1].kind == ELEMENT_KEY) {
        element->kind = ELEMENT_DEFAULT;
        element->in_data = true;
    }
    if (text_is(name, "hyperedge")) {
        return xml_fail(xml, "a hyperedge cannot be read; write it as a vertex with an edge to each member");
    }
    return !text_is(name, "key") || start_key(xml, element, attributes);
}

static bool end(Xml *xml, const Element *element) {
    switch (element->kind) {
    case ELEMENT_EDGE:
        return xml_end_edge(xml);
    case ELEMENT_DATA:
        return xml_value(xml, element, xml_text(xml));
    case ELEMENT_DEFAULT:
        return xml_default(xml, element);
    case ELEMENT_LABEL:
        xml->labelled = xml_text(xml).size > 0;
        return !xml->labelled ||
               builder_attribute(&xml->reader->builder, element->row, text_of("label"), xml_text(xml), xml_line(xml));
    default:
        return true;
    }
}

const XmlFormat GRAPHML = {"graphml", start, end};
