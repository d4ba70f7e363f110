// Follows the open elements of a GraphML or GEXF document.
#include "core/io/formats/xml.h"

#include "core/base/util.h"

uint64_t xml_line(const Xml *xml) {
    return xml_parser_line(&xml->parser);
}

bool xml_fail(const Xml *xml, const char *message) {
    return run_fail_at(xml->reader->run, ERROR_MALFORMED, xml_line(xml), "%s", message);
}

static bool start_root(Xml *xml, Text name) {
    Format asked = xml->reader->format;
    xml->format = text_is(name, GRAPHML.name) && asked != FORMAT_GEXF   ? &GRAPHML
                  : text_is(name, GEXF.name) && asked != FORMAT_GRAPHML ? &GEXF
                                                                        : NULL;
    if (!xml->format) {
        return run_fail_at(xml->reader->run, ERROR_MALFORMED, xml_line(xml), "the document is <%s>, not %s",
                           excerpt(name).text,
                           asked == FORMAT_XML ? "GraphML or GEXF" : "the format that format= names");
    }
    return reader_note(xml->reader, "format", xml->format->name);
}

static bool holds_text(const Element *element) {
    return element->kind == ELEMENT_DATA || element->kind == ELEMENT_LABEL || element->kind == ELEMENT_DEFAULT;
}

static bool on_start(void *context, Text name, const char **attributes) {
    Xml *xml = context;
    Element *element = &xml->open[xml->parser.depth];
    *element = element[-1];
    element->kind = ELEMENT_OTHER;
    if (!(xml->parser.depth == 1 ? start_root(xml, name) : xml->format->start(xml, element, name, attributes))) {
        return false;
    }
    xml->text.size = holds_text(element) ? 0 : xml->text.size;
    return true;
}

static bool on_end(void *context, Text name) {
    (void)name;
    Xml *xml = context;
    return xml->format->end(xml, &xml->open[xml->parser.depth]);
}

static bool on_text(void *context, Text text) {
    Xml *xml = context;
    return !holds_text(&xml->open[xml->parser.depth]) || xml_parser_keep(&xml->parser, &xml->text, text);
}

bool read_xml(Reader *reader) {
    static const XmlHandlers handlers = {on_start, on_end, on_text};
    Run *run = reader->run;
    Xml xml = {.reader = reader, .text.run = run, .fields = edge_fields_new(reader), .edge_defaults.run = run};
    xml.source.run = xml.target.run = run;
    xml.keys[0] = xml.keys[1] = (XmlKeys){.ids.run = run, .names.run = run, .name_of.run = run};
    bool ok = xml_parser_init(&xml.parser, run, reader->options->encoding ? "UTF-8" : NULL, &handlers, &xml) &&
              xml_parser_run(&xml.parser, reader->stream) && edge_fields_finish(&xml.fields);
    xml_parser_free(&xml.parser);
    for (size_t i = 0; i < COUNT_OF(xml.keys); i++) {
        id_table_free(&xml.keys[i].ids);
        id_table_free(&xml.keys[i].names);
        buffer_free(&xml.keys[i].name_of);
    }
    buffer_free(&xml.text);
    buffer_free(&xml.source);
    buffer_free(&xml.target);
    buffer_free(&xml.edge_defaults);
    edge_fields_free(&xml.fields);
    return ok;
}
