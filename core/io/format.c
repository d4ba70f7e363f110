// Each test asks for more than a first character, since an id may begin with '<', '[', '*' or "graph".
#include "core/io/reader.h"

static Text skip_comments(Text text, const char *marks) {
    for (text = text_trim(text); text.size && text.data[0] && strchr(marks, text.data[0]); text = text_trim(text)) {
        text_take_line(&text);
    }
    return text;
}

static bool is_xml(Text text) {
    static const char *const openings[] = {"<?xml", "<!--", "<!DOCTYPE", "<!doctype", "<graphml", "<gexf", "<html"};
    for (size_t i = 0; i < sizeof openings / sizeof *openings; i++) {
        if (text_starts_with(text, openings[i])) {
            return true;
        }
    }
    return false;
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
        text = skip_comments(text, "#");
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
    if (is_xml(text)) {
        return FORMAT_XML;
    }
    if (is_json(text) || (text_starts_with(text, "//") && is_json(skip_comments(text, "/")))) {
        return FORMAT_JSON;
    }
    rest = skip_comments(text, "%#/");
    line = text_take_line(&rest);
    if (word_in(text_take_word(&line), "*vertices *network *partition *vector *permutation *cluster *arcs *edges")) {
        return FORMAT_PAJEK;
    }
    return is_gml(text) ? FORMAT_GML : FORMAT_DELIMITED;
}
