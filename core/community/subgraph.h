// A community's members and the edges among them, as they lie in the whole graph.
#pragma once

#include "core/graph/csr.h"

// A stretch of `order`, whose inverse is `position`. Its members are numbered from 0, in that order.
typedef struct {
    const Csr *adjacency;
    const uint32_t *order, *position;
    uint32_t begin, size;
} Subgraph;

// The member at the far end of an entry; `size` or more if that vertex is not one.
static inline uint32_t subgraph_member_at(const Subgraph *subgraph, uint64_t entry) {
    return subgraph->position[subgraph->adjacency->columns[entry]] - subgraph->begin;
}

typedef struct {
    double modularity; // a loop counts twice; 0 if there are no edges
    double cut;        // the weight of the entries that join two labels
} SubgraphScore;

// Of any labels of the members, from 0 to `count`.
SubgraphScore subgraph_score(Run *run, const Subgraph *subgraph, const uint32_t *labels, uint32_t count,
                             double resolution);
