// A Result is one thing to ask of a graph or a finished job. Its declaration gives its addresses, its query's checks,
// its forms, the job's links, the files of `orrery run` and its part of the OpenAPI description.
#pragma once

#include "server/results/subject.h"

typedef enum {
    RESULT_TABLE,
    RESULT_VERTICES, // a table that `make` gets with a row and an id for each vertex; it takes attributes
    RESULT_VECTORS,  // the same, with one column of vectors, which also comes as a matrix
    RESULT_VERTEX,   // one row of such a table, with every attribute, as an object
    RESULT_DOCUMENT, // JSON, unless it has a `media_type`
} ResultKind;

typedef enum {
    REACH_ASKED,
    REACH_LINKED, // it is among a finished job's links
    REACH_SAVED,  // and `orrery run` writes it
} Reach;

typedef struct {
    const char *name; // ends its address
    ResultKind kind;
    const char *help;
    bool (*make)(Subject *subject, const Field *fields); // gets the next member
    const Field *fields;                                 // the columns that it adds, or the document's members
    const Field *query;                                  // beyond those of its kind; at most one names a job
    const Field *body;                                   // makes it a POST
    const char *title;                                   // of its schema
    const char *media_type;
    Reach reach;
} Result;

#define RESULTS(...) ((const Result *const[]){__VA_ARGS__, NULL})

#define VERTEX_HELP "All that the job knows about a vertex"
#define VERTEX_FIELD(name) \
    { name, FIELD_TEXT, "A vertex's id.", .title = "VertexId", .required = true }
#define GRAPH_VERSION_FIELD \
    { "version", FIELD_INTEGER, "An earlier version of the graph, which a job still needs.", .low = 1 }
#define VECTOR_FIELD(name) \
    { name, FIELD_NUMBER, .list_up_to = ANY_LENGTH }
#define PAGE_FIELDS                                                                                                 \
    {"limit", FIELD_INTEGER, .help = "At most this many rows; all by default."},                                    \
        {"offset", FIELD_INTEGER, .help = "Rows to skip."},                                                         \
        {"fields", FIELD_TEXT, .help = "The only columns to keep, even of those required, separated by commas."}, { \
        "raw", FIELD_BOOLEAN, .help = "In CSV, leave cells that a spreadsheet would evaluate as they are."          \
    }

// The query that every result of a kind takes; NULL if there is none.
extern const Field *const QUERY_OF_KIND[];

// Those of every graph.
extern const Result *const *const GRAPH_RESULTS;

// NULL if the list has none of that name.
const Result *result_find(const Result *const *results, const char *name);

// Sets the subject's `query` from an object of texts, and its `body`.
bool result_read(const Result *result, Subject *subject, const json_t *query, const json_t *body);

// Makes the answer.
bool result_make(const Result *result, Subject *subject);
