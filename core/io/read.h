// Reads a graph or an attribute table from a file in any supported format and compression.
#pragma once

#include "core/graph/ledger.h"

#include <jansson.h>

typedef enum { CHOICE_UNSET, CHOICE_NO, CHOICE_YES } Choice;

// As users give them; NULL or CHOICE_UNSET leaves the matter to the file. A wrong value is ERROR_INVALID.
typedef struct {
    const char *format, *delimiter, *source, *target, *weight, *negative, *encoding, *member, *side;
    Choice directed, header, comments, two_mode, merge_ids, names_as_ids;
    uint64_t max_bytes; // after decompression; more is ERROR_TOO_LARGE; 0 is no limit
    // NULL, or an object. It gets `preview`, the first rows as they were split, and with ERROR_AMBIGUOUS `choices`:
    // a list of {label, options}, likeliest first, each of which leads to a result.
    json_t *question;
} ReadOptions;

// Sets the option of this name, and keeps a pointer to `value`. False if there is no such option.
bool read_options_set(ReadOptions *options, const char *name, const char *value);
// The options that are set, as an object of strings.
json_t *read_options_json(const ReadOptions *options);

typedef struct {
    Graph graph;
    Attributes attributes;
    json_t *reading; // how the file was understood
    Ledger ledger;
    json_t *precedent; // what a later file needs to be read alike
} ReadGraph;

// `file` is an open, seekable descriptor, and stays open. Leaves `out` empty on failure.
bool read_graph(Run *run, int file, const ReadOptions *options, ReadGraph *out);
void read_graph_free(ReadGraph *result);

typedef struct {
    BaseGraph base;
    const json_t *reading, *precedent; // of the base's first file; the second may be NULL
    bool remove;
} Amendment;

// Like read_graph, but gives the base with the file's rows added, or with their pairs removed. The attributes and the
// reading are the file's own. A file without rows or vertices gives only a reading.
bool read_amendment(Run *run, int file, const ReadOptions *options, const Amendment *amendment, ReadGraph *out);

typedef struct {
    Attributes attributes;
    bool *mentioned;           // for each vertex, whether the table has a row for it
    uint64_t matched, unknown; // rows whose id the graph has, and has not
    json_t *reading;
} ReadAttributes;

// Of the options, uses `delimiter`, `header`, `encoding`, `member`, `side` and `merge_ids`. Refuses a table in which
// no id is a vertex's.
bool read_attributes(Run *run, int file, const ReadOptions *options, const Ids *ids, ReadAttributes *out);
void read_attributes_free(ReadAttributes *result);
