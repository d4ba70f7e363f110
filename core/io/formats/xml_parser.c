#include "core/io/formats/xml_parser.h"

#include "core/base/memory.h"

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

uint64_t xml_parser_line(const XmlParser *parser) {
#if XML_MAJOR_VERSION * 100 + XML_MINOR_VERSION >= 209
    return XML_GetCurrentLineNumber64(parser->expat);
#else
    return XML_GetCurrentLineNumber(parser->expat);
#endif
}

const char *xml_attribute(const char **attributes, const char *name) {
    for (; *attributes; attributes += 2) {
        if (attributes[0][0] == name[0] && strcmp(attributes[0], name) == 0) {
            return attributes[1];
        }
    }
    return NULL;
}

// Handlers may still be called after a stop.
static void go_on(XmlParser *parser, bool ok) {
    parser->quiet = 0;
    if (!ok && !parser->stopped) {
        parser->stopped = true;
        XML_StopParser(parser->expat, XML_FALSE);
    }
}

static Text local_name(const char *qualified) {
    const char *colon = strchr(qualified, ':');
    return text_of(colon ? colon + 1 : qualified);
}

static void on_start(void *context, const char *name, const char **attributes) {
    XmlParser *parser = context;
    go_on(parser, !parser->stopped &&
                      (parser->depth++ < MAX_NESTING || fail_nesting(parser->run, xml_parser_line(parser))) &&
                      parser->handlers->start(parser->context, local_name(name), attributes));
}

static void on_end(void *context, const char *name) {
    XmlParser *parser = context;
    go_on(parser,
          !parser->stopped && (!parser->handlers->end || parser->handlers->end(parser->context, local_name(name))));
    parser->depth--;
}

static void on_text(void *context, const char *text, int size) {
    XmlParser *parser = context;
    go_on(parser,
          !parser->stopped && (!parser->handlers->text || parser->handlers->text(parser->context, (Text){text, size})));
}

static bool fail_length(const XmlParser *parser) {
    return run_fail_at(parser->run, ERROR_LIMIT, xml_parser_line(parser),
                       "a tag, comment or value is longer than the limit of %d MiB", MAX_LINE_MIB);
}

bool xml_parser_keep(const XmlParser *parser, Buffer *out, Text text) {
    return out->size + text.size > MAX_LINE_BYTES ? fail_length(parser) : buffer_append(out, text.data, text.size);
}

static void on_skipped_entity(void *context, const char *name, int is_parameter) {
    (void)name, (void)is_parameter;
    XmlParser *parser = context;
    go_on(parser, run_fail_at(parser->run, ERROR_MALFORMED, xml_parser_line(parser),
                              "XML entities other than the five standard ones are refused; write their text in place"));
}

static void on_entity(void *context, const char *name, int is_parameter, const char *value, int size, const char *base,
                      const char *system, const char *public, const char *notation) {
    (void)value, (void)size, (void)base, (void)system, (void)public, (void)notation;
    on_skipped_entity(context, name, is_parameter);
}

static bool fail_syntax(const XmlParser *parser) {
    enum XML_Error code = XML_GetErrorCode(parser->expat);
    bool encoding =
        code == XML_ERROR_INVALID_TOKEN || code == XML_ERROR_UNKNOWN_ENCODING || code == XML_ERROR_INCORRECT_ENCODING;
    bool short_file = code == XML_ERROR_NO_ELEMENTS || code == XML_ERROR_UNCLOSED_TOKEN;
    return run_fail_at(parser->run, ERROR_MALFORMED, xml_parser_line(parser), "the XML is not valid: %s%s",
                       XML_ErrorString(code),
                       encoding     ? "; escape & and <, and if the text is not UTF-8, name its encoding in encoding="
                       : short_file ? "; the file may be cut short"
                                    : "");
}

bool xml_parser_init(XmlParser *parser, Run *run, const char *encoding, const XmlHandlers *handlers, void *context) {
    static const XML_Memory_Handling_Suite memory = {allocate, reallocate, deallocate};
    parser_run = run;
    *parser = (XmlParser){run, XML_ParserCreate_MM(encoding, &memory, NULL), handlers, .context = context};
    if (!parser->expat) {
        return run_fail(run, ERROR_MEMORY, "expat could not start");
    }
    XML_SetUserData(parser->expat, parser);
    XML_SetElementHandler(parser->expat, on_start, on_end);
    XML_SetCharacterDataHandler(parser->expat, on_text);
    XML_SetEntityDeclHandler(parser->expat, on_entity);
    XML_SetSkippedEntityHandler(parser->expat, on_skipped_entity);
    return true;
}

void xml_parser_free(XmlParser *parser) {
    XML_ParserFree(parser->expat);
    parser->expat = NULL;
}

bool xml_parser_step(XmlParser *parser, Stream *stream) {
    parser_run = parser->run;
    size_t size = 0;
    char *space = XML_GetBuffer(parser->expat, BLOCK_BYTES);
    if (!space) {
        return fail_syntax(parser);
    }
    if (!stream_read(stream, space, BLOCK_BYTES, &size)) {
        return false;
    }
    parser->ended = size < BLOCK_BYTES;
    parser->quiet += size;
    if (XML_ParseBuffer(parser->expat, (int)size, parser->ended) != XML_STATUS_OK) {
        return !parser->stopped && fail_syntax(parser);
    }
    return parser->quiet > MAX_LINE_BYTES ? fail_length(parser) : run_ok(parser->run);
}

bool xml_parser_run(XmlParser *parser, Stream *stream) {
    bool ok = true;
    while (ok && !parser->ended) {
        ok = xml_parser_step(parser, stream);
    }
    return ok;
}
