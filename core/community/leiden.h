// Communities by modularity: the Leiden algorithm (Traag, Waltman and van Eck, 2019), with a greedy refinement.
#pragma once

#include "core/community/network.h"

typedef struct {
    double resolution;
    bool thorough; // spend several times longer on a better optimum
    uint64_t seed;
} LeidenParams;

// Labels the nodes' communities from 0; each is connected. A split that is no better than none gives one community.
// The result does not depend on the number of threads. Nodes should be numbered at random.
bool leiden_partition(Run *run, const Network *network, const LeidenParams *params, uint32_t *community,
                      uint32_t *count);

// An upper bound on what it allocates, for a graph with this many edges besides its loops.
size_t leiden_memory(size_t nodes, size_t edges, unsigned threads);
