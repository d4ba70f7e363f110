// Formats that are not read, and must not pass for edge lists. Where a common tool converts one, the refusal shows how.
#include "core/base/util.h"
#include "core/io/reader.h"

static const char DOT[] = "Graphviz DOT";

static const struct {
    const char *magic, *name, *remedy;
} BINARIES[] = {
    {"PAR1\x15", "Parquet",
     "convert it with: python -c \"import pandas; pandas.read_parquet('g.parquet').to_csv('g.csv', index=False)\""},
    {"MATLAB 5.0 MAT", "MATLAB data",
     "convert its matrix A with: python -c \"import scipy.io as s; s.mmwrite('g.mtx', s.loadmat('g.mat')['A'])\""},
    {"MATLAB 7.3 MAT", "MATLAB 7.3 data",
     "convert its matrix A in MATLAB with: [i, j, w] = find(A); writematrix([i j w], 'g.csv')"},
    {"\x93NUMPY", "a NumPy array",
     "convert it with: python -c \"import numpy as n; n.savetxt('g.csv', n.load('g.npy'), '%.17g', ',')\""},
    {"\xd0\xcf\x11\xe0", "an old or encrypted Excel workbook", "save it as xlsx without a password, or as CSV"},
};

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

static const char *text_format(Text head) {
    Text text = text_skip_comments(without_byte_order_mark(head), "#/"), rest = text;
    Text line = text_trim(text_take_line(&rest)), words = line;
    Text first = text_take_word(&words), second = text_take_word(&words);
    if (line.size == 0) {
        return NULL;
    }
    char last = line.data[line.size - 1];
    if (word_in(first, "graph digraph strict graph{ digraph{") &&
        (memchr(line.data, '{', line.size) || text_starts_with(text_trim(rest), "{"))) {
        return DOT;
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

enum { METIS_LINES = 512 };

// METIS gives the counts of vertices and edges, and then on line i the neighbours of vertex i, from 1.
typedef struct {
    uint64_t vertices, edges;
    size_t skipped, step; // words before a line's first neighbour, and for each neighbour
    Text lines[METIS_LINES];
} Metis;

static bool read_metis_counts(Text line, Metis *file) {
    uint64_t kind = 0, vertex_weights = 1;
    bool counts =
        count_parse(text_take_word(&line), &file->vertices) && count_parse(text_take_word(&line), &file->edges);
    Text third = text_take_word(&line), fourth = text_take_word(&line);
    counts &= (!third.size || count_parse(third, &kind)) && (!fourth.size || count_parse(fourth, &vertex_weights));
    file->step = 1 + kind % 10;
    file->skipped = kind / 100 + kind / 10 % 10 * vertex_weights;
    return counts && file->edges && kind <= 111 && kind % 100 <= 11 && kind % 10 <= 1 && vertex_weights < METIS_LINES &&
           text_trim(line).size == 0;
}

// 0 at the end of the line, and UINT64_MAX for what is no number.
static uint64_t take_neighbor(const Metis *file, Text *line) {
    uint64_t vertex = 0;
    Text word = text_take_word(line);
    bool whole = file->step == 1 || text_take_word(line).size;
    return word.size == 0 ? 0 : count_parse(word, &vertex) && vertex && whole ? vertex : UINT64_MAX;
}

static bool lists(const Metis *file, uint64_t vertex, uint64_t neighbor) {
    Text line = file->lines[vertex - 1];
    uint64_t next = take_neighbor(file, &line);
    while (next && next != neighbor) {
        next = take_neighbor(file, &line);
    }
    return next != 0;
}

// Each edge is on the lines of both its ends, which no edge list imitates for long.
static bool is_metis(Text head, Metis *file) {
    enum { CONVINCING = 8, MOST_CHECKED = 256 };
    bool whole = head.size < STREAM_BLOCK, ragged = false;
    Text text = text_from(head, text_skip_comments(head, "%").data - head.data);
    if (!read_metis_counts(text_take_line(&text), file)) {
        return false;
    }
    uint64_t count = 0, entries = 0, mutual = 0, last_degree = 0;
    while (count < MIN(file->vertices, METIS_LINES) && text.size) {
        Text *line = &file->lines[count];
        *line = text_take_line(&text);
        count += (whole || text.size) && !text_starts_with(*line, "%");
        for (size_t i = 0; i < file->skipped; i++) {
            text_take_word(line);
        }
    }
    for (uint64_t vertex = 1; vertex <= count; vertex++) {
        Text line = file->lines[vertex - 1];
        uint64_t degree = 0;
        for (uint64_t other; (other = take_neighbor(file, &line)); degree++) {
            if (other > file->vertices || other == vertex ||
                (other <= count && mutual < MOST_CHECKED && !lists(file, other, vertex))) {
                return false;
            }
            mutual += other <= count;
        }
        ragged |= vertex > 1 && degree != last_degree;
        entries += last_degree = degree;
    }
    if (count == file->vertices || (whole && text.size == 0)) {
        return entries == 2 * file->edges && text_trim(text).size == 0;
    }
    return mutual >= CONVINCING || ragged;
}

bool check_not_binary(Run *run, Text head) {
    for (size_t i = 0; i < COUNT_OF(BINARIES); i++) {
        if (text_starts_with(head, BINARIES[i].magic)) {
            return run_fail(run, ERROR_MALFORMED, "the file is %s, which cannot be read; %s", BINARIES[i].name,
                            BINARIES[i].remedy);
        }
    }
    return true;
}

bool check_not_foreign(Run *run, Text head) {
    if (!check_not_binary(run, head)) {
        return false;
    }
    Metis metis;
    if (is_metis(without_byte_order_mark(head), &metis)) {
        return run_fail_at(
            run, ERROR_MALFORMED, 1,
            "the file looks like METIS, which cannot be read; say format=edges if it is an edge list, or convert it "
            "with: awk '!/^%%/ && n++ {for (i = %zu; i <= NF; i += %zu) print n - 1, $i%s}' g.graph >g.txt",
            metis.skipped + 1, metis.step, metis.step > 1 ? ", $(i + 1)" : "");
    }
    const char *name = text_format(head);
    return !name ||
           run_fail_at(run, ERROR_MALFORMED, 1,
                       "the file looks like %s, which cannot be read; say format=edges if it is an edge list, or %s",
                       name,
                       name == DOT ? "convert it with Graphviz: gv2gml -o g.gml g.dot"
                                   : "save it as a plain edge list or GraphML");
}
