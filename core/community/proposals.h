// Where each of some nodes would best move, judged against clusters that stand still meanwhile.
#pragma once

#include "core/community/network.h"

#define NEW_CLUSTER UINT32_MAX

typedef struct {
    uint32_t node, target; // a node that should stay has its own cluster as the target
    float pull;            // the node's weight to the target less that to its own cluster
    float slack;           // the loss that the move may cause, as a weight
} Move;

typedef struct {
    const Network *network;
    const uint32_t *cluster; // by node
    const float *shares;     // by cluster: its volume times the penalty
    double penalty;          // the resolution over the whole volume
    const uint32_t *within;  // by node and cluster: the community that bounds its moves; or NULL
    float temperature;       // the random bonus of each choice, at most, as a share of the node's mean weight
    uint64_t seed;
} Clustering;

// Completes moves of which only `node` is set. A move depends on nothing but its node and the clustering.
void proposals_make(const Clustering *clustering, Tally tally, Move *moves, size_t count);
