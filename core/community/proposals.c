// Nodes go through in batches, one step at a time. The steps that read memory at random are then flat loops, with many
// loads in flight, and the others are a few vector instructions a node, with hardly a branch to mispredict.
#include "core/community/proposals.h"

#include "core/base/random.h"
#include "core/base/simd.h"
#include "core/base/util.h"

#include <float.h>
#include <string.h>

enum { LANES = NETWORK_SLACK, BATCH_NODES = 64, BATCH_ENTRIES = 2048, LONG_ROW = 1024, LOOK_AHEAD = 24 };

// Keeps a node where it is when a move would gain no more than rounding.
static const float INERTIA = 1 + 4e-6F;

// A node that may do better elsewhere.
typedef struct {
    Move *move;
    const float *weights;
    uint32_t degree, own;
    uint32_t labels_at, candidates_at;
    float volume, own_weight, staying, temperature;
    uint64_t random;
} ActiveNode;

typedef struct {
    uint32_t labels[BATCH_ENTRIES + LONG_ROW + LANES]; // of the neighbours, row after row
    uint32_t candidates[(BATCH_NODES + 1) * LANES];    // up to LANES of those for each active node
    float shares[(BATCH_NODES + 1) * LANES];           // by candidate, as is the next
    uint32_t communities[(BATCH_NODES + 1) * LANES];
    ActiveNode actives[BATCH_NODES];
    uint32_t active_count, candidate_count;
} Batch;

// The best cluster to join besides a node's own. The gain is 0 if none has any.
typedef struct {
    uint32_t target;
    float weight, gain;
} Choice;

// Lists the neighbours' labels for as many of the moves as fit, and returns how many that is. Skips long rows.
KERNEL_INLINE size_t list_labels(const Clustering *clustering, const Move *moves, size_t count, uint32_t *labels) {
    const Network *network = clustering->network;
    const uint32_t *cluster = clustering->cluster;
    uint32_t used = 0;
    size_t taken = 0;
    for (; taken < MIN(count, BATCH_NODES) && used < BATCH_ENTRIES; taken++) {
        const uint32_t *ahead = network->neighbors + network->begin[moves[MIN(taken + LOOK_AHEAD, count - 1)].node];
        __builtin_prefetch(ahead + LANES / 2);
        __builtin_prefetch(ahead + LANES);
        const uint32_t *row = network->neighbors + network->begin[moves[taken].node];
        uint32_t degree = network_degree(network, moves[taken].node);
        degree = degree > LONG_ROW ? 0 : degree;
        network_copy_row(labels + used, row, degree);
        used += degree;
    }
    gather_u32(cluster, labels, used, labels);
    memset(labels + used, 0, LANES * sizeof *labels);
    return taken;
}

// A row's weight in all, and under the label `own`.
KERNEL_INLINE void weigh_row(const uint32_t *labels, const float *weights, uint32_t degree, uint32_t own, float *all,
                             float *under_own) {
    uint32_t count = 0;
    float total = 0;
    float sum = 0;
    for (uint32_t at = 0; at < degree; at += LANES) {
        const uint32_t *some = labels + at;
        int32_t left = (int32_t)(degree - at);
        if (weights) {
            const float *their = weights + at;
#pragma omp simd reduction(+ : total, sum)
            for (int32_t lane = 0; lane < LANES; lane++) {
                float read = their[lane];
                float weight = lane < left ? read : 0;
                total += weight;
                sum += some[lane] == own ? weight : 0;
            }
        } else {
            for (int32_t lane = 0; lane < LANES; lane++) {
                count += (lane < left) & (some[lane] == own);
            }
        }
    }
    *all = weights ? total : (float)degree;
    *under_own = weights ? sum : (float)count;
}

KERNEL_INLINE void weigh_long_row(const Clustering *clustering, uint32_t node, float *all, float *under_own) {
    const Network *network = clustering->network;
    uint32_t own = clustering->cluster[node];
    double total = 0;
    double sum = 0;
    for (uint64_t e = network->begin[node]; e < network->end[node]; e++) {
        float weight = network->weights ? network->weights[e] : 1;
        total += weight;
        sum += clustering->cluster[network->neighbors[e]] == own ? weight : 0;
    }
    *all = (float)total;
    *under_own = (float)sum;
}

// Passes over a node whose cluster is worth more to it than all its other edges together.
KERNEL_INLINE void list_active(const Clustering *clustering, Move *moves, size_t count, bool weighted, Batch *batch) {
    const Network *network = clustering->network;
    uint32_t actives = 0;
    uint32_t candidates = 0;
    for (uint32_t i = 0, at = 0; i < count; i++) {
        uint32_t node = moves[i].node;
        ActiveNode active = {.move = moves + i,
                             .weights = weighted ? network->weights + network->begin[node] : NULL,
                             .degree = network_degree(network, node),
                             .own = clustering->cluster[node],
                             .labels_at = at,
                             .candidates_at = candidates,
                             .volume = (float)network->volumes[node],
                             .random = random_mix(clustering->seed + node)};
        uint32_t listed = active.degree > LONG_ROW ? 0 : active.degree;
        float all = 0;
        if (active.degree > LONG_ROW) {
            weigh_long_row(clustering, node, &all, &active.own_weight);
        } else {
            weigh_row(batch->labels + at, active.weights, listed, active.own, &all, &active.own_weight);
        }
        float others = clustering->shares[active.own] - (float)(network->volumes[node] * clustering->penalty);
        active.staying = active.own_weight * INERTIA - active.volume * others;
        active.temperature =
            weighted ? clustering->temperature * all / (float)MAX(active.degree, 1) : clustering->temperature;
        moves[i].target = active.own;
        uint32_t places = MAX(listed, LANES) - LANES + 1;
        uint32_t window = (uint32_t)((active.random >> 32) * places >> 32);
        memcpy(batch->candidates + candidates, batch->labels + at + window, LANES * sizeof(uint32_t));
        batch->actives[actives] = active;
        bool is_active = active.staying < all - active.own_weight;
        actives += is_active;
        candidates += MIN(listed, LANES) & -(uint32_t)is_active;
        at += listed;
    }
    batch->active_count = actives;
    batch->candidate_count = candidates;
}

