#include "core/community/leiden.h"

#include "core/base/parallel.h"
#include "core/base/util.h"
#include "core/community/moves.h"

#include <string.h>

// Work is counted in entries.
enum {
    NODE_WORK = 8,
    CONSENSUS_BELOW = 1500000, // larger networks have no time for a consensus, and vary less from run to run
    VOTING_WORK = 600000,
    MIN_VOTES = 4,
    MAX_VOTES = 8,
    RESTART_WORK = 150000,
    MAX_STARTS = 8,
    ATTEMPT_WORK = 60000,
    MAX_ATTEMPTS = 4,
    THOROUGH_ITERATIONS = 3,
    LABEL_ARRAYS = 6, // four here and two in a contraction
};

// A sweep that gains less than this share of the modularity so far is the last.
static const double QUICK_TOLERANCE = 2e-2;
static const double THOROUGH_TOLERANCE = 5e-4;

// The relative gain below which an iteration is the last, or on a large network is not carried through.
static const double ITERATION_TOLERANCE = 3e-4;

static const uint32_t NONE = UINT32_MAX;

typedef struct {
    Run *run;
    const Network *network;
    Mover mover;
    Network coarse[2];
    uint32_t *node_of;   // by node of `network`: the coarse node that holds it; between iterations, its community
    uint32_t *community; // by coarse node, as are the next two
    uint32_t *cluster, *spare;
    const Network *last; // between iterations, its nodes are the communities
} Leiden;

static Leiden leiden_new(Scratch *scratch, const Network *network, double resolution, uint64_t seed) {
    uint32_t size = network->size;
    return (Leiden){
        .run = scratch->run,
        .network = network,
        .mover = mover_new(scratch, network, resolution, seed),
        .coarse = {network_new(scratch, size, network->entries, true),
                   network_new(scratch, size, network->entries, true)},
        .node_of = scratch_alloc(scratch, size, sizeof(uint32_t)),
        .community = scratch_alloc(scratch, size, sizeof(uint32_t)),
        .cluster = scratch_alloc(scratch, size, sizeof(uint32_t)),
        .spare = scratch_alloc(scratch, size, sizeof(uint32_t)),
    };
}

static size_t work_of(const Network *network) {
    return network->entries + (size_t)NODE_WORK * network->size + 1;
}

// How often the network fits in `work`.
static size_t affordable(size_t work, const Network *network, size_t least, size_t most) {
    return MAX(least, MIN(most, work / work_of(network)));
}

// Renumbers labels, which are below `size`, in order of first appearance. Returns how many there are.
static uint32_t compact_labels(uint32_t *labels, uint32_t size, uint32_t *spare) {
    memset(spare, 0, size * sizeof(uint32_t));
    uint32_t count = 0;
    for (uint32_t i = 0; i < size; i++) {
        if (spare[labels[i]] == 0) {
            spare[labels[i]] = ++count;
        }
        labels[i] = spare[labels[i]] - 1;
    }
    return count;
}

// Refines, contracts and moves until nothing merges, starting from `community`.
static bool coarsen(Leiden *leiden, double tolerance) {
    const Network *network = leiden->network;
    fill_identity(leiden->node_of, network->size);
    for (unsigned turn = 0; compact_labels(leiden->community, network->size, leiden->spare) < network->size;
         turn ^= 1) {
        moves_refine(&leiden->mover, network, leiden->community, leiden->cluster);
        uint32_t clusters = compact_labels(leiden->cluster, network->size, leiden->spare);
        if (clusters == network->size) {
            break;
        }
        // No cluster's number is above that of its first node, so this can be done in place.
        for (uint32_t node = 0; node < network->size; node++) {
            leiden->community[leiden->cluster[node]] = leiden->community[node];
        }
        for (uint32_t node = 0; node < leiden->network->size; node++) {
            leiden->node_of[node] = leiden->cluster[leiden->node_of[node]];
        }
        Network *coarse = &leiden->coarse[turn];
        if (!network_contract(leiden->run, network, leiden->cluster, clusters, leiden->mover.tallies, coarse)) {
            return false;
        }
        network = coarse;
        moves_improve(&leiden->mover, network, tolerance, leiden->community);
    }
    leiden->last = network;
    return run_ok(leiden->run);
}

