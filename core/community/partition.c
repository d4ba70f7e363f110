// Three steps: a few sweeps gather the nodes into groups; Leiden joins the groups, which make a much smaller network;
// and more sweeps, with Leiden again if the search is thorough, let each node find its place.
#include "core/community/partition.h"

#include "core/base/parallel.h"
#include "core/base/util.h"
#include "core/community/leiden.h"

#include <string.h>

// Work is counted in entries.
enum {
    NODE_WORK = 8,
    SMALL_WORK = 1500000, // larger networks have less time to spare, and vary less from run to run
    DENSE_DEGREE = 32,
    VOTES = 2,
    COOLING_STEPS = 4,
    RESTART_WORK = 50000,
    MAX_STARTS = 8,
    ATTEMPT_WORK = 60000,
    MAX_ATTEMPTS = 4,
};

// Without weights, this temperature decides only between clusters that have as many of a node's edges. Twice as much
// gives up an edge now and then, which frees faint communities from a poor start; a thorough search cools from there.
static const float WARM = 0.95F;

// A sweep that gains less than this share of the modularity so far is the last.
static const double GATHERING_TOLERANCE[] = {[false] = 0.2, [true] = 0.05};
static const double SETTLING_TOLERANCE[] = {[false] = 0.01, [true] = 0.002};

// Communities that annealing has changed by this share of their quality need more cooling.
static const double UNSETTLED = 0.005;

// Where it changes less than this, the groups have fitted the communities, and refining those again would find nothing.
static const double CALM = 5e-5;

static const double BROAD_SHARE = 0.05; // of the volume

static const Effort QUICK = {.iterations = 1, .tolerance = 2e-2};
static const Effort THOROUGH_ON_GROUPS = {.iterations = 2, .tolerance = 5e-4, .refines = true};
static const Effort THOROUGH_ON_NODES = {.iterations = 3, .tolerance = 5e-4, .refines = true};

static size_t work_of(const Network *network) {
    return network->entries + (size_t)NODE_WORK * network->size + 1;
}

// How often the network fits in `work`.
static size_t affordable(size_t work, const Network *network, size_t most) {
    return MAX(1, MIN(most, work / work_of(network)));
}

static void gather(Mover *mover, const Network *network, bool careful, uint32_t *labels) {
    fill_identity(labels, network->size);
    mover->gained = 0;
    moves_anneal(mover, network, WARM, GATHERING_TOLERANCE[careful], labels);
}

typedef struct {
    Run *run;
    const Network *network;
    double resolution;
    uint64_t seed;
    uint32_t *labels[VOTES];
} Votes;

static void cast_vote(void *context, size_t vote, size_t end, unsigned slot) {
    (void)end;
    (void)slot;
    const Votes *votes = context;
    Scratch scratch = {.run = votes->run};
    Mover mover = mover_new(&scratch, votes->network, votes->resolution, random_hash(votes->seed, vote));
    if (run_ok(votes->run)) {
        gather(&mover, votes->network, true, votes->labels[vote]);
    }
    scratch_free(&scratch);
}

static bool has_broad_group(const Mover *mover, const Network *network) {
    bool found = false;
    for (uint32_t label = 0; label < network->size; label++) {
        found |= mover->volumes[label] > BROAD_SHARE * mover->total;
    }
    return found;
}

// Fills `node_of` with groups and returns their number. A broad group may have spread over two communities, which no
// later step would part; to keep only what two runs agree on avoids that (the core groups of Ovelgönne and
// Geyer-Schulz). A small network takes both runs at once, since it cannot share one among threads.
static uint32_t group_nodes(Leiden *leiden, const PartitionParams *params) {
    const Network *network = leiden->network;
    bool careful = params->thorough || network->entries > (uint64_t)DENSE_DEGREE * network->size;
    if (params->thorough && work_of(network) < SMALL_WORK) {
        Votes votes = {leiden->run, network, params->resolution, random_next(&leiden->mover.random),
                       .labels = {leiden->node_of, leiden->community}};
        if (!parallel_for(leiden->run, VOTES, 1, cast_vote, &votes)) {
            return 0;
        }
    } else {
        gather(&leiden->mover, network, careful, leiden->node_of);
        if (!careful || !has_broad_group(&leiden->mover, network)) {
            return relabel_compact(leiden->node_of, network->size, network->size, leiden->spare);
        }
        gather(&leiden->mover, network, careful, leiden->community);
    }
    return relabel_intersect(leiden->node_of, leiden->community, network->size, leiden->cluster, leiden->spare);
}

