#include "core/community/moves.h"

#include "core/base/parallel.h"
#include "core/base/util.h"

enum { SHARED_ROUNDS = 32, FEWEST_ROUNDS = 4, LONGEST_ROUND = 128, MAX_SWEEPS = 32, LOOK_AHEAD = 8 };

static const float REFINING_TEMPERATURE = 0.01F;

// Lowers the resolution by a hair, so that a split which gains nothing, as in a complete bipartite graph, is merged.
static const double TIE_BREAK = 1 - 1e-5;

typedef struct {
    Mover *mover;
    Clustering clustering;
    uint32_t *cluster;
    uint32_t vacant_count;
    bool wakes; // a node gets another turn only after a neighbour has moved
} Sweep;

Mover mover_new(Scratch *scratch, const Network *network, double resolution, uint64_t seed) {
    uint32_t size = network->size;
    double total = network_volume(network);
    return (Mover){
        .run = scratch->run,
        .total = total,
        .penalty = total > 0 ? resolution * TIE_BREAK / total : 0,
        .random = {seed},
        .tallies = tallies_new(scratch, network_slots(scratch->run, network), size),
        .volumes = scratch_alloc(scratch, size, sizeof(double)),
        .shares = scratch_alloc(scratch, size, sizeof(float)),
        .counts = scratch_alloc(scratch, size, sizeof(uint32_t)),
        .vacant = scratch_alloc(scratch, size, sizeof(uint32_t)),
        .order = scratch_alloc(scratch, size / LONGEST_ROUND + SHARED_ROUNDS + 2, sizeof(uint32_t)),
        .waiting = scratch_alloc(scratch, size, sizeof(atomic_uchar)),
        .round = scratch_alloc(scratch, size / SHARED_ROUNDS + 1, sizeof(Move)),
    };
}

static void set_volume(Mover *mover, uint32_t cluster, double volume) {
    mover->volumes[cluster] = volume;
    mover->shares[cluster] = (float)(volume * mover->penalty);
}

static void wake_neighbors(const Sweep *sweep, Move move) {
    const Network *network = sweep->clustering.network;
    const uint32_t *neighbors = network->neighbors;
    const uint32_t *cluster = sweep->cluster;
    atomic_uchar *waiting = sweep->mover->waiting;
    atomic_uchar ignored;
    for (uint64_t e = network->begin[move.node], end = network->end[move.node]; e < end; e++) {
        uint32_t other = neighbors[e];
        // Writing only flags that change keeps their cache lines shared between threads.
        atomic_uchar *flags[] = {&ignored, waiting + other};
        int wake = (cluster[other] != move.target) > atomic_load_explicit(flags[1], memory_order_relaxed);
        atomic_store_explicit(flags[wake], 1, memory_order_relaxed);
    }
}

static void propose_block(void *context, size_t begin, size_t end, unsigned slot) {
    const Sweep *sweep = context;
    Move *round = sweep->mover->round;
    proposals_make(&sweep->clustering, sweep->mover->tallies[slot], round + begin, end - begin);
    for (size_t i = begin; sweep->wakes && i < end; i++) {
        if (round[i].target != sweep->cluster[round[i].node]) {
            wake_neighbors(sweep, round[i]);
        }
    }
}

// Makes the move if it still gains after those before it, and returns the gain.
KERNEL_INLINE double commit(Sweep *sweep, Move move) {
    Mover *mover = sweep->mover;
    uint32_t own = sweep->cluster[move.node];
    bool leaves = move.target == NEW_CLUSTER;
    double volume = sweep->clustering.network->volumes[move.node];
    double joined = leaves ? 0 : mover->volumes[move.target];
    double gain = move.pull - volume * mover->penalty * (joined - (mover->volumes[own] - volume));
    bool possible = leaves ? mover->counts[own] > 1 : mover->counts[move.target] > 0;
    if (!possible || gain <= -move.slack || (sweep->clustering.within && mover->counts[own] > 1)) {
        atomic_store_explicit(mover->waiting + move.node, 1, memory_order_relaxed);
        return 0;
    }
    uint32_t target = leaves ? mover->vacant[--sweep->vacant_count] : move.target;
    sweep->cluster[move.node] = target;
    set_volume(mover, target, joined + volume);
    set_volume(mover, own, mover->volumes[own] - volume);
    mover->counts[target]++;
    mover->vacant[sweep->vacant_count] = own;
    sweep->vacant_count += --mover->counts[own] == 0;
    return gain;
}

