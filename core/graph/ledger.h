// What a graph's edges no longer show of the rows that made them: which way each row ran, and the weights that added
// up to an edge's. Adding rows needs both to give what one file of all the rows would, since an undirected graph that
// lists every edge both ways counts each once, and since a sum of fractions depends on its order.
#pragma once

#include "core/graph/graph.h"

enum { WAY_AS_HELD = 1, WAY_REVERSED = 2, WAY_BITS = 2, WAYS_IN_A_BYTE = 4 };

// All zero stands for one row to an edge, as the edge is held; or for one each way, if the graph is `both_ways` below.
typedef struct {
    uint8_t *ways; // for each edge, the ways in which a row had just its weight
    // The other rows. While all weights are whole numbers, whose sums are exact, those of one arc are kept as one.
    size_t parts;
    Arc *arcs;
    double *weights;
} Ledger;

static inline size_t ledger_way_bytes(uint64_t edges) {
    return (edges + WAYS_IN_A_BYTE - 1) / WAYS_IN_A_BYTE;
}

static inline unsigned ledger_way_shift(uint64_t edge) {
    return edge % WAYS_IN_A_BYTE * WAY_BITS;
}

static inline unsigned ledger_ways(const uint8_t *ways, uint64_t edge) {
    return ways[edge / WAYS_IN_A_BYTE] >> ledger_way_shift(edge) & (WAY_AS_HELD | WAY_REVERSED);
}

// The edge that a row belongs to, or NO_ENTRY.
static inline uint64_t graph_edge_of(const Graph *graph, Arc row) {
    return graph->direction == DIRECTION_UNDIRECTED && row.source > row.target
               ? csr_find(&graph->edges, row.target, row.source)
               : csr_find(&graph->edges, row.source, row.target);
}

void ledger_free(Ledger *ledger);

// A graph that rows are added to or taken from.
typedef struct {
    Graph graph;
    Ledger ledger;
    // Only the listing of each edge both ways showed it to be undirected. It stays so: an edge then has the weight of
    // its heavier way, so that a row without its reverse counts as much as one with it.
    bool both_ways;
} BaseGraph;

static inline unsigned base_ways(const BaseGraph *base, uint64_t edge) {
    return base->ledger.ways ? ledger_ways(base->ledger.ways, edge) : WAY_AS_HELD | base->both_ways * WAY_REVERSED;
}

static inline Arc arc_renumbered(const uint32_t *vertex_of, Arc arc) {
    return vertex_of ? (Arc){vertex_of[arc.source], vertex_of[arc.target]} : arc;
}

typedef struct {
    const BaseGraph *base;
    const bool *dropped;       // of its edges
    const uint32_t *vertex_of; // the new numbers of its vertices, rising; NULL if they stay
    const BaseGraph *patch;    // in the new numbers, with none of the edges that stay; NULL if there is none
} Splice;

// The base's edges that stay and the patch's, with their ledger, in one pass. The caller frees both even on failure.
bool ledger_splice(Run *run, const Splice *splice, Csr *edges, Ledger *ledger);
