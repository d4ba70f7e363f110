// In a large network a row is a chain of misses, from neighbours to labels to sums. So the nodes go in batches, and
// each step prefetches for the next.
#include "core/community/proposals.h"

enum { BATCH = 16, LONGEST_BATCH = 1024, FETCHED_EDGES = 4, CACHED_NODES = 1 << 17 };

// A node that may do better elsewhere.
typedef struct {
    Move *move;
    NodeEdges edges;
    Tally tally; // with its own stretch of the keys
} Restless;

KERNEL_INLINE void prefetch_rows(const Clustering *clustering, Variant variant, uint32_t far, uint32_t near) {
    const Network *network = clustering->network;
    __builtin_prefetch(network->neighbors + network->begin[far]);
    __builtin_prefetch(network->neighbors + network->begin[far] + 16);
    if (variant.weighted) {
        __builtin_prefetch(network->weights + network->begin[far]);
    }
    if (network->size > CACHED_NODES) {
        __builtin_prefetch(clustering->shares + clustering->cluster[near]);
        for (uint64_t e = network->begin[near]; e < network->begin[near] + FETCHED_EDGES; e++) {
            __builtin_prefetch(clustering->cluster + network->neighbors[e]); // past the row's end, any address will do
        }
    }
}

KERNEL_INLINE void prefetch_sums(const Clustering *clustering, Variant variant, Tally tally, uint32_t node,
                                 uint32_t leaving) {
    for (uint32_t i = 0; i < leaving; i++) {
        uint32_t label = label_of_key(clustering, variant, node, tally.keys[i]);
        __builtin_prefetch(clustering->shares + label);
        __builtin_prefetch(tally.sums + label);
        if (variant.bounded) {
            __builtin_prefetch(clustering->within + label);
        }
    }
}

// Returns how many of the moves it completed.
KERNEL_INLINE size_t propose_batch(const Clustering *clustering, Variant variant, Tally tally, Move *moves,
                                   size_t count) {
    const Network *network = clustering->network;
    Restless restless[BATCH];
    size_t taken = 0, found = 0;
    for (uint32_t keys = 0; taken < MIN(count, BATCH); taken++) {
        uint32_t node = moves[taken].node;
        if (keys > 0 && (uint64_t)keys + network_degree(network, node) > MIN(network->size, LONGEST_BATCH)) {
            break;
        }
        prefetch_rows(clustering, variant, moves[MIN(taken + BATCH + BATCH, count - 1)].node,
                      moves[MIN(taken + BATCH, count - 1)].node);
        Tally own = {tally.sums, tally.keys + keys};
        NodeEdges edges = list_leaving(clustering, variant, node, own.keys);
        moves[taken].target = clustering->cluster[node];
        restless[found] = (Restless){moves + taken, edges, own};
        found += may_move(edges);
        keys += may_move(edges) ? edges.leaving : 0;
        if (network->size > CACHED_NODES && may_move(edges)) {
            prefetch_sums(clustering, variant, own, node, edges.leaving);
        }
    }
    for (const Restless *each = restless; each < restless + found; each++) {
        *each->move = choose_move(clustering, variant, each->tally, each->move->node, each->edges);
    }
    return taken;
}

KERNEL_INLINE void propose(const Clustering *clustering, Variant variant, Tally tally, Move *moves, size_t count) {
    for (size_t done = 0; done < count;) {
        done += propose_batch(clustering, variant, tally, moves + done, count - done);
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