KERNEL_INLINE void describe_candidates(const Clustering *clustering, Batch *batch) {
    uint32_t count = batch->candidate_count;
    gather_u32(clustering->shares, batch->candidates, count, batch->shares);
    memset(batch->shares + count, 0, LANES * sizeof(float));
    if (clustering->within) {
        gather_u32(clustering->within, batch->candidates, count, batch->communities);
        memset(batch->communities + count, 0, LANES * sizeof(uint32_t));
    }
}

// From 0 to 1, and different for each key.
KERNEL_INLINE float luck(uint64_t random, uint32_t key) {
    return (float)(int32_t)((((uint32_t)random ^ key * 0x9e3779b9U) * ((uint32_t)(random >> 24) | 1)) >> 8) * 0x1p-24F;
}

// Compares every neighbour's label with all the candidates at once.
KERNEL_INLINE Choice choose_among_candidates(const Clustering *clustering, const Batch *batch, const ActiveNode *active,
                                             bool weighted) {
    const uint32_t *labels = batch->labels + active->labels_at;
    const uint32_t *candidates = batch->candidates + active->candidates_at;
    const float *shares = batch->shares + active->candidates_at;
    float sums[LANES] = {0};
    int32_t counts[LANES] = {0};
    for (uint32_t i = 0; i < active->degree; i++) {
        uint32_t label = labels[i];
        float weight = weighted ? active->weights[i] : 0;
        for (int lane = 0; lane < LANES; lane++) {
            if (weighted) {
                sums[lane] += candidates[lane] == label ? weight : 0;
            } else {
                counts[lane] += candidates[lane] == label;
            }
        }
    }
    for (int lane = 0; !weighted && lane < LANES; lane++) {
        sums[lane] = (float)counts[lane];
    }
    if (clustering->within) {
        const uint32_t *communities = batch->communities + active->candidates_at;
        uint32_t community = clustering->within[active->move->node];
        for (int lane = 0; lane < LANES; lane++) {
            sums[lane] = communities[lane] == community ? sums[lane] : -FLT_MAX;
        }
    }
    int32_t best = 0; // positive floats order as integers do, and the lowest bits have room for the lane
    for (int lane = 0; lane < LANES; lane++) {
        float gain =
            sums[lane] - active->volume * shares[lane] + active->temperature * luck(active->random, (uint32_t)lane);
        int32_t key = 0;
        memcpy(&key, &gain, sizeof key);
        key = ((key & -LANES) | lane) & -((lane < (int)active->degree) & (candidates[lane] != active->own));
        best = MAX(best, key);
    }
    int lane = best % LANES;
    Choice choice = {candidates[lane], sums[lane], 0};
    best -= lane;
    memcpy(&choice.gain, &best, sizeof best);
    return choice;
}

KERNEL_INLINE Choice choose_among_all(const Clustering *clustering, const ActiveNode *active, Tally tally) {
    const uint32_t *within = clustering->within;
    uint32_t node = active->move->node;
    uint32_t used = network_tally(clustering->network, node, clustering->cluster, active->own, tally, 0);
    Choice best = {0};

    for (uint32_t i = 0; i < used; i++) {
        uint32_t candidate = tally.keys[i];
        float weight = tally_take(tally, candidate);
        float gain =
            weight - active->volume * clustering->shares[candidate] + active->temperature * luck(active->random, i);
        if (gain > best.gain && (!within || within[candidate] == within[node])) {
            best = (Choice){candidate, weight, gain};
        }
    }
    return best;
}

// Where chance plays a part anyway, a stretch of an unweighted row stands for the rest: a cluster with many of the
// node's edges is unlikely to be missing from it.
KERNEL_INLINE void resolve(const Clustering *clustering, const Batch *batch, const ActiveNode *active, bool weighted,
                           Tally tally) {
    bool sampled = !weighted && clustering->temperature > 0 && active->degree <= LONG_ROW;
    Choice choice = active->degree <= LANES || sampled ? choose_among_candidates(clustering, batch, active, weighted)
                                                       : choose_among_all(clustering, active, tally);
    bool moves = choice.gain > active->staying + active->temperature * luck(active->random, UINT32_MAX);
    bool joins = choice.gain > 0;
    uint32_t targets[] = {active->own, joins ? choice.target : NEW_CLUSTER}; // a branch would often be mispredicted
    active->move->target = targets[moves];
    active->move->pull = choice.weight * (float)joins - active->own_weight;
    active->move->slack = active->temperature;
}

KERNEL_INLINE void propose(const Clustering *clustering, Tally tally, Move *moves, size_t count, bool weighted) {
    Batch batch;
    for (size_t done = 0, taken = 0; done < count; done += taken) {
        taken = list_labels(clustering, moves + done, count - done, batch.labels);
        list_active(clustering, moves + done, taken, weighted, &batch);
        describe_candidates(clustering, &batch);
        for (uint32_t i = 0; i < batch.active_count; i++) {
            resolve(clustering, &batch, &batch.actives[i], weighted, tally);
        }
    }
}

KERNEL void proposals_make(const Clustering *clustering, Tally tally, Move *moves, size_t count) {
    Clustering copy = *clustering; // which no store can then alias
    if (copy.network->weights) {
        propose(&copy, tally, moves, count, true);
    } else {
        propose(&copy, tally, moves, count, false);
    }
}
