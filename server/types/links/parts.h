// What the files of the links job share.
#pragma once

#include "core/links/lists.h"
#include "server/types/type.h"

extern const Field LINKS_PARAMS[], LINKS_SUMMARY[];
extern const Result LINKS_LINKS, LINKS_NEAREST, LINKS_VERTEX;

size_t links_memory(const Job *job);
bool links_execute(Job *job);
bool links_verify(const Job *job, Transfer *check);

// The names of the arrays that hold one kind of lists.
typedef struct {
    const char *offsets, *picks;
    const char *shared; // NULL if they have no such counts
} ListArrays;

extern const ListArrays SUGGESTED_ARRAYS, NEAREST_ARRAYS;

// Loading gives only the offsets.
bool transfer_lists(Transfer *transfer, const ListArrays *arrays, Lists *lists, size_t total, const uint32_t *shared);

// Stored lists, opened for one answer.
typedef struct {
    Lists lists; // without picks, unless all of them have been loaded
    const uint32_t *shared;
    Cursor *pick_cursor, *shared_cursor;
} OpenLists;

OpenLists *lists_open(Subject *subject, const ListArrays *arrays);

// For rows that are read out of order.
bool lists_load(Subject *subject, const ListArrays *arrays, OpenLists *open);

// Zero once the run has failed.
Pick lists_pick(const OpenLists *open, size_t row);
uint32_t lists_shared(const OpenLists *open, size_t row);

#define RANK_FIELD \
    { "rank", FIELD_INTEGER, .help = "From 1, best first." }
#define OTHER_FIELD \
    { "other", FIELD_TEXT, .title = "VertexId" }
#define CHANCE_FIELD \
    { "score", FIELD_NUMBER, .help = "The chance that this edge exists, if the graph lacks a tenth of its edges." }
#define COSINE_FIELD \
    { "score", FIELD_NUMBER, .help = "The cosine of the two normalised neighbourhoods." }
#define SHARED_FIELD \
    { "shared", FIELD_INTEGER, .help = "Common neighbours; on a two-mode graph, paths of three steps." }
