#include "core/community/moves.h"

#include "core/base/parallel.h"
#include "core/base/simd.h"
#include "core/base/util.h"

#include <string.h>

enum { FEW = 32, ROUNDS = 32, MAX_SWEEPS = 32, SHUFFLE_BELOW = 1 << 16 };

static const uint32_t NEW_CLUSTER = UINT32_MAX;

// Keeps a node where it is when a move would gain no more than rounding.
static const double INERTIA = 1 + 1e-6;

// Lowers the resolution by a hair, so that a split which gains nothing, as in a complete bipartite graph, is merged.
static const double TIE_BREAK = 1 - 1e-5;

typedef struct {
    Mover *mover;
    const Network *network;
    const uint32_t *within; // the communities that bound a refinement, or NULL
    uint32_t *cluster;
    uint32_t vacant_count;
} Sweep;

Mover mover_new(Scratch *scratch, const Network *network, double resolution, uint64_t seed) {
    uint32_t size = network->size;
    double total = 0;
    for (uint32_t node = 0; node < size; node++) {
        total += network->volumes[node];
    }
    unsigned slots = network_is_large(network) ? parallel_slots(scratch->run) : 1;
    Mover mover = {
        .run = scratch->run,
        .total = total,
        .penalty = total > 0 ? resolution * TIE_BREAK / total : 0,
        .random = {seed},
        .tallies = scratch_alloc(scratch, slots, sizeof(Tally)),
        .volumes = scratch_alloc(scratch, size, sizeof(double)),
        .counts = scratch_alloc(scratch, size, sizeof(uint32_t)),
        .vacant = scratch_alloc(scratch, size, sizeof(uint32_t)),
        .order = scratch_alloc(scratch, MAX(size, ROUNDS), sizeof(uint32_t)),
        .waiting = scratch_alloc(scratch, size, sizeof(atomic_uchar)),
        .round = scratch_alloc(scratch, size / ROUNDS + 1, sizeof(Move)),
    };
    for (unsigned slot = 0; mover.tallies && slot < slots; slot++) {
        mover.tallies[slot] = tally_new(scratch, size);
    }
    return mover;
}

KERNEL_INLINE void wake_neighbors(const Sweep *sweep, Move move) {
    const uint32_t *neighbors = sweep->network->neighbors;
    const uint32_t *cluster = sweep->cluster;
    atomic_uchar *waiting = sweep->mover->waiting;
    atomic_uchar ignored;
    for (uint64_t e = sweep->network->begin[move.node], end = sweep->network->end[move.node]; e < end; e++) {
        uint32_t other = neighbors[e];
        // Writing only flags that change keeps their cache lines shared between threads.
        atomic_uchar *flags[] = {&ignored, waiting + other};
        int wake = (cluster[other] != move.target) > atomic_load_explicit(flags[1], memory_order_relaxed);
        atomic_store_explicit(flags[wake], 1, memory_order_relaxed);
    }
}

// The best cluster to join besides a node's own.
typedef struct {
    uint32_t target;
    float weight, own_weight;
    double gain;
} Choice;

typedef int32_t Ints __attribute__((vector_size(32)));
typedef float Floats __attribute__((vector_size(32)));
enum { VECTORS = FEW * sizeof(float) / sizeof(Floats) };

// Gives each neighbour the whole weight under its label, and returns that under `own`.
KERNEL_INLINE float sum_by_label(const uint32_t labels[FEW], const float *weights, uint32_t degree, uint32_t own,
                                 float sums[FEW]) {
    Ints keys[VECTORS];
    Floats totals[VECTORS] = {0};
    Ints own_key = (Ints){0} + (int32_t)own;
    Floats own_total = {0};
    memcpy(keys, labels, sizeof keys);
    for (uint32_t i = 0; i < degree; i++) {
        Ints key = (Ints){0} + (int32_t)labels[i];
        Ints weight = (Ints)((weights ? weights[i] : 1) - (Floats){0});
        for (int v = 0; v < VECTORS; v++) {
            totals[v] += (Floats)((keys[v] == key) & weight);
        }
        own_total += (Floats)((own_key == key) & weight);
    }
    memcpy(sums, totals, sizeof totals);
    return own_total[0];
}

