// A partition that starts from an earlier one, and leaves it only for a reason.
//
// It maximises modularity less a cost for each edge that comes to join two parts or ceases to: the temporal cost of
// evolutionary clustering. That needs no labels to be matched, and no search of its own: an edge that was inside a part
// weighs a little more, and one that was between two a little less.
#pragma once

#include "core/community/earlier.h"
#include "core/community/partition.h"

typedef struct {
    const EarlierTree *earlier;
    const uint32_t *vertices; // by node, as is the next
    const uint32_t *former;   // its part in the earlier tree, or NO_COMMUNITY
    bool tested;              // those parts have been tested against chance by today's rules
    bool searches;            // it also draws on a search of the whole network from nothing
} Following;

// As partition_network. Sets `searches` if much of the network turns out to be worn.
bool follow_partition(Run *run, const Network *network, const PartitionParams *params, Following *following,
                      uint32_t *community, uint32_t *count);

// The network, as network_extract made it, with that cost in its weights. It shares all else. Check run_ok afterwards.
Network follow_bias(Scratch *scratch, const Network *network, const uint32_t *former);

// For a network that has sizes and no arrays.
void follow_rehearse(Run *run, const Network *network);
