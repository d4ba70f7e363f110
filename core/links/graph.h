// The graph as the links job reads it: every vertex lists all its neighbours, whichever way the edge points.
#pragma once

#include "core/graph/graph.h"

enum { WAY_OUT = 1, WAY_IN = 2, WAY_BOTH = WAY_OUT | WAY_IN };

typedef struct {
    size_t vertices, edges;
    bool directed, weighted, two_mode;
} LinkShape;

typedef struct {
    LinkShape shape;
    Csr lists;            // symmetric, without loops or weights
    uint8_t *ways;        // for each entry, if the graph is directed
    float *weights[2];    // for each entry, if it is weighted: out, and in if it is directed. The heaviest is 1.
    const uint8_t *sides; // if it is two-mode
    uint32_t *order;      // may be NULL: the vertices, with those that share a neighbour together, for the cache's sake
} LinkGraph;

static inline bool link_points(const LinkGraph *graph, uint64_t entry, unsigned way) {
    return !graph->ways || graph->ways[entry] & way;
}

static inline uint32_t link_in_order(const LinkGraph *graph, size_t place) {
    return graph->order ? graph->order[place] : (uint32_t)place;
}

static inline unsigned link_sides(const LinkGraph *graph) {
    return 1 + graph->shape.two_mode;
}

// The sum over those of `ways` that the entry has. The graph is weighted.
static inline float link_weight(const LinkGraph *graph, uint64_t entry, unsigned ways) {
    return !graph->ways
               ? graph->weights[0][entry]
               : (ways & WAY_OUT ? graph->weights[0][entry] : 0) + (ways & WAY_IN ? graph->weights[1][entry] : 0);
}

// Room for a graph of this shape, as long as the Scratch lasts.
LinkGraph link_graph_new(Scratch *scratch, LinkShape shape);

// Lasts as long as the Scratch. Measures itself in a rehearsal.
bool link_graph_build(Scratch *scratch, const Graph *graph, LinkShape shape, LinkGraph *out);

// Sets `order`, which lasts as long as the Scratch. Measures itself in a rehearsal.
bool link_graph_order(Scratch *scratch, LinkGraph *graph);
