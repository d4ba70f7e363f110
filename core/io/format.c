// Each test asks for more than a first character, since an id may begin with '<', '[', '*' or "graph".
#include "core/io/reader.h"

static bool is_xml(Text text) {
    static const char *const openings[] = {"<?xml", "<!--", "<!DOCTYPE", "<!doctype", "<graphml", "<gexf", "<html"};
    for (size_t i = 0; i < sizeof openings / sizeof *openings; i++) {
        if (text_starts_with(text, openings[i])) {
            return true;
        }
    }
    return false;
}

// XML in UTF-16 opens with a byte-order mark or its declaration.
static bool is_wide_xml(Text head) {
    static const char openings[][4] = {"\xff\xfe<\0", "\xfe\xff\0<", "<\0?\0", "\0<\0?"};
    for (size_t i = 0; i < sizeof openings / sizeof *openings; i++) {
        if (head.size >= sizeof openings[i] && memcmp(head.data, openings[i], sizeof openings[i]) == 0) {
            return true;
        }
    }
    return false;
}

// JSON Lines such as ["a", "b"] or [1, 2].
static bool is_flat_array(Text text) {
    Text line = text_trim(text_take_line(&text));
    const char *close = memchr(line.data, ']', line.size);
    return line.size > 2 && line.data[0] == '[' && (line.data[1] == '"' || is_digit(line.data[1])) &&
           close == line.data + line.size - 1 && memchr(line.data, ',', line.size);
}

static bool is_json(Text text) {
    if (!text_starts_with(text, "{") && !text_starts_with(text, "[")) {
        return false;
    }
    Text next = text_trim(text_from(text, 1));
    return next.size == 0 || (next.data[0] && strchr(text.data[0] == '{' ? "\"}'" : "[{]", next.data[0]));
}

// GML opens with pairs such as `Creator "x"`, then `graph [`.
static bool is_gml(Text text) {
    enum { MAX_OPENING_LINES = 16 };
    for (unsigned i = 0; i < MAX_OPENING_LINES; i++) {
        text = text_skip_comments(text, "#");
        Text line = text_take_line(&text), rest = line;
        for (Text word = text_take_word(&rest); word.size; word = text_take_word(&rest)) {
            if (text_starts_with(word, "graph")) {
                Text after =
                    text_trim((Text){word.data + strlen("graph"), text.data + text.size - word.data - strlen("graph")});
                if (text_starts_with(after, "[")) {
                    return true;
                }
            }
        }
        if (line.size == 0 || !is_letter(line.data[0])) {
            break;
        }
    }
    return false;
}

Format format_detect(Text head) {
    Text text = text_trim(without_byte_order_mark(head)), rest = text;
    Text line = text_take_line(&rest);
    if (word_in(text_take_word(&line), "%%MatrixMarket %MatrixMarket")) {
        return FORMAT_MATRIX_MARKET;
    }
    if (is_xml(text) || is_wide_xml(head)) {
        return FORMAT_XML;
    }
    if (is_json(text) || is_flat_array(text) ||
        (text_starts_with(text, "//") && is_json(text_skip_comments(text, "/")))) {
        return FORMAT_JSON;
    }
    rest = text_skip_comments(text, "%#/");
    line = text_take_line(&rest);
    if (word_in(text_take_word(&line),
                "*vertices *network *partition *vector *permutation *cluster *arcs *edges *nodes *links *bipartite")) {
        return FORMAT_PAJEK;
    }
    return is_gml(text) ? FORMAT_GML : FORMAT_DELIMITED;
}
