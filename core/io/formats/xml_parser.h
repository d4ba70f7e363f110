// expat, on the run's budget and within the limits. It follows a document's own declaration of its encoding, and
// refuses entities.
#pragma once

#include "core/io/reader.h"

// A handler gets names without their prefix, and returns whether to go on. Any may be NULL.
typedef struct {
    bool (*start)(void *context, Text name, const char **attributes);
    bool (*end)(void *context, Text name);
    bool (*text)(void *context, Text text);
} XmlHandlers;

typedef struct {
    Run *run;
    struct XML_ParserStruct *expat;
    const XmlHandlers *handlers;
    void *context;
    unsigned depth;
    size_t quiet; // bytes since the last event
    bool stopped, ended;
} XmlParser;

// The parser must not move afterwards. The caller frees it even on failure.
bool xml_parser_init(XmlParser *parser, Run *run, const char *encoding, const XmlHandlers *handlers, void *context);
void xml_parser_free(XmlParser *parser);

// Parses the stream's next block, on any thread.
bool xml_parser_step(XmlParser *parser, Stream *stream);
// Parses to the end.
bool xml_parser_run(XmlParser *parser, Stream *stream);

uint64_t xml_parser_line(const XmlParser *parser);

// Appends an element's text, up to the limit.
bool xml_parser_keep(const XmlParser *parser, Buffer *out, Text text);

// NULL if the element has no such attribute.
const char *xml_attribute(const char **attributes, const char *name);
