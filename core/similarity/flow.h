// The matrix that role extraction works on: the graph without its isolated vertices, with rows both ways.
#pragma once

#include "core/graph/graph.h"

typedef struct {
    Csr out; // A
    Csr in;  // Aᵀ; the same arrays as `out` if symmetric
    bool symmetric;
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

bool flow_may_have_weights(const GraphShape *shape, const FlowParams *params);

// An upper bound on a Flow's size.
size_t flow_memory(const GraphShape *shape, const FlowParams *params);

// An upper bound on what flow_build allocates at one time, its result included.
size_t flow_build_memory(const GraphShape *shape, const FlowParams *params);
