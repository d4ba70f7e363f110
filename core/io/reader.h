// What every format's reader works with, and the readers themselves.
#pragma once

#include "core/graph/builder.h"
#include "core/io/bytes/window.h"
#include "core/io/columns/names.h"
#include "core/io/number.h"
#include "core/io/reading.h"
#include "core/io/words.h"

enum { MAX_NESTING = 256 };

typedef enum {
    FORMAT_EDGES,
    FORMAT_MATRIX,
    FORMAT_SIF,
    FORMAT_ADJACENCY_LIST,
    FORMAT_DELIMITED, // whichever of the above the content shows
    FORMAT_MATRIX_MARKET,
    FORMAT_JSON,
    FORMAT_GRAPHML,
    FORMAT_GEXF,
    FORMAT_XML, // either of the two above
    FORMAT_GML,
    FORMAT_PAJEK,
    FORMAT_NPZ,
} Format;

// The first row of a headerless file, while it may yet prove to be a header.
typedef struct {
    Buffer ids; // the source and then the target; empty if the row is surely an edge
    size_t source_size;
    uint64_t vertices, edges; // what a row of numbers says if it gives the graph's size
    uint64_t line;
    bool unlike_the_rest;
} PossibleHeader;

// Where a table has the ends and the weights.
typedef struct {
    size_t source, target, weight, width;
} ColumnPlaces;

#define PREFIXED_IDS "prefixed with a: and b:"

typedef struct {
    Run *run;
    Input *input;
    const ReadOptions *options;
    Format format;
    const char *weight; // the name or number of the weights; NULL leaves it to the file
    bool unweighted;    // weight=none
    Stream *stream;
    Window window; // open unless the format is XML, or npz without a list of nodes
    Builder builder;
    json_t *reading;
    PossibleHeader possible_header;
    ColumnPlaces places;        // all 0 unless the file is a table
    const Amendment *amendment; // NULL for a graph's first file
    Kinds kinds;                // of the two ends, by their names
    // Fields of a worse weight_rank are no weights. A reader that lowers this and returns false is started again.
    unsigned worst_weight;
} Reader;

static inline bool reader_note(Reader *reader, const char *key, const char *value) {
    return reading_text(reader->run, reader->reading, key, text_of(value));
}

static inline void offer_no_weights(Reader *reader) {
    input_offer(reader->input, one_option("weight", "none"), "Every row counts 1");
}

// two_mode= comes before what the file shows.
static inline bool reader_two_mode(const Reader *reader, bool shown) {
    return reader->options->two_mode == CHOICE_UNSET ? shown : reader->options->two_mode == CHOICE_YES;
}

// Declares the vertices of a matrix, numbered from `first`. They are two-mode unless it is square.
bool declare_matrix(Reader *reader, uint32_t rows, uint32_t columns, uint32_t first);
// Makes each row a source and each column a target, whether or not it has an entry.
bool mention_sides(Reader *reader, uint32_t rows, uint32_t columns, uint32_t first);

static inline bool fail_nesting(Run *run, uint64_t line) {
    return run_fail_at(run, ERROR_LIMIT, line, "the file nests deeper than the limit of %d levels", MAX_NESTING);
}

bool read_delimited(Reader *reader);
bool read_matrix_market(Reader *reader);
bool read_json(Reader *reader);
// A node-link document without edges: declares its `nodes`, and notes its names for `source`, `target` and `weight`.
bool read_json_nodes(Reader *reader);
bool read_xml(Reader *reader);
bool read_gml(Reader *reader);
bool read_pajek(Reader *reader);
bool read_npz(Reader *reader);
// The sheet that member= names, or the only one with a table, as CSV whose lines are its rows.
Stream *stream_of_sheet(Input *input);

// As in format=; FORMAT_DELIMITED for any other word, or NULL.
Format format_named(const char *name);
// From the first bytes of a file.
Format format_detect(Text head);
// Refuses, by name, a format that cannot be read and would pass for delimited text or for damaged text.
bool check_not_foreign(Run *run, Text head);
// The same for formats that are not text.
bool check_not_binary(Run *run, Text head);

// Asks for header= if the first row stands apart from the finished graph.
bool check_possible_header(Reader *reader, const Graph *graph);
// Asks for weight= if the weights so far, which only their column's position made weights, look like times.
bool check_guessed_weights(Reader *reader, size_t column, uint64_t line);