static void prefetch_cluster(const Mover *mover, uint32_t cluster) {
    __builtin_prefetch(mover->volumes + cluster);
    __builtin_prefetch(mover->shares + cluster);
    __builtin_prefetch(mover->counts + cluster);
}

static double commit_round(Sweep *sweep, size_t count) {
    Move *round = sweep->mover->round;
    size_t moving = 0;
    for (size_t i = 0; i < count; i++) {
        Move move = round[i];
        round[moving] = move;
        moving += move.target != sweep->cluster[move.node];
    }
    double gain = 0;
    for (size_t i = 0; i < moving; i++) {
        if (i + LOOK_AHEAD < moving && network_is_large(sweep->clustering.network)) {
            prefetch_cluster(sweep->mover, sweep->cluster[round[i + LOOK_AHEAD].node]);
            prefetch_cluster(sweep->mover, MIN(round[i + LOOK_AHEAD].target, sweep->clustering.network->size - 1));
        }
        gain += commit(sweep, round[i]);
    }
    return gain;
}

// Whether the node has a turn in this sweep, which is then used up.
KERNEL_INLINE bool take_turn(const Mover *mover, bool refines, bool wakes, uint32_t node) {
    bool due = refines ? mover->counts[node] == 1 : atomic_load_explicit(mover->waiting + node, memory_order_relaxed);
    atomic_store_explicit(mover->waiting + node, !wakes, memory_order_relaxed);
    return due;
}

static size_t list_turns(const Sweep *sweep, uint32_t first, uint32_t end) {
    const Mover mover = *sweep->mover;
    bool refines = sweep->clustering.within != NULL, wakes = sweep->wakes;
    size_t count = 0;
    for (uint32_t node = first; node < end; node++) {
        mover.round[count].node = node;
        count += take_turn(&mover, refines, wakes, node);
    }
    return count;
}

// All threads propose the moves of the nodes from `first` to `end`, and one commits them. Returns the gain as a weight.
static double share_round(Sweep *sweep, uint32_t first, uint32_t end) {
    size_t count = list_turns(sweep, first, end), grain = network_grain(sweep->clustering.network);
    return parallel_for(sweep->mover->run, count, grain, propose_block, sweep) ? commit_round(sweep, count) : 0;
}

KERNEL_INLINE double take_turns(Sweep *sweep, Variant variant, uint32_t first, uint32_t end) {
    const Mover *mover = sweep->mover;
    const Network network = *sweep->clustering.network; // copies, which no store can alias
    Clustering clustering = sweep->clustering;
    clustering.network = &network;
    Tally tally = mover->tallies[0];
    double gain = 0;
    for (uint32_t node = first; node < end; node++) {
        if (!take_turn(mover, variant.bounded, sweep->wakes, node)) {
            continue;
        }
        NodeEdges edges = list_leaving(&clustering, variant, node, tally.keys);
        if (!may_move(edges)) {
            continue;
        }
        Move move = choose_move(&clustering, variant, tally, node, edges);
        if (move.target != clustering.cluster[node]) {
            if (sweep->wakes) {
                wake_neighbors(sweep, move);
            }
            gain += commit(sweep, move);
        }
    }
    return gain;
}

// The same on one thread, which commits each move at once.
KERNEL static double play_round(Sweep *sweep, uint32_t first, uint32_t end) {
    if (sweep->clustering.network->weights) {
        return sweep->clustering.within ? take_turns(sweep, (Variant){true, true}, first, end)
                                        : take_turns(sweep, (Variant){true, false}, first, end);
    }
    return sweep->clustering.within ? take_turns(sweep, (Variant){false, true}, first, end)
                                    : take_turns(sweep, (Variant){false, false}, first, end);
}

