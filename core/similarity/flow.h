// The matrix that role extraction works on: the graph without its isolated vertices, with rows both ways.
#pragma once

#include "core/graph/graph.h"

typedef struct {
    Csr out;          // A
    Csr in;           // Aᵀ; the same arrays as `out` if symmetric
    uint64_t entries; // of each
    bool symmetric;
    bool raw_weights; // it has weights, and they are not damped
    uint32_t *vertex; // row -> the graph's vertex; in no useful order
} Flow;

typedef struct {
    bool directed;
    bool weights;
    bool normalize; // damp the weights to log₂(1 + w / median w)
} FlowParams;

static inline bool flow_is_symmetric(Direction direction, const FlowParams *params) {
    return !params->directed || direction == DIRECTION_UNDIRECTED;
}

// Read as undirected, two opposite arcs add their weights.
bool flow_build(Run *run, const Graph *graph, const FlowParams *params, Flow *out);
void flow_free(Flow *flow);

// The result has sizes and no arrays, and counts until `holder` is freed.
Flow flow_rehearse(Scratch *holder, const GraphShape *shape, const FlowParams *params);
