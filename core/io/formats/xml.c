// Drives expat, which also follows the document's own declaration of its encoding.
#include "core/io/formats/xml.h"

#include "core/base/memory.h"
#include "core/base/util.h"

#include <expat.h>

enum { BLOCK_BYTES = 1 << 18 };

// expat passes its allocator no context.
static _Thread_local Run *parser_run;

static void *allocate(size_t size) {
    return memory_alloc(parser_run, size, 1);
}

static void *reallocate(void *block, size_t size) {
    return memory_resize(parser_run, block, size, 1);
}

static void deallocate(void *block) {
    memory_free(block);
}

uint64_t xml_line(const Xml *xml) {
#if XML_MAJOR_VERSION * 100 + XML_MINOR_VERSION >= 209
    return XML_GetCurrentLineNumber64(xml->parser);
#else
    return XML_GetCurrentLineNumber(xml->parser);
#endif
}

bool xml_fail(const Xml *xml, const char *message) {
    return run_fail_at(xml->reader->run, ERROR_MALFORMED, xml_line(xml), "%s", message);
}

// Handlers may still be called after this.
static void stop(Xml *xml) {
    xml->stopped = true;
    XML_StopParser(xml->parser, XML_FALSE);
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

static bool open_element(Xml *xml, const char *qualified, const char **attributes) {
    const char *colon = strchr(qualified, ':');
    Text name = text_of(colon ? colon + 1 : qualified);
    if (xml->depth == MAX_NESTING) {
        return fail_nesting(xml->reader->run, xml_line(xml));
    }
    Element *element = &xml->open[++xml->depth];
    *element = element[-1];
    element->kind = ELEMENT_OTHER;
    if (!(xml->depth == 1 ? start_root(xml, name) : xml->format->start(xml, element, name, attributes))) {
        return false;
    }
    xml->text.size = holds_text(element) ? 0 : xml->text.size;
    return true;
}

static void on_start(void *context, const char *name, const char **attributes) {
    Xml *xml = context;
    xml->events++;
    if (!xml->stopped && !open_element(xml, name, attributes)) {
        stop(xml);
    }
}

static void on_end(void *context, const char *name) {
    (void)name;
    Xml *xml = context;
    if (!xml->stopped && !xml->format->end(xml, &xml->open[xml->depth--])) {
        stop(xml);
    }
}

static bool fail_length(const Xml *xml) {
    return run_fail_at(xml->reader->run, ERROR_LIMIT, xml_line(xml),
                       "a tag, comment or value is longer than the limit of %d MiB", MAX_LINE_MIB);
}

static void on_text(void *context, const char *text, int size) {
    Xml *xml = context;
    xml->events++;
    if (!xml->stopped && holds_text(&xml->open[xml->depth]) &&
        !(xml->text.size + size > MAX_LINE_BYTES ? fail_length(xml) : buffer_append(&xml->text, text, size))) {
        stop(xml);
    }
}

static void on_skipped_entity(void *context, const char *name, int is_parameter) {
    (void)name, (void)is_parameter;
    xml_fail(context, "XML entities other than the five standard ones are refused; write their text in place");
    stop(context);
}

static void on_entity(void *context, const char *name, int is_parameter, const char *value, int size, const char *base,
                      const char *system, const char *public, const char *notation) {
    (void)value, (void)size, (void)base, (void)system, (void)public, (void)notation;
    on_skipped_entity(context, name, is_parameter);
}

static bool fail_syntax(const Xml *xml) {
    enum XML_Error code = XML_GetErrorCode(xml->parser);
    bool encoding =
        code == XML_ERROR_INVALID_TOKEN || code == XML_ERROR_UNKNOWN_ENCODING || code == XML_ERROR_INCORRECT_ENCODING;
    bool short_file = code == XML_ERROR_NO_ELEMENTS || code == XML_ERROR_UNCLOSED_TOKEN;
    return run_fail_at(xml->reader->run, ERROR_MALFORMED, xml_line(xml), "the XML is not valid: %s%s",
                       XML_ErrorString(code),
                       encoding     ? "; escape & and <, and if the text is not UTF-8, name its encoding in encoding="
                       : short_file ? "; the file may be cut short"
                                    : "");
}

static bool parse(Xml *xml) {
    XML_SetUserData(xml->parser, xml);
    XML_SetElementHandler(xml->parser, on_start, on_end);
    XML_SetCharacterDataHandler(xml->parser, on_text);
    XML_SetEntityDeclHandler(xml->parser, on_entity);
    XML_SetSkippedEntityHandler(xml->parser, on_skipped_entity);
    size_t size = BLOCK_BYTES, quiet = 0; // bytes since the last event
    while (size == BLOCK_BYTES) {
        uint64_t events = xml->events;
        char *space = XML_GetBuffer(xml->parser, BLOCK_BYTES);
        if (!space) {
            return fail_syntax(xml);
        }
        if (!stream_read(xml->reader->stream, space, BLOCK_BYTES, &size)) {
            return false;
        }
        if (XML_ParseBuffer(xml->parser, (int)size, size < BLOCK_BYTES) != XML_STATUS_OK) {
            return !xml->stopped && fail_syntax(xml);
        }
        quiet = xml->events == events ? quiet + size : 0;
        if (quiet > MAX_LINE_BYTES) {
            return fail_length(xml);
        }
    }
    return run_ok(xml->reader->run);
}

bool read_xml(Reader *reader) {
    static const XML_Memory_Handling_Suite memory = {allocate, reallocate, deallocate};
    Run *run = parser_run = reader->run;
    Xml xml = {.reader = reader, .text.run = run, .fields = edge_fields_new(reader), .edge_defaults.run = run};
    xml.source.run = xml.target.run = run;
    xml.keys[0] = xml.keys[1] = (XmlKeys){.ids.run = run, .names.run = run, .name_of.run = run};
    xml.parser = XML_ParserCreate_MM(reader->options->encoding ? "UTF-8" : NULL, &memory, NULL);
    bool ok = (xml.parser || run_fail(run, ERROR_MEMORY, "expat could not start")) && parse(&xml) &&
              edge_fields_finish(&xml.fields);
    XML_ParserFree(xml.parser);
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
