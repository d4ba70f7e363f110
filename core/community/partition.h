// Communities by modularity (Newman and Girvan, 2004). Each sweep takes time linear in the entries.
#pragma once

#include "core/community/network.h"

typedef struct {
    double resolution;
    bool thorough; // spend a few times longer on a better optimum
    uint64_t seed;
    bool incumbent; // for chance_judge: the split carries on one that beat chance before
} PartitionParams;

// Labels the nodes' communities from 0; each is connected. A split that is no better than none gives one community.
// The result does not depend on the number of threads. Nodes should be numbered at random.
bool partition_network(Run *run, const Network *network, const PartitionParams *params, uint32_t *community,
                       uint32_t *count);

// For a network that has sizes and no arrays.
void partition_rehearse(Run *run, const Network *network);
