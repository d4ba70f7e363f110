// The graphs that Leiden works on: one community's inside, and ever coarser contractions of it.
#pragma once

#include "core/community/tally.h"
#include "core/graph/csr.h"

// Rows are unsorted, hold no loops and may have gaps between them, so threads can fill them without counting first.
typedef struct {
    uint32_t size;
    uint64_t entries;
    uint64_t *begin, *end; // by node
    uint32_t *neighbors;
    float *weights;  // NULL if all are 1
    double *volumes; // by node: its weighted degree, in which a loop counts twice
} Network;

enum { NETWORK_NODE_BYTES = 24 };

// Room for `size` nodes and `entries` entries. Check run_ok afterwards.
Network network_new(Scratch *scratch, uint32_t size, uint64_t entries, bool weighted);

// Whether it is worth sharing among threads. Results depend on this, so it ignores how many there are.
static inline bool network_is_large(const Network *network) {
    return network->entries >= (1U << 19);
}

// Nodes to a block of parallel_for.
size_t network_grain(const Network *network);

// Adds the node's weights to the tally under its neighbours' labels. Takes and returns the number of keys in use.
static inline uint32_t network_tally(const Network *network, uint32_t node, const uint32_t *labels, Tally tally,
                                     uint32_t used) {
    const uint32_t *neighbors = network->neighbors;
    const float *weights = network->weights;
    uint64_t end = network->end[node];
    if (weights) {
        for (uint64_t e = network->begin[node]; e < end; e++) {
            used = tally_add(tally, used, labels[neighbors[e]], weights[e]);
        }
    } else {
        for (uint64_t e = network->begin[node]; e < end; e++) {
            used = tally_add(tally, used, labels[neighbors[e]], 1);
        }
    }
    return used;
}

// The subgraph on order[first] to order[first + size - 1], numbered in that order. `position` is the inverse of
// `order`.
bool network_extract(Scratch *scratch, const Csr *adjacency, const uint32_t *order, const uint32_t *position,
                     uint32_t first, uint32_t size, Network *out);

// Merges the nodes of each of `count` groups. `out` has weights and as much room as `fine` fills. There is a tally for
// each of parallel_slots if `fine` is large, and otherwise one.
bool network_contract(Run *run, const Network *fine, const uint32_t *group, uint32_t count, const Tally *tallies,
                      Network *out);
