// The parts of a graph that GraphML and GEXF spell alike.
#include "core/io/formats/xml.h"

Text xml_text(const Xml *xml) {
    return text_trim(buffer_text(&xml->text));
}

static bool add_key(XmlKeys *keys, Text id, Text name, uint32_t *key) {
    uint32_t known = keys->ids.count, number;
    return id_table_add(&keys->names, name, &number) && id_table_add(&keys->ids, id, key) &&
           (*key < known || buffer_append(&keys->name_of, &number, sizeof number));
}

static Text key_name(const XmlKeys *keys, uint32_t key) {
    return id_table_text(&keys->names, ((const uint32_t *)keys->name_of.data)[key]);
}

bool xml_declare(Xml *xml, Element *element, const char *id, const char *name) {
    if (!id) {
        return xml_fail(xml, "an attribute is declared without an id");
    }
    element->kind = ELEMENT_KEY;
    return (!element->for_nodes || add_key(&xml->keys[0], text_of(id), text_of(name), &element->key)) &&
           (!element->for_edges || add_key(&xml->keys[1], text_of(id), text_of(name), &element->key));
}

bool xml_default(Xml *xml, const Element *element) {
    Text value = xml_text(xml);
    if (value.size == 0 || !(element->for_nodes || element->for_edges)) {
        return true;
    }
    Text name = key_name(&xml->keys[element->for_edges], element->key);
    if (element->for_edges && name.size && xml->edge_defaults.size < STREAM_BLOCK &&
        (xml->reader->weight ? words_equal(name, text_of(xml->reader->weight)) : weight_rank(name))) {
        buffer_printf(&xml->edge_defaults, "%.*s%c%.*s%c", (int)name.size, name.data, 0, (int)value.size, value.data,
                      0);
    }
    return !element->for_nodes || builder_attribute(&xml->reader->builder, EVERY_ROW, name, value, xml_line(xml));
}

bool xml_key(Xml *xml, Element *element, const char *id) {
    XmlKeys *keys = &xml->keys[element->owner == ELEMENT_EDGE];
    if (!id) {
        return xml_fail(xml, "a value does not say which attribute it is for");
    }
    element->key = id_table_find(&keys->ids, text_of(id));
    return element->key != ID_ABSENT || add_key(keys, text_of(id), text_of(id), &element->key);
}

bool xml_value(Xml *xml, const Element *element, Text value) {
    Text name = key_name(&xml->keys[element->owner == ELEMENT_EDGE], element->key);
    if (element->owner == ELEMENT_NODE) {
        return builder_attribute(&xml->reader->builder, element->row, name, value, xml_line(xml));
    }
    return name.size == 0 || edge_fields_offer(&xml->fields, name, value, xml_line(xml));
}

bool xml_start_graph(Xml *xml, Element *element, Direction direction) {
    if (element->owner == ELEMENT_EDGE) {
        return xml_fail(xml, "a graph inside an edge cannot be read");
    }
    if (element->owner == ELEMENT_OTHER && xml->graphs++) {
        return xml_fail(xml, "the file holds a second graph; keep one in each file");
    }
    if (element->owner == ELEMENT_OTHER) {
        xml->reader->builder.declared.direction = direction;
    }
    element->kind = element->owner = ELEMENT_GRAPH;
    element->direction = direction == DIRECTION_UNKNOWN ? element->direction : direction;
    return true;
}

bool xml_start_node(Xml *xml, Element *element, const char **attributes) {
    Builder *builder = &xml->reader->builder;
    Key key;
    if (element->owner == ELEMENT_EDGE) {
        return xml_fail(xml, "a node stands inside an edge");
    }
    element->kind = element->owner = ELEMENT_NODE;
    element->row = builder_vertex_count(builder);
    xml->labelled = false;
    const char *id = xml_attribute(attributes, "id");
    return id ? builder_key(builder, text_of(id), xml_line(xml), &key) && builder_vertex(builder, key)
              : xml_fail(xml, "a node has no id");
}

bool xml_start_edge(Xml *xml, Element *element, const char **attributes, Direction direction) {
    if (element->owner == ELEMENT_EDGE) {
        return xml_fail(xml, "an edge stands inside another");
    }
    element->kind = element->owner = ELEMENT_EDGE;
    direction = direction == DIRECTION_UNKNOWN ? element->direction : direction;
    if (direction == DIRECTION_DIRECTED) {
        xml->reader->builder.declared.direction = direction;
    }
    xml->edge_kind = direction == DIRECTION_UNDIRECTED ? EDGE_UNDIRECTED : EDGE_AS_LISTED;
    xml->edge_line = xml_line(xml);
    for (size_t at = 0; at < xml->edge_defaults.size;) {
        Text name = text_of(xml->edge_defaults.data + at), value = text_of(name.data + name.size + 1);
        at += name.size + value.size + 2;
        if (!edge_fields_offer(&xml->fields, name, value, xml->edge_line)) {
            return false;
        }
    }
    const char *source = xml_attribute(attributes, "source"), *target = xml_attribute(attributes, "target");
    return source && target ? buffer_set(&xml->source, text_of(source)) && buffer_set(&xml->target, text_of(target))
                            : xml_fail(xml, "an edge lacks its source or target");
}

bool xml_end_edge(Xml *xml) {
    return edge_fields_add(&xml->fields, buffer_text(&xml->source), buffer_text(&xml->target), xml->edge_kind,
                           xml->edge_line);
}