// Returns the gain in modularity.
static double sweep_once(Sweep *sweep) {
    Mover *mover = sweep->mover;
    uint32_t size = sweep->clustering.network->size;
    bool shared = network_is_large(sweep->clustering.network);
    uint32_t span = shared ? size / SHARED_ROUNDS + 1 : MIN(size / FEWEST_ROUNDS + 1, LONGEST_ROUND);
    // Neighbours that stayed in one round could swap places for ever.
    uint32_t shift = random_below(&mover->random, span);
    uint32_t rounds = (uint32_t)parallel_blocks((size_t)size + shift, span);
    fill_identity(mover->order, rounds);
    random_shuffle(&mover->random, mover->order, rounds);
    sweep->clustering.seed = random_next(&mover->random);
    double gain = 0;
    for (uint32_t round = 0; round < rounds; round++) {
        int64_t start = (int64_t)mover->order[round] * span - shift;
        uint32_t first = (uint32_t)MAX(start, 0), end = (uint32_t)MIN(start + span, size);
        gain += shared ? share_round(sweep, first, end) : play_round(sweep, first, end);
    }
    return mover->total > 0 && run_ok(mover->run) ? gain * 2 / mover->total : 0;
}

static Sweep sweep_new(Mover *mover, const Network *network, uint32_t *cluster) {
    Sweep sweep = {mover, {network, cluster, mover->shares, .penalty = mover->penalty}, .cluster = cluster};
    for (uint32_t node = 0; node < network->size; node++) {
        mover->volumes[node] = 0;
        mover->counts[node] = 0;
        atomic_store_explicit(mover->waiting + node, 1, memory_order_relaxed);
    }
    for (uint32_t node = 0; node < network->size; node++) {
        mover->volumes[cluster[node]] += network->volumes[node];
        mover->counts[cluster[node]]++;
    }
    for (uint32_t label = 0; label < network->size; label++) {
        set_volume(mover, label, mover->volumes[label]);
        mover->vacant[sweep.vacant_count] = label;
        sweep.vacant_count += mover->counts[label] == 0;
    }
    return sweep;
}

static double sweep_while_gaining(Sweep *sweep, double tolerance) {
    Mover *mover = sweep->mover;
    double total = 0;
    for (int i = 0; i < MAX_SWEEPS && run_ok(mover->run); i++) {
        double gain = sweep_once(sweep);
        total += gain;
        mover->gained += gain;
        if (gain <= tolerance * mover->gained) {
            break;
        }
    }
    return total;
}

void moves_improve(Mover *mover, const Network *network, double tolerance, uint32_t *community) {
    Sweep sweep = sweep_new(mover, network, community);
    sweep.wakes = true;
    sweep_while_gaining(&sweep, tolerance);
}

void moves_respond(Mover *mover, const Network *network, const bool *changed, uint32_t *community) {
    Sweep sweep = sweep_new(mover, network, community);
    sweep.wakes = true;
    for (uint32_t node = 0; node < network->size; node++) {
        atomic_store_explicit(mover->waiting + node, changed[node], memory_order_relaxed);
    }
    sweep_while_gaining(&sweep, 0);
}

double moves_anneal(Mover *mover, const Network *network, float temperature, double tolerance, uint32_t *community) {
    Sweep sweep = sweep_new(mover, network, community);
    sweep.clustering.temperature = temperature;
    return sweep_while_gaining(&sweep, tolerance);
}

// A cluster keeps the label of its first node, which never leaves: `community` therefore applies to clusters too.
double moves_refine(Mover *mover, const Network *network, const uint32_t *community, uint32_t *cluster) {
    fill_identity(cluster, network->size);
    Sweep sweep = sweep_new(mover, network, cluster);
    sweep.clustering.within = community;
    sweep.clustering.temperature = REFINING_TEMPERATURE;
    return sweep_once(&sweep);
}
