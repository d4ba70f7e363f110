// GML: lists of keys and values, where a value is a word, a quoted string or another list in brackets.
#include "core/io/formats/edge_fields.h"
#include "core/io/formats/entities.h"

enum { LONGEST_KEY = 255 };

typedef enum { TOKEN_END, TOKEN_OPEN, TOKEN_CLOSE, TOKEN_WORD, TOKEN_STRING } Token;

typedef struct {
    Reader *reader;
    EdgeFields fields;
    Buffer decoded, source, target;
    Text key, value; // of the last pair; the value lasts until the next token
    bool is_list;
    char key_space[LONGEST_KEY];
} Gml;

static bool fail(const Gml *gml, const char *message) {
    return run_fail_at(gml->reader->run, ERROR_MALFORMED, gml->reader->window.line, "%s", message);
}

static inline bool ends_word(char c) {
    return (unsigned char)c <= ' ' || c == '[' || c == ']';
}

// Where the token or comment that begins at `at` stops; NULL if the window lacks its end.
static inline const char *token_end(const char *at, const char *end) {
    const char *stop = at + 1;
    if (*at == '"') {
        stop = memchr(stop, '"', end - stop);
        return stop ? stop + 1 : NULL;
    }
    if (*at == '#') {
        stop += strcspn(stop, "\r\n");
    } else if (*at != '[' && *at != ']') {
        while (!ends_word(*stop)) {
            stop++;
        }
    }
    return stop < end ? stop : NULL;
}

// TOKEN_END on failure, too.
static Token next_token(Gml *gml) {
    Window *window = &gml->reader->window;
    for (;;) {
        window_skip_space(window);
        const char *at = window->at, *stop = at < window->end ? token_end(at, window->end) : NULL;
        if (!stop) {
            if (window->ended ? at == window->end || !fail(gml, "a string never closes") : !window_extend(window)) {
                return TOKEN_END;
            }
            continue;
        }
        window->at = stop;
        gml->value = (Text){at, stop - at};
        if (*at == '"') {
            gml->value = (Text){at + 1, stop - at - 2};
            window->line += count_line_ends(gml->value);
            return TOKEN_STRING;
        }
        if (*at != '#') {
            return *at == '[' ? TOKEN_OPEN : *at == ']' ? TOKEN_CLOSE : TOKEN_WORD;
        }
    }
}

// False at the end of the list, too. The list at depth 0 is the file.
static bool next_pair(Gml *gml, unsigned depth) {
    Token token = next_token(gml);
    if (token == (depth ? TOKEN_CLOSE : TOKEN_END)) {
        return false;
    }
    if (token == TOKEN_END) {
        return fail(gml, "the file ends inside a list; a ']' is missing, or the file is cut short");
    }
    if (token != TOKEN_WORD || gml->value.size > LONGEST_KEY) {
        return run_fail_at(gml->reader->run, ERROR_MALFORMED, gml->reader->window.line,
                           "'%s' stands where a GML key should; values with spaces need quotes",
                           excerpt(gml->value).text);
    }
    gml->key = (Text){memcpy(gml->key_space, gml->value.data, gml->value.size), gml->value.size};
    token = next_token(gml);
    if (token == TOKEN_END || token == TOKEN_CLOSE) {
        return run_fail_at(gml->reader->run, ERROR_MALFORMED, gml->reader->window.line, "the key '%s' has no value",
                           excerpt(gml->key).text);
    }
    gml->is_list = token == TOKEN_OPEN;
    if (token == TOKEN_STRING && memchr(gml->value.data, '&', gml->value.size)) {
        gml->decoded.size = 0;
        if (!append_unescaped(&gml->decoded, gml->value)) {
            return false;
        }
        gml->value = (Text){gml->decoded.data, gml->decoded.size};
    }
    return true;
}

static bool skip_list(Gml *gml, unsigned depth) {
    if (depth > MAX_NESTING) {
        return fail_nesting(gml->reader->run, gml->reader->window.line);
    }
    while (next_pair(gml, depth) && (!gml->is_list || skip_list(gml, depth + 1))) {
    }
    return run_ok(gml->reader->run);
}

enum { GRAPH_DEPTH = 1, ITEM_DEPTH };

static bool read_node(Gml *gml) {
    Builder *builder = &gml->reader->builder;
    const Window *window = &gml->reader->window;
    Key key = 0;
    bool ok = true, has_id = false;
    while (ok && next_pair(gml, ITEM_DEPTH)) {
        if (gml->is_list) {
            ok = skip_list(gml, ITEM_DEPTH + 1);
        } else if (text_is(gml->key, "id") && !has_id) {
            ok = has_id = builder_key(builder, gml->value, window->line, &key);
        } else {
            ok = builder_attribute(builder, builder_vertex_count(builder), gml->key, gml->value, window->line);
        }
    }
    return run_ok(builder->run) && (has_id || fail(gml, "a node has no id")) && builder_vertex(builder, key);
}

static bool read_edge(Gml *gml) {
    Builder *builder = &gml->reader->builder;
    const Window *window = &gml->reader->window;
    bool ok = true, has_source = false, has_target = false;
    uint64_t line = window->line;
    while (ok && next_pair(gml, ITEM_DEPTH)) {
        if (gml->is_list) {
            ok = skip_list(gml, ITEM_DEPTH + 1);
        } else if (text_is(gml->key, "source")) {
            ok = has_source = buffer_set(&gml->source, gml->value);
        } else if (text_is(gml->key, "target")) {
            ok = has_target = buffer_set(&gml->target, gml->value);
        } else {
            ok = edge_fields_offer(&gml->fields, gml->key, gml->value, window->line);
        }
    }
    return ok && run_ok(builder->run) &&
           ((has_source && has_target) || fail(gml, "an edge lacks its source or target")) &&
           edge_fields_add(&gml->fields, buffer_text(&gml->source), buffer_text(&gml->target), EDGE_AS_LISTED, line);
}

static bool read_graph_list(Gml *gml) {
    bool ok = true;
    while (ok && next_pair(gml, GRAPH_DEPTH)) {
        if (gml->is_list) {
            ok = text_is(gml->key, "edge")   ? read_edge(gml)
                 : text_is(gml->key, "node") ? read_node(gml)
                                             : skip_list(gml, ITEM_DEPTH);
        } else if (text_is(gml->key, "directed")) {
            gml->reader->builder.declared.direction =
                word_in(gml->value, "0 false") ? DIRECTION_UNDIRECTED : DIRECTION_DIRECTED;
        }
    }
    return ok && run_ok(gml->reader->run);
}

bool read_gml(Reader *reader) {
    Gml gml = {.reader = reader, .fields = edge_fields_new(reader)};
    gml.decoded.run = gml.source.run = gml.target.run = reader->run;
    reader->builder.declared = (Declared){DIRECTION_UNDIRECTED, .labels_are_ids = true, .strict_vertices = true};
    bool ok = reader_note(reader, "format", "gml"), found = false;
    while (ok && next_pair(&gml, 0)) {
        if (gml.is_list && text_is(gml.key, "graph")) {
            ok = found ? fail(&gml, "the file holds a second graph; keep one in each file") : read_graph_list(&gml);
            found = true;
        } else if (gml.is_list) {
            ok = skip_list(&gml, GRAPH_DEPTH);
        }
    }
    ok = ok && run_ok(reader->run) && (found || fail(&gml, "the file has no 'graph [' list")) &&
         edge_fields_finish(&gml.fields);
    edge_fields_free(&gml.fields);
    buffer_free(&gml.decoded);
    buffer_free(&gml.source);
    buffer_free(&gml.target);
    return ok;
}
