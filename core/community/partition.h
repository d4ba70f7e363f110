// Communities by modularity.
#pragma once

#include "core/community/network.h"

typedef struct {
    double resolution;
    bool thorough; // spend a few times longer on a better optimum
    uint64_t seed;
} PartitionParams;

// Labels the nodes' communities from 0; each is connected. A split that is no better than none gives one community.
// The result does not depend on the number of threads. Nodes should be numbered at random.
bool partition_network(Run *run, const Network *network, const PartitionParams *params, uint32_t *community,
                       uint32_t *count);

// An upper bound on what it allocates.
size_t partition_network_memory(size_t nodes, size_t entries, unsigned threads);