// For few neighbours, comparing all pairs in vector registers beats a tally: there is no branch to mispredict.
KERNEL_INLINE Choice choose_among_few(const Sweep *sweep, uint32_t node, uint32_t degree, double cost) {
    const Network *network = sweep->network;
    const uint32_t *neighbors = network->neighbors + network->begin[node];
    const float *weights = network->weights ? network->weights + network->begin[node] : NULL;
    const uint32_t *within = sweep->within;
    uint32_t own = sweep->cluster[node];
    uint32_t labels[FEW] = {0};
    float costs[FEW] = {0};
    float sums[FEW];
    for (uint32_t i = 0; i < degree; i++) {
        labels[i] = sweep->cluster[neighbors[i]];
        costs[i] = (float)(cost * sweep->mover->volumes[labels[i]]);
    }
    for (uint32_t i = 0; within && i < degree; i++) {
        labels[i] = within[neighbors[i]] == within[node] ? labels[i] : own;
    }
    float own_weight = sum_by_label(labels, weights, degree, own, sums);
    int32_t best = 0; // positive floats order as integers do, and the lowest bits have room for the lane
    for (int lane = 0; lane < FEW; lane++) {
        float gain = sums[lane] - costs[lane];
        int32_t key = 0;
        memcpy(&key, &gain, sizeof key);
        key = ((key & -FEW) | lane) & -((lane < (int)degree) & (labels[lane] != own));
        best = MAX(best, key);
    }
    int lane = best % FEW;
    return (Choice){labels[lane], sums[lane], within ? 0 : own_weight, best > 0 ? sums[lane] - costs[lane] : 0};
}

KERNEL_INLINE Choice choose_among_many(const Sweep *sweep, uint32_t node, double cost, Tally tally) {
    const uint32_t *within = sweep->within;
    uint32_t used = network_tally(sweep->network, node, sweep->cluster, tally, 0);
    Choice best = {.own_weight = tally_take(tally, sweep->cluster[node])};
    for (uint32_t i = 0; i < used; i++) {
        uint32_t candidate = tally.keys[i];
        float weight = tally_take(tally, candidate);
        double gain = weight - cost * sweep->mover->volumes[candidate];
        if (gain > best.gain && (!within || within[candidate] == within[node])) {
            best = (Choice){candidate, weight, best.own_weight, gain};
        }
    }
    return best;
}

KERNEL_INLINE Move propose(const Sweep *sweep, uint32_t node, Tally tally) {
    uint32_t own = sweep->cluster[node];
    uint64_t degree = sweep->network->end[node] - sweep->network->begin[node];
    double volume = sweep->network->volumes[node];
    double cost = volume * sweep->mover->penalty;
    Choice choice = degree <= FEW ? choose_among_few(sweep, node, (uint32_t)degree, cost)
                                  : choose_among_many(sweep, node, cost, tally);
    double staying = choice.own_weight * INERTIA - cost * (sweep->mover->volumes[own] - volume);
    if (choice.gain <= staying) {
        return (Move){node, own, 0};
    }
    Move move = choice.gain > 0 ? (Move){node, choice.target, choice.weight - choice.own_weight}
                                : (Move){node, NEW_CLUSTER, -choice.own_weight};
    if (!sweep->within) {
        wake_neighbors(sweep, move);
    }
    return move;
}

// Makes the move if it still gains after those before it, and returns the gain.
KERNEL_INLINE double commit(Sweep *sweep, Move move) {
    Mover *mover = sweep->mover;
    uint32_t own = sweep->cluster[move.node];
    if (move.target == own) {
        return 0;
    }
    bool leaves = move.target == NEW_CLUSTER;
    double volume = sweep->network->volumes[move.node];
    double joined = leaves ? 0 : mover->volumes[move.target];
    double gain = move.pull - volume * mover->penalty * (joined - (mover->volumes[own] - volume));
    bool possible = leaves ? mover->counts[own] > 1 : mover->counts[move.target] > 0;
    if (!possible || gain <= 0 || (sweep->within && mover->counts[own] > 1)) {
        atomic_store_explicit(mover->waiting + move.node, 1, memory_order_relaxed);
        return 0;
    }
    uint32_t target = leaves ? mover->vacant[--sweep->vacant_count] : move.target;
    sweep->cluster[move.node] = target;
    mover->volumes[target] = joined + volume;
    mover->counts[target]++;
    mover->volumes[own] -= volume;
    if (--mover->counts[own] == 0) {
        mover->vacant[sweep->vacant_count++] = own;
    }
    return gain;
}

KERNEL_INLINE bool take_turn(const Sweep *sweep, uint32_t node) {
    if (sweep->within) {
        return sweep->mover->counts[node] == 1;
    }
    bool waiting = atomic_load_explicit(sweep->mover->waiting + node, memory_order_relaxed);
    atomic_store_explicit(sweep->mover->waiting + node, 0, memory_order_relaxed);
    return waiting;
}