// How much more modularity the last iteration's communities have than a single one.
static double measure_merit(const Leiden *leiden) {
    const Network *network = leiden->last;
    double merit = 0;
    double before = 0;
    for (uint32_t node = 0; node < network->size; node++) {
        for (uint64_t e = network->begin[node]; e < network->end[node]; e++) {
            merit -= network->weights ? network->weights[e] : 1;
        }
        merit += 2 * leiden->mover.penalty * network->volumes[node] * before;
        before += network->volumes[node];
    }
    return before > 0 ? merit / before : 0;
}

// Improves the communities in `node_of`. Returns their merit.
static double iterate(Leiden *leiden, unsigned iterations, double tolerance) {
    const Network *network = leiden->network;
    double merit = 0;
    leiden->mover.gained = 0;
    for (unsigned i = 0; i < iterations; i++) {
        double before = merit;
        memcpy(leiden->community, leiden->node_of, network->size * sizeof(uint32_t));
        double gain = moves_improve(&leiden->mover, network, tolerance, leiden->community);
        bool settled = work_of(network) >= CONSENSUS_BELOW && gain < ITERATION_TOLERANCE * before;
        if (settled || !coarsen(leiden, tolerance)) {
            break;
        }
        merit = measure_merit(leiden);
        if (merit - before <= ITERATION_TOLERANCE * before) {
            break;
        }
    }
    return merit;
}

// Splits the groups in `node_of` by `labels`. Returns the number of groups.
static uint32_t intersect(Leiden *leiden, const uint32_t *labels) {
    uint32_t size = leiden->network->size;
    uint32_t *head = leiden->cluster;
    uint32_t *next = leiden->node_of;
    uint32_t *newest = leiden->spare; // by label: the last group made for it
    for (uint32_t node = 0; node < size; node++) {
        head[node] = newest[node] = NONE;
    }
    for (uint32_t node = 0; node < size; node++) {
        uint32_t group = leiden->node_of[node];
        next[node] = head[group];
        head[group] = node;
    }
    uint32_t count = 0;
    for (uint32_t group = 0; group < size; group++) {
        uint32_t first = count;
        for (uint32_t node = head[group]; node != NONE;) {
            uint32_t *made = &newest[labels[node]];
            uint32_t following = next[node];
            *made = *made == NONE || *made < first ? count++ : *made;
            leiden->node_of[node] = *made;
            node = following;
        }
    }
    return count;
}

// Quick runs of moves from single nodes. Each has a seed of its own, so they can be taken side by side.
typedef struct {
    Run *run;
    const Network *network;
    double resolution;
    uint64_t seed;
    uint32_t *labels; // by vote and node
} Votes;

static void cast_vote(void *context, size_t vote, size_t end, unsigned slot) {
    (void)end;
    (void)slot;
    const Votes *votes = context;
    uint32_t *labels = votes->labels + vote * votes->network->size;
    Scratch scratch = {.run = votes->run};
    Mover mover = mover_new(&scratch, votes->network, votes->resolution, random_hash(votes->seed, vote));
    if (run_ok(votes->run)) {
        fill_identity(labels, votes->network->size);
        moves_improve(&mover, votes->network, QUICK_TOLERANCE, labels);
    }
    scratch_free(&scratch);
}

