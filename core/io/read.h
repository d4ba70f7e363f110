// Reads a graph or an attribute table from a file in any supported format and compression.
#pragma once

#include "core/graph/graph.h"

#include <jansson.h>

typedef enum { CHOICE_UNSET, CHOICE_NO, CHOICE_YES } Choice;

// As users give them; NULL or CHOICE_UNSET leaves the matter to the file. A wrong value is ERROR_INVALID.
typedef struct {
    const char *format, *delimiter, *source, *target, *weight, *negative, *encoding, *member;
    Choice directed, header;
    uint64_t max_bytes; // after decompression; more is ERROR_TOO_LARGE; 0 is no limit
} ReadOptions;

typedef struct {
    Graph graph;
    Attributes attributes;
    json_t *reading; // how the file was understood
} ReadGraph;

// `file` is an open, seekable descriptor, and stays open. Leaves `out` empty on failure.
bool read_graph(Run *run, int file, const ReadOptions *options, ReadGraph *out);
void read_graph_free(ReadGraph *result);

typedef struct {
    Attributes attributes;     // with a value, perhaps empty, for each of the graph's vertices
    bool *mentioned;           // for each vertex, whether the table has a row for it
    uint64_t matched, unknown; // rows whose id the graph has, and has not
    json_t *reading;
} ReadAttributes;

// Of the options, uses `delimiter`, `header`, `encoding`, `member` and `max_bytes`.
bool read_attributes(Run *run, int file, const ReadOptions *options, const Ids *ids, ReadAttributes *out);
void read_attributes_free(ReadAttributes *result);