// Fetches their clusters' labels, or once those are there, their clusters' volumes.
KERNEL_INLINE void prefetch_neighbors(const Sweep *sweep, uint32_t node, bool volumes) {
    const Network *network = sweep->network;
    for (uint64_t e = network->begin[node], end = MIN(network->end[node], e + FEW); e < end; e++) {
        const uint32_t *label = sweep->cluster + network->neighbors[e];
        __builtin_prefetch(volumes ? (const void *)(sweep->mover->volumes + *label) : label);
    }
}

KERNEL static void propose_block(void *context, size_t begin, size_t end, unsigned slot) {
    const Sweep *sweep = context;
    const Network *network = sweep->network;
    Move *round = sweep->mover->round;
    Tally tally = sweep->mover->tallies[slot];
    for (size_t i = begin; i < end; i++) {
        __builtin_prefetch(network->neighbors + network->begin[round[MIN(i + 6, end - 1)].node]);
        prefetch_neighbors(sweep, round[MIN(i + 2, end - 1)].node, false);
        prefetch_neighbors(sweep, round[MIN(i + 1, end - 1)].node, true);
        round[i] = propose(sweep, round[i].node, tally);
    }
}

static double sweep_in_rounds(Sweep *sweep) {
    Mover *mover = sweep->mover;
    uint32_t size = sweep->network->size;
    uint32_t span = size / ROUNDS + 1;
    double gain = 0;
    for (uint32_t round = 0; round < ROUNDS; round++) {
        uint32_t first = mover->order[round] * span;
        size_t count = 0;
        for (uint32_t node = first; node < MIN(first + span, size); node++) {
            mover->round[count].node = node;
            count += take_turn(sweep, node);
        }
        if (!parallel_for(mover->run, count, network_grain(sweep->network), propose_block, sweep)) {
            return 0;
        }
        for (size_t i = 0; i < count; i++) {
            gain += commit(sweep, mover->round[i]);
        }
    }
    return gain;
}

KERNEL static double sweep_once(Sweep *sweep) {
    if (network_is_large(sweep->network)) {
        return sweep_in_rounds(sweep);
    }
    double gain = 0;
    for (uint32_t i = 0; i < sweep->network->size; i++) {
        uint32_t node = sweep->mover->order[i];
        if (take_turn(sweep, node)) {
            gain += commit(sweep, propose(sweep, node, sweep->mover->tallies[0]));
        }
    }
    return gain;
}

// A fresh order lets repeated runs differ, but only a network that fits the cache can afford it.
static void draw_order(Mover *mover, const Network *network) {
    uint32_t size = network_is_large(network) ? ROUNDS : network->size;
    fill_identity(mover->order, size);
    if (size < SHUFFLE_BELOW) {
        random_shuffle(&mover->random, mover->order, size);
    }
}

double moves_improve(Mover *mover, const Network *network, double tolerance, uint32_t *community) {
    Sweep sweep = {.mover = mover, .network = network, .cluster = community};
    for (uint32_t node = 0; node < network->size; node++) {
        mover->volumes[node] = 0;
        mover->counts[node] = 0;
        atomic_store_explicit(mover->waiting + node, 1, memory_order_relaxed);
    }
    for (uint32_t node = 0; node < network->size; node++) {
        mover->volumes[community[node]] += network->volumes[node];
        mover->counts[community[node]]++;
    }
    for (uint32_t label = 0; label < network->size; label++) {
        if (mover->counts[label] == 0) {
            mover->vacant[sweep.vacant_count++] = label;
        }
    }
    draw_order(mover, network);
    double total = 0;
    double unit = mover->total > 0 ? 2 / mover->total : 0; // turns weight into modularity
    for (int i = 0; i < MAX_SWEEPS && run_ok(mover->run); i++) {
        double gain = sweep_once(&sweep) * unit;
        total += gain;
        mover->gained += gain;
        if (gain <= tolerance * mover->gained) {
            break;
        }
    }
    return total;
}

// A cluster keeps the label of its first node, which never leaves: `community` therefore applies to clusters too.
void moves_refine(Mover *mover, const Network *network, const uint32_t *community, uint32_t *cluster) {
    for (uint32_t node = 0; node < network->size; node++) {
        cluster[node] = node;
        mover->volumes[node] = network->volumes[node];
        mover->counts[node] = 1;
    }
    draw_order(mover, network);
    sweep_once(&(Sweep){.mover = mover, .network = network, .within = community, .cluster = cluster});
}
