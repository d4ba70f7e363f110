// Where one node would best move. Few of the choices in here can be predicted, so the loops have no branches.
#pragma once

#include "core/base/random.h"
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

// What the compiler makes a version for: whether there are `weights`, and a `within`.
typedef struct {
    bool weighted, bounded;
} Variant;

// Keeps a node where it is when a move would gain no more than rounding.
static const float INERTIA = 1 + 4e-6F;

// A node's edges. Those that leave its cluster are listed in the tally's keys, which may repeat.
typedef struct {
    float all, own; // weights
    float staying;  // what its own cluster is worth to it
    uint32_t leaving;
} NodeEdges;

// Lists the label of each edge that leaves, or its place in the row if there are weights.
KERNEL_INLINE NodeEdges list_leaving(const Clustering *clustering, Variant variant, uint32_t node, uint32_t *keys) {
    const Network *network = clustering->network;
    uint64_t begin = network->begin[node];
    uint32_t degree = network_degree(network, node), own = clustering->cluster[node];
    NodeEdges edges = {0};
    for (uint32_t i = 0; i < degree; i++) {
        uint32_t label = opaque_u32(clustering->cluster[network->neighbors[begin + i]]);
        keys[edges.leaving] = variant.weighted ? i : label;
        edges.leaving += label != own;
        if (variant.weighted) {
            edges.all += network->weights[begin + i];
            edges.own += float_of_bits(bits_of_float(network->weights[begin + i]) & -(uint32_t)(label == own));
        }
    }
    if (!variant.weighted) {
        edges.all = (float)degree;
        edges.own = (float)(degree - edges.leaving);
    }
    float others = clustering->shares[own] - (float)(network->volumes[node] * clustering->penalty);
    edges.staying = edges.own * INERTIA - (float)network->volumes[node] * others;
    return edges;
}

// A node is passed over if its cluster is worth more to it than all its other edges together.
KERNEL_INLINE bool may_move(NodeEdges edges) {
    return edges.staying < edges.all - edges.own;
}

KERNEL_INLINE uint32_t label_of_key(const Clustering *clustering, Variant variant, uint32_t node, uint32_t key) {
    const Network *network = clustering->network;
    return variant.weighted ? clustering->cluster[network->neighbors[network->begin[node] + key]] : key;
}

// Leaves labels in all the keys.
KERNEL_INLINE void sum_leaving(const Clustering *clustering, Variant variant, uint32_t node, uint32_t leaving,
                               Tally tally) {
    const Network *network = clustering->network;
    for (uint32_t i = 0; i < leaving; i++) {
        float weight = variant.weighted ? network->weights[network->begin[node] + tally.keys[i]] : 1;
        tally.keys[i] = label_of_key(clustering, variant, node, tally.keys[i]);
        tally.sums[tally.keys[i]] += weight;
    }
}

// The move depends on nothing but the node and the clustering. The tally's keys are as list_leaving left them.
KERNEL_INLINE Move choose_move(const Clustering *clustering, Variant variant, Tally tally, uint32_t node,
                               NodeEdges edges) {
    const Network *network = clustering->network;
    float volume = (float)network->volumes[node];
    sum_leaving(clustering, variant, node, edges.leaving, tally);

    float mean_weight = variant.weighted ? edges.all / (float)MAX(network_degree(network, node), 1) : 1;
    float slack = clustering->temperature * mean_weight, bonus = slack * 0x1p-32F;
    uint32_t luck = (uint32_t)random_mix(clustering->seed + node);
    float staying = edges.staying + bonus * (float)luck;
    int64_t best = 0; // positive floats order as integers do, so this holds a gain above a label
    for (uint32_t i = 0; i < edges.leaving; i++) {
        uint32_t label = opaque_u32(tally.keys[i]);
        luck = luck * 747796405U + 2891336453U;
        uint32_t gain = bits_of_float(tally.sums[label] - volume * clustering->shares[label] + bonus * (float)luck);
        if (variant.bounded) {
            gain &= -(uint32_t)(clustering->within[label] == clustering->within[node]);
        }
        best = MAX(best, (int64_t)((uint64_t)gain << 32 | label));
    }
    float gain = float_of_bits((uint32_t)(best >> 32));
    uint32_t target = gain > 0 ? (uint32_t)best : NEW_CLUSTER;
    float pull = (gain > 0 ? tally.sums[target] : 0) - edges.own;
    for (uint32_t i = 0; i < edges.leaving; i++) {
        tally.sums[opaque_u32(tally.keys[i])] = 0;
    }
    return (Move){node, gain > staying ? target : clustering->cluster[node], pull, slack};
}