// Groups that hardly shrink a large network hold too little for care to pay.
static uint64_t most_careful_entries(const Network *network) {
    return work_of(network) < SMALL_WORK ? network->entries : network->entries / 2;
}

// Replaces the groups in `node_of` by communities of whole groups. Returns their quality.
static double join_groups(Leiden *leiden, const PartitionParams *params, uint32_t groups) {
    const Network *network = leiden->network;
    Network *coarse = &leiden->coarse[0];
    if (!run_ok(leiden->run) ||
        !network_contract(leiden->run, network, leiden->node_of, groups, leiden->mover.tallies, coarse)) {
        return 0;
    }
    SCRATCH_WITH_ROOM(scratch, leiden->run, 16384);
    bool careful = params->thorough && coarse->entries <= most_careful_entries(network);
    Network room = careful ? network_new(&scratch, groups, coarse->entries, true) : *coarse;
    Leiden inner = leiden_nested(&scratch, leiden, room, random_next(&leiden->mover.random));
    size_t starts = careful ? affordable(RESTART_WORK, coarse, MAX_STARTS) : 1;
    double best = -INFINITY;
    for (size_t start = 0; start < starts && run_ok(leiden->run); start++) {
        fill_identity(inner.node_of, groups);
        double quality = leiden_improve(&inner, careful ? THOROUGH_ON_GROUPS : QUICK, 0);
        if (quality > best) {
            best = quality;
            memcpy(leiden->community, inner.node_of, groups * sizeof(uint32_t));
        }
    }
    scratch_free(&scratch);
    if (run_ok(leiden->run)) {
        gather_u32(leiden->community, leiden->node_of, network->size, leiden->node_of);
    }
    return best;
}

// Improves the communities in `node_of` node by node. Takes and returns their quality.
static double settle(Leiden *leiden, bool thorough, double quality) {
    Mover *mover = &leiden->mover;
    double tolerance = SETTLING_TOLERANCE[thorough];
    mover->gained = quality;
    if (!thorough) {
        return quality + moves_anneal(mover, leiden->network, WARM, tolerance, leiden->node_of);
    }
    double change = INFINITY;
    for (int step = 0; step < COOLING_STEPS && fabs(change) > UNSETTLED * quality; step++) {
        change = moves_anneal(mover, leiden->network, ldexpf(WARM, 1 - step), tolerance, leiden->node_of);
    }
    if (fabs(mover->gained - quality) < CALM * quality && work_of(leiden->network) > ATTEMPT_WORK) {
        moves_improve(mover, leiden->network, THOROUGH_ON_NODES.tolerance, leiden->node_of);
        return mover->gained;
    }
    return leiden_improve(leiden, THOROUGH_ON_NODES, mover->gained);
}

bool partition_network(Run *run, const Network *network, const PartitionParams *params, uint32_t *community,
                       uint32_t *count) {
    SCRATCH_WITH_ROOM(scratch, run, 65536);
    Leiden leiden = leiden_new(&scratch, network, params->resolution, params->seed);
    size_t attempts = params->thorough ? affordable(ATTEMPT_WORK, network, MAX_ATTEMPTS) : 1;
    double best = -INFINITY;
    for (size_t i = 0; i < attempts && run_ok(run); i++) {
        double quality = join_groups(&leiden, params, group_nodes(&leiden, params));
        quality = run_ok(run) ? settle(&leiden, params->thorough, quality) : quality;
        if (run_ok(run) && (i == 0 || quality > best)) {
            best = quality;
            memcpy(community, leiden.node_of, network->size * sizeof(uint32_t));
        }
    }
    if (best <= 0) {
        memset(community, 0, network->size * sizeof(uint32_t));
    }
    if (run_ok(run)) {
        *count = network_connect(run, network, community, leiden.cluster, leiden.spare);
    }
    scratch_free(&scratch);
    return run_ok(run);
}

void partition_rehearse(Run *run, const Network *network) {
    Scratch scratch = {.run = run}, step = {.run = run};
    Leiden leiden = leiden_new(&scratch, network, 1, 0);
    Network small = {.size = MIN(network->size, SMALL_WORK / NODE_WORK), .entries = network->entries};
    for (int vote = 0; vote < VOTES; vote++) {
        mover_new(&step, &small, 1, 0);
    }
    scratch_free(&step);
    // The groups may be as many as the nodes, and a network may be small although its bounds are not.
    uint64_t entries = MAX(most_careful_entries(network), MIN(network->entries, SMALL_WORK));
    leiden_nested(&scratch, &leiden, network_new(&scratch, network->size, entries, true), 0);
    network_contract(run, network, NULL, network->size, NULL, NULL);
    scratch_free(&scratch);
}
