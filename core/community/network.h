// The graphs that Leiden works on: one community's inside, and ever coarser contractions of it.
#pragma once

#include "core/base/simd.h"
#include "core/base/util.h"
#include "core/community/subgraph.h"
#include "core/community/tally.h"

// Rows are unsorted, hold no loops and may have gaps between them, so threads can fill them without counting first.
typedef struct {
    uint32_t size;
    uint64_t entries;
    uint64_t *begin, *end; // by node
    uint32_t *neighbors;
    float *weights;  // NULL if all are 1
    double *volumes; // by node: its weighted degree, in which a loop counts twice
} Network;

enum { NETWORK_SLACK = 32 }; // entries that may be read past the end of any row

// Room for `size` nodes and `entries` entries. Check run_ok afterwards.
Network network_new(Scratch *scratch, uint32_t size, uint64_t entries, bool weighted);

// Whether it is worth sharing among threads. Results depend on this, so it ignores how many there are.
static inline bool network_is_large(const Network *network) {
    return network->entries >= (1U << 19);
}

// How many threads may work on it at once.
unsigned network_slots(const Run *run, const Network *network);

KERNEL_INLINE uint32_t network_degree(const Network *network, uint32_t node) {
    return (uint32_t)(network->end[node] - network->begin[node]);
}

// What a weight of 1 in the adjacency matrix is in an extracted network.
static inline double network_unit(const Network *network) {
    return network->weights ? TALLY_SCALE : 1;
}

double network_volume(const Network *network);

// Nodes to a block of parallel_for.
size_t network_grain(const Network *network);

// Adds the node's weights to the tally under its neighbours' labels, except `own`: that is the commonest, and each
// addition under one key must wait for the last. Takes and returns the number of keys in use.
KERNEL_INLINE uint32_t network_tally(const Network *network, uint32_t node, const uint32_t *labels, uint32_t own,
                                     Tally tally, uint32_t used) {
    enum { STRETCH = 256 };
    const uint32_t *neighbors = network->neighbors;
    const float *weights = network->weights;
    for (uint64_t e = network->begin[node], end = network->end[node]; e < end;) {
        uint32_t keys[STRETCH];
        float their_weights[STRETCH];
        uint32_t count = 0;
        for (uint64_t stop = MIN(end, e + STRETCH); e < stop; e++) {
            uint32_t label = labels[neighbors[e]];
            keys[count] = label;
            their_weights[count] = weights ? weights[e] : 1;
            count += label != own;
            __builtin_prefetch(tally.sums + label);
        }
        for (uint32_t i = 0; i < count; i++) {
            used = tally_add(tally, used, keys[i], their_weights[i]);
        }
    }
    return used;
}

// Its nodes are the members.
bool network_extract(Scratch *scratch, const Subgraph *subgraph, Network *out);

#define NO_NODE UINT32_MAX

// Keeps the nodes that have a `number`, which counts them in order, and drops those that have NO_NODE.
void network_narrow(Network *network, const uint32_t *number);

// Merges the nodes of each of `count` groups. `out` has weights and as much room as `fine` fills. There is a tally for
// each of parallel_slots if `fine` is large, and otherwise one.
bool network_contract(Run *run, const Network *fine, const uint32_t *group, uint32_t count, const Tally *tallies,
                      Network *out);

// Divides each community, whose labels are below the number of nodes, into its connected parts. Labels those from 0 in
// order of first appearance, and returns how many there are. `parent` and `first` are workspace, by node.
uint32_t network_connect(Run *run, const Network *network, uint32_t *community, uint32_t *parent, uint32_t *first);
