#include "core/io/formats/xml.h"

// A mutual edge runs both ways, as an undirected one does.
static Direction direction_of(const char *word, Direction otherwise) {
    return !word ? otherwise : word_in(text_of(word), "directed") ? DIRECTION_DIRECTED : DIRECTION_UNDIRECTED;
}

static bool start_node(Xml *xml, Element *element, const char **attributes) {
    const char *label = xml_attribute(attributes, "label");
    return xml_start_node(xml, element, attributes) &&
           (!label ||
            builder_attribute(&xml->reader->builder, element->row, text_of("label"), text_of(label), xml_line(xml)));
}

static bool start_edge(Xml *xml, Element *element, const char **attributes) {
    const char *weight = xml_attribute(attributes, "weight");
    xml->timed_weight = 0;
    return xml_start_edge(xml, element, attributes,
                          direction_of(xml_attribute(attributes, "type"), DIRECTION_UNKNOWN)) &&
           (!weight || edge_fields_offer(&xml->fields, text_of("weight"), text_of(weight), xml->edge_line));
}

// The weights of a dynamic edge at its several times add up, as those of repeated edges do.
static bool add_timed_value(Xml *xml, const Element *element, Text value) {
    EdgeFields *fields = &xml->fields;
    bool weighed = fields->weighed;
    fields->weighed = false;
    bool ok = xml_value(xml, element, value);
    if (fields->weighed) {
        fields->weight = xml->timed_weight += fields->weight;
    }
    fields->weighed |= weighed;
    return ok;
}

// GEXF 1.0 says `id` where later versions say `for`.
static bool start_value(Xml *xml, Element *element, const char **attributes) {
    const char *id = xml_attribute(attributes, "for"), *value = xml_attribute(attributes, "value");
    if ((element->owner != ELEMENT_NODE && element->owner != ELEMENT_EDGE) || !value) {
        return true;
    }
    bool timed = xml_attribute(attributes, "start") || xml_attribute(attributes, "end") ||
                 xml_attribute(attributes, "timestamp");
    return xml_key(xml, element, id ? id : xml_attribute(attributes, "id")) &&
           (timed && element->owner == ELEMENT_EDGE ? add_timed_value : xml_value)(xml, element, text_of(value));
}

static bool start(Xml *xml, Element *element, Text name, const char **attributes) {
    if (text_is(name, "edge")) {
        return start_edge(xml, element, attributes);
    }
    if (text_is(name, "attvalue")) {
        return start_value(xml, element, attributes);
    }
    if (text_is(name, "node")) {
        return start_node(xml, element, attributes);
    }
    if (text_is(name, "graph")) {
        return xml_start_graph(xml, element,
                               direction_of(xml_attribute(attributes, "defaultedgetype"), DIRECTION_UNDIRECTED));
    }
    if (text_is(name, "attribute")) {
        const char *id = xml_attribute(attributes, "id"), *title = xml_attribute(attributes, "title");
        return xml_declare(xml, element, id, title ? title : id);
    }
    if (text_is(name, "attributes")) {
        const char *class = xml_attribute(attributes, "class");
        element->for_edges = class && text_is(text_of(class), "edge");
        element->for_nodes = !class || text_is(text_of(class), "node");
    } else if (text_is(name, "default") && element[-1].kind == ELEMENT_KEY) {
        element->kind = ELEMENT_DEFAULT;
    }
    return true;
}

static bool end(Xml *xml, const Element *element) {
    return element->kind == ELEMENT_EDGE ? xml_end_edge(xml)
                                         : element->kind != ELEMENT_DEFAULT || xml_default(xml, element);
}

const XmlFormat GEXF = {"gexf", start, end};
