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

static bool is_dimacs(Text text) {
    Text line = text_take_line(&text), first = text_take_word(&line);
    while (text_is(first, "c") && text.size) {
        line = text_take_line(&text);
        first = text_take_word(&line);
    }
    uint64_t count;
    return text_is(first, "p") && word_in(text_take_word(&line), "edge edges col sp max min") &&
           count_parse(text_take_word(&line), &count) && count_parse(text_take_word(&line), &count);
}

// LGL gives "# vertex" and then a line for each neighbour, which is one word or a word and a weight.
static bool is_lgl(Text text) {
    enum { LINES = 200, FEWEST_VERTICES = 3 };
    unsigned vertices = 0;
    for (unsigned i = 0; i < LINES && text.size; i++) {
        Text line = text_take_line(&text), first = text_take_word(&line), second = text_take_word(&line);
        double weight;
        bool vertex = text_is(first, "#") && second.size && !text_starts_with(text, "#");
        if (text_trim(line).size || (!vertex && (i == 0 || memchr(first.data, ',', first.size) ||
                                                 (second.size && !number_parse(second, DECIMAL_POINT, &weight))))) {
            return false;
        }
        vertices += vertex;
    }
    return vertices >= FEWEST_VERTICES;
}

const char *foreign_format(Text head) {
    Text text = skip_comments(without_byte_order_mark(head), "#/"), rest = text;
    Text line = text_trim(text_take_line(&rest)), words = line;
    Text first = text_take_word(&words), second = text_take_word(&words);
    if (line.size == 0) {
        return NULL;
    }
    char last = line.data[line.size - 1];
    if (word_in(first, "graph digraph strict graph{ digraph{") &&
        (memchr(line.data, '{', line.size) || text_starts_with(text_trim(rest), "{"))) {
        return "Graphviz DOT";
    }
    if (word_in(first, "dl") &&
        (second.size == 0 || (lower_case(second.data[0]) == 'n' && memchr(line.data, '=', line.size)))) {
        return "UCINET DL";
    }
    if (text_starts_with(line, "```") ||
        (text_starts_with(line, "|") &&
         (text_starts_with(rest, "|-") || text_starts_with(rest, "| -") || text_starts_with(rest, "|:")))) {
        return "Markdown";
    }
    if (text_starts_with(line, "@prefix ") || (text_starts_with(second, "<") && last == '.')) {
        return "RDF";
    }
    return text_starts_with(line, "nodedef>") ? "GDF" : is_dimacs(text) ? "DIMACS" : is_lgl(head) ? "LGL" : NULL;
}
