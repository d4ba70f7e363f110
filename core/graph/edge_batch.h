// Edges on their way into the builder. Each thread fills a batch of its own; the rules for weights apply here.
#pragma once

#include "core/graph/csr.h"
#include "core/graph/id_table.h"
#include "core/graph/key.h"

typedef enum { NEGATIVE_REFUSE, NEGATIVE_DROP, NEGATIVE_ABS } Negative;

// EDGE_UNDIRECTED is for an edge that the file marks so; EDGE_AS_LISTED takes the direction of the graph.
typedef enum { EDGE_AS_LISTED, EDGE_UNDIRECTED, EDGE_KINDS } EdgeKind;

typedef struct {
    Arc *arcs;       // of keys
    double *weights; // NULL while all are 1; 0 keeps the ends as vertices but makes no edge
    size_t count, capacity;
    EdgeKind kind;
} ArcBlock;

typedef struct {
    uint64_t rows, dropped, negative;
} EdgeTally;

typedef struct {
    Run *run;
    Negative negative;
    const IdTable *texts; // the builder's, which does not change while batches are filled
    ArcBlock blocks[EDGE_KINDS];
    Buffer queries; // ends that still lack a key
    size_t misses;  // how many of the first queries the table is known not to hold
    EdgeTally tally;
} EdgeBatch;

void arc_block_free(ArcBlock *block);
// Gives the block weights, 1 for each arc so far.
bool arc_block_weigh(Run *run, ArcBlock *block);

void batch_init(EdgeBatch *batch, Run *run, Negative negative, const IdTable *texts);
void batch_clear(EdgeBatch *batch);
void batch_free(EdgeBatch *batch);

// Refuses an id that is empty or too long.
bool id_check(Run *run, Text id, uint64_t line);

// Adds an arc that no rule applies to and no tally counts.
bool batch_put(EdgeBatch *batch, Arc ends, double weight, EdgeKind kind);

bool batch_add(EdgeBatch *batch, Arc ends, double weight, EdgeKind kind, uint64_t line);

// The same for one or more edges whose weights are positive and finite; NULL if all are 1.
bool batch_add_plain(EdgeBatch *batch, const Arc *arcs, const double *weights, size_t count, EdgeKind kind);

// The ids must have eight readable bytes, and must last until the builder takes the batch.
bool batch_add_ids(EdgeBatch *batch, Text source, Text target, double weight, EdgeKind kind, uint64_t line);

// Finds the keys of the ids that the table already holds.
void batch_look_up(EdgeBatch *batch);

// Adds the other ids to the table, after which every arc has its keys.
bool batch_intern(EdgeBatch *batch, IdTable *texts);
