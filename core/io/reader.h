// What every format's reader works with, and the readers themselves.
#pragma once

#include "core/graph/builder.h"
#include "core/io/bytes/window.h"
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
} Format;

// The first row of a headerless file, while it may yet prove to be a header.
typedef struct {
    Buffer ids; // the source and then the target; empty if the row is surely an edge
    size_t source_size;
    uint64_t vertices, edges; // what a row of numbers says if it gives the graph's size
    uint64_t line;
} PossibleHeader;

typedef struct {
    Run *run;
    const ReadOptions *options;
    Format format;
    const char *weight; // the name or number of the weights; NULL leaves it to the file
    bool unweighted;    // weight=none
    Stream *stream;
    Window window; // open unless the format is XML
    Builder builder;
    json_t *reading;
    PossibleHeader possible_header;
    // Fields of a worse weight_rank are no weights. A reader that lowers this and returns false is started again.
    unsigned worst_weight;
} Reader;

static inline bool reader_note(Reader *reader, const char *key, const char *value) {
    return reading_text(reader->run, reader->reading, key, text_of(value));
}

static inline bool fail_nesting(Run *run, uint64_t line) {
    return run_fail_at(run, ERROR_LIMIT, line, "the file nests deeper than the limit of %d levels", MAX_NESTING);
}

bool read_delimited(Reader *reader);
bool read_matrix_market(Reader *reader);
bool read_json(Reader *reader);
bool read_xml(Reader *reader);
bool read_gml(Reader *reader);
bool read_pajek(Reader *reader);

// From the first bytes of a file.
Format format_detect(Text head);
// The name of an unsupported format that would pass for delimited text, or NULL.
const char *foreign_format(Text head);

// Asks for header= if the first row stands apart from the finished graph.
bool check_possible_header(Reader *reader, const Graph *graph);
// Asks for weight= if the weights so far, which only their column's position made weights, look like times.
bool check_guessed_weights(Reader *reader, size_t column, uint64_t line);