// Fills `node_of` with a start that avoids poor local optima. Nodes that several quick runs all put together are merged
// (the core groups of Ovelgönne and Geyer-Schulz), which leaves a network small enough to solve many times.
static bool start_from_consensus(Leiden *leiden, double resolution) {
    const Network *network = leiden->network;
    size_t count = affordable(VOTING_WORK, network, MIN_VOTES, MAX_VOTES);
    Votes votes = {leiden->run, network, resolution, random_next(&leiden->mover.random),
                   memory_alloc(leiden->run, count * network->size, sizeof(uint32_t))};
    bool voted = votes.labels && parallel_for(leiden->run, count, 1, cast_vote, &votes);
    uint32_t groups = 0;
    memset(leiden->node_of, 0, network->size * sizeof(uint32_t));
    for (size_t vote = 0; voted && vote < count; vote++) {
        groups = intersect(leiden, votes.labels + vote * network->size);
    }
    memory_free(votes.labels);
    Network *core = &leiden->coarse[0];
    if (!voted || !network_contract(leiden->run, network, leiden->node_of, groups, leiden->mover.tallies, core)) {
        return false;
    }
    Scratch scratch = {.run = leiden->run};
    Leiden inner = leiden_new(&scratch, core, resolution, random_next(&leiden->mover.random));
    size_t starts = affordable(RESTART_WORK, core, 1, MAX_STARTS);
    double best = -INFINITY;
    for (size_t start = 0; start < starts && run_ok(leiden->run); start++) {
        fill_identity(inner.node_of, groups);
        double merit = iterate(&inner, starts > 1 ? 2 : 1, THOROUGH_TOLERANCE);
        if (merit > best) {
            best = merit;
            memcpy(leiden->community, inner.node_of, groups * sizeof(uint32_t));
        }
    }
    scratch_free(&scratch);
    for (uint32_t node = 0; node < network->size; node++) {
        leiden->node_of[node] = leiden->community[leiden->node_of[node]];
    }
    return run_ok(leiden->run);
}

bool leiden_partition(Run *run, const Network *network, const LeidenParams *params, uint32_t *community,
                      uint32_t *count) {
    Scratch scratch = {.run = run};
    Leiden leiden = leiden_new(&scratch, network, params->resolution, params->seed);
    size_t attempts = params->thorough ? affordable(ATTEMPT_WORK, network, 1, MAX_ATTEMPTS) : 1;
    double best = -INFINITY;
    for (size_t i = 0; i < attempts && run_ok(run); i++) {
        fill_identity(leiden.node_of, network->size);
        if (params->thorough && work_of(network) < CONSENSUS_BELOW &&
            !start_from_consensus(&leiden, params->resolution)) {
            break;
        }
        double merit = params->thorough ? iterate(&leiden, THOROUGH_ITERATIONS, THOROUGH_TOLERANCE)
                                        : iterate(&leiden, 1, QUICK_TOLERANCE);
        if (run_ok(run) && (i == 0 || merit > best)) {
            best = merit;
            *count = leiden.last->size;
            memcpy(community, leiden.node_of, network->size * sizeof(uint32_t));
        }
    }
    scratch_free(&scratch);
    return run_ok(run);
}

static size_t workspace_memory(size_t nodes, size_t entries, unsigned threads) {
    size_t node_bytes = 2 * NETWORK_NODE_BYTES + MOVER_NODE_BYTES + (size_t)threads * TALLY_KEY_BYTES;
    return nodes * (node_bytes + LABEL_ARRAYS * sizeof(uint32_t)) + 2 * entries * (sizeof(uint32_t) + sizeof(float));
}

size_t leiden_memory(size_t nodes, size_t edges, unsigned threads) {
    bool consensus = edges + NODE_WORK * nodes < CONSENSUS_BELOW; // an edge is one entry or two
    size_t workspace = workspace_memory(nodes, 2 * edges, threads);
    size_t voting = nodes * (MAX_VOTES * sizeof(uint32_t) +
                             MIN(threads, MAX_VOTES) * (MOVER_NODE_BYTES + (size_t)threads * TALLY_KEY_BYTES));
    return workspace + (consensus ? MAX(workspace, voting) : 0);
}
