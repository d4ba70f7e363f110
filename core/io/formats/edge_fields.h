// Picks the weight from the named fields of each edge, in the formats that have them.
//
// One name gives the weights of the whole file. If a likelier name turns up after another was used, the file is read
// again (see Reader.worst_weight).
#pragma once

#include "core/io/reader.h"

typedef struct {
    Reader *reader;
    IdTable names;
    Buffer ranks;  // a byte for each name
    unsigned rank; // of the name in use; 0 before there is one
    double weight; // of the current edge
    bool weighed;
    uint64_t unweighed; // edges without the field
} EdgeFields;

static inline EdgeFields edge_fields_new(Reader *reader) {
    return (EdgeFields){.reader = reader, .names.run = reader->run, .ranks.run = reader->run};
}

void edge_fields_free(EdgeFields *fields);

// False with the run still well means that the reader must stop, to be started again.
bool edge_fields_offer(EdgeFields *fields, Text name, Text value, uint64_t line);

// Adds the edge whose fields were offered since the last one.
bool edge_fields_add(EdgeFields *fields, Text source, Text target, EdgeKind kind, uint64_t line);

// Records what was used and what was ignored.
bool edge_fields_finish(EdgeFields *fields);
