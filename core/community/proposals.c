#include "core/community/proposals.h"

enum { BATCH = 32, FETCHED_EDGES = 8, CACHED_NODES = 1 << 18 };

// A short row is a chain of misses, from neighbours to labels to sums. Flat loops over a batch keep many in flight.
KERNEL_INLINE void prefetch_labels(const Clustering *clustering, Variant variant, Tally tally, const Move *moves,
                                   size_t count) {
    const Network *network = clustering->network;
    uint32_t labels[BATCH * FETCHED_EDGES], used = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t node = moves[i].node;
        memcpy(labels + used, network->neighbors + network->begin[node], FETCHED_EDGES * sizeof *labels);
        used += MIN(network_degree(network, node), FETCHED_EDGES);
        __builtin_prefetch(clustering->shares + clustering->cluster[node]);
    }
    gather_u32(clustering->cluster, labels, used, labels);
    for (uint32_t i = 0; i < used; i++) {
        __builtin_prefetch(clustering->shares + labels[i]);
        __builtin_prefetch(tally.sums + labels[i]);
        if (variant.bounded) {
            __builtin_prefetch(clustering->within + labels[i]);
        }
    }
}

KERNEL_INLINE void propose(const Clustering *clustering, Variant variant, Tally tally, Move *moves, size_t count) {
    const Network *network = clustering->network;
    for (size_t i = 0; i < count; i++) {
        if (i % BATCH == 0 && network->size > CACHED_NODES) {
            prefetch_labels(clustering, variant, tally, moves + i, MIN(BATCH, count - i));
        }
        uint64_t ahead = network->begin[moves[MIN(i + BATCH, count - 1)].node];
        __builtin_prefetch(network->neighbors + ahead);
        __builtin_prefetch(network->neighbors + ahead + 16);
        if (variant.weighted) {
            __builtin_prefetch(network->weights + ahead);
        }
        moves[i] = choose_move(clustering, variant, tally, moves[i].node);
    }
}

KERNEL void proposals_make(const Clustering *clustering, Tally tally, Move *moves, size_t count) {
    const Network network = *clustering->network; // copies, which no store can alias
    Clustering copy = *clustering;
    copy.network = &network;
    if (network.weights && copy.within) {
        propose(&copy, (Variant){true, true}, tally, moves, count);
    } else if (network.weights) {
        propose(&copy, (Variant){true, false}, tally, moves, count);
    } else if (copy.within) {
        propose(&copy, (Variant){false, true}, tally, moves, count);
    } else {
        propose(&copy, (Variant){false, false}, tally, moves, count);
    }
}
