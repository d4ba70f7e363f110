// Nodes whose edges changed move first. Single moves never split or merge a part, so the parts that are worn are then
// searched from nothing, with each other part as one node; and what that search does better is taken over.
#include "core/community/follow.h"

#include "core/base/parallel.h"
#include "core/base/scope.h"
#include "core/base/util.h"
#include "core/community/leiden.h"

// What it costs to change an edge's standing, as a share of its weight. Groups pay little, since their moves are what
// keeps a chain as good as a fresh search: at 0.06, bitcoin-otc's fell up to 1.1% behind, and at 0.015 up to 0.4%. A
// single node pays enough not to flip when only the volumes around it shift; at 0.2, that chain lost 0.2%.
static const float GROUP_INERTIA = 0.02F, NODE_INERTIA = 0.1F;

// With more of the volume worn, the whole is searched and tested: see LARGE_SHARE in division.c.
static const double MOST_WORN = 1.0 / 3;

static const Effort CAREFUL = {.iterations = 2, .tolerance = 5e-4, .refines = true};

typedef struct {
    Network biased;
    const float *weights;
    const uint32_t *former;
    float inertia;
} Biasing;

static void bias_block(void *context, size_t begin, size_t end, unsigned slot) {
    (void)slot;
    const Biasing *job = context;
    Network out = job->biased;
    const uint32_t *former = job->former;
    for (size_t node = begin; node < end; node++) {
        uint32_t own = former[node];
        float inertia = own == NO_COMMUNITY ? 0 : job->inertia;
        for (uint64_t e = out.begin[node]; e < out.end[node]; e++) {
            uint32_t other = former[out.neighbors[e]];
            int sign = 2 * (other == own) + (other == NO_COMMUNITY) - 1;
            out.weights[e] = (job->weights ? job->weights[e] : 1) * (1 + inertia * (float)sign);
        }
    }
}

static void bias(Run *run, const Network *network, const uint32_t *former, float inertia, const Network *biased) {
    parallel_for(run, network->size, network_grain(network), bias_block,
                 &(Biasing){*biased, network->weights, former, inertia});
}

Network follow_bias(Scratch *scratch, const Network *network, const uint32_t *former) {
    Network biased = *network;
    uint64_t room = network->end ? network->end[network->size - 1] : network->entries;
    biased.weights = scratch_zeroed(scratch, room + NETWORK_SLACK, sizeof(float));
    bias(scratch->run, network, former, NODE_INERTIA, &biased);
    return biased;
}

static bool same_former(const void *former, uint32_t a, uint32_t b) {
    return ((const uint32_t *)former)[a] == ((const uint32_t *)former)[b];
}

// Labels each earlier part by its first node, and leaves each newcomer alone.
static void start_as_before(Run *run, const Following *following, uint32_t size, uint32_t *community, bool *changed) {
    FirstTable seen = {memory_zeroed(run, size, 2 * sizeof(uint32_t)), 2 * (size_t)size};
    for (uint32_t node = 0; run_ok(run) && node < size; node++) {
        uint32_t former = following->former[node];
        bool newcomer = former == NO_COMMUNITY;
        community[node] =
            newcomer ? node : first_table_add(seen, random_mix(former), node, same_former, following->former);
        changed[node] = newcomer || following->earlier->change[following->vertices[node]] > 0;
    }
    memory_free(seen.slots);
}

// Moves the nodes that are `awake`, and divides the parts into connected ones. Returns how many there are.
static uint32_t settle(Run *run, const Network *biased, const PartitionParams *params, const bool *awake,
                       uint32_t *community) {
    SCOPED(scratch_free) Scratch scratch = {.run = run};
    Mover mover = mover_new(&scratch, biased, params->resolution, params->seed);
    if (!run_ok(run)) {
        return 0;
    }
    moves_respond(&mover, biased, awake, community);
    return network_connect(run, biased, community, mover.counts, mover.vacant);
}

// Makes a group of each part that is not worn, and of each node of the others. Those nodes are `opened`; returns
// their share of the volume. A part that has lost members is worn by as much. `sizes` and `wear` are zeroed, by part.
static double group_unworn(const Network *network, const Following *following, const uint32_t *community,
                           uint32_t *sizes, float *wear, uint32_t *group, bool *opened) {
    const EarlierTree *earlier = following->earlier;
    for (uint32_t node = 0; node < network->size; node++) {
        sizes[community[node]]++;
    }
    for (uint32_t node = 0; node < network->size; node++) {
        uint32_t former = following->former[node];
        float own = 1, size = (float)sizes[community[node]];
        if (former != NO_COMMUNITY) {
            float before = (float)earlier->tree->communities[former].size;
            own =
                earlier_wear(earlier, former) + earlier->change[following->vertices[node]] + MAX(1 - size / before, 0);
        }
        wear[community[node]] += own / size;
    }
    uint32_t *number = sizes, groups = 0;
    double worn = 0;
    for (uint32_t node = 0, parts = 0; node < network->size; node++) {
        uint32_t part = community[node];
        bool opens = wear[part] >= WEAR_LIMIT;
        number[part] = opens || part == parts ? groups++ : number[part];
        parts += part == parts;
        group[node] = number[part];
        opened[node] = opens;
        worn += opens ? network->volumes[node] : 0;
    }
    return worn > 0 ? worn / network_volume(network) : 0;
}

// Improves the partition in `leiden` with the help of another. The nodes on which both agree move as one, from either
// start, so each place where they differ is settled on its own merits (the ensemble step of Ovelgönne and
// Geyer-Schulz).
static void recombine(Leiden *leiden, const PartitionParams *params, const uint32_t *const starts[2]) {
    SCOPED(scratch_free) Scratch scratch = {.run = leiden->run};
    uint32_t size = leiden->network->size, *cell = leiden->node_of;
    Network *coarse = &leiden->coarse[0];
    memcpy(cell, starts[0], size * sizeof(uint32_t));
    uint32_t cells = relabel_intersect(cell, starts[1], size, leiden->cluster, leiden->spare);
    if (!network_contract(leiden->run, leiden->network, cell, cells, leiden->mover.tallies, coarse)) {
        return;
    }
    Leiden inner = leiden_nested(&scratch, leiden, network_new(&scratch, cells, coarse->entries, true), ~params->seed);
    double best = -INFINITY;
    for (int i = 0; i < 2 && run_ok(leiden->run); i++) {
        for (uint32_t node = 0; node < size; node++) {
            inner.node_of[cell[node]] = starts[i][node];
        }
        relabel_compact(inner.node_of, cells, size, leiden->spare);
        double quality = leiden_improve(&inner, CAREFUL, 0);
        if (i == 0 || quality > best) {
            best = quality;
            memcpy(leiden->community, inner.node_of, cells * sizeof(uint32_t));
        }
    }
    if (run_ok(leiden->run)) {
        gather_u32(leiden->community, cell, size, leiden->node_of);
    }
}

// Searches `plain` from nothing, and improves `community` by that as far as it gains in `biased`.
static void challenge(Run *run, const Network *plain, const Network *biased, const PartitionParams *params,
                      uint32_t *community) {
    SCOPED(scratch_free) Scratch scratch = {.run = run};
    uint32_t *rival = scratch_alloc(&scratch, plain->size, sizeof(uint32_t));
    if (!rival || !partition_network(run, plain, params, rival, &(uint32_t){0})) {
        return;
    }
    Leiden leiden = leiden_new(&scratch, biased, params->resolution, params->seed);
    if (run_ok(run)) {
        recombine(&leiden, params, (const uint32_t *[]){community, rival});
    }
    if (run_ok(run)) {
        memcpy(community, leiden.node_of, plain->size * sizeof(uint32_t));
    }
}

// A network of the groups, with room for their labels.
static Network coarse_new(Scratch *scratch, const Network *network, uint32_t groups, uint32_t **labels,
                          Tally **tallies) {
    *labels = scratch_alloc(scratch, groups, sizeof(uint32_t));
    *tallies = tallies_new(scratch, network_slots(scratch->run, network), groups);
    return network_new(scratch, groups, MIN(network->entries, (uint64_t)groups * groups), true);
}

// The same, with each group of nodes moving as one.
static void challenge_groups(Run *run, const Network *biased, const PartitionParams *params, const uint32_t *group,
                             uint32_t *community) {
    SCOPED(scratch_free) Scratch scratch = {.run = run};
    uint32_t groups = 0, *labels = NULL;
    Tally *tallies = NULL;
    for (uint32_t node = 0; node < biased->size; node++) {
        groups = MAX(groups, group[node] + 1);
    }
    Network coarse = coarse_new(&scratch, biased, groups, &labels, &tallies);
    if (!run_ok(run) || !network_contract(run, biased, group, groups, tallies, &coarse)) {
        return;
    }
    for (uint32_t node = 0; node < biased->size; node++) {
        labels[group[node]] = community[node];
    }
    challenge(run, &coarse, &coarse, params, labels);
    gather_u32(labels, group, biased->size, community);
}

bool follow_partition(Run *run, const Network *network, const PartitionParams *params, Following *following,
                      uint32_t *community, uint32_t *count) {
    SCOPED(scratch_free) Scratch scratch = {.run = run};
    Network biased = follow_bias(&scratch, network, following->former);
    uint32_t *group = scratch_alloc(&scratch, network->size, sizeof(uint32_t));
    uint32_t *sizes = scratch_zeroed(&scratch, network->size, sizeof(uint32_t));
    float *wear = scratch_zeroed(&scratch, network->size, sizeof(float));
    bool *awake = scratch_alloc(&scratch, network->size, sizeof(bool));
    start_as_before(run, following, network->size, community, awake);
    *count = settle(run, &biased, params, awake, community);
    if (!run_ok(run)) {
        return false;
    }
    double worn = group_unworn(network, following, community, sizes, wear, group, awake);
    following->searches |= worn > MOST_WORN;
    if (following->tested && !following->searches && worn == 0) {
        return true;
    }
    bias(run, network, following->former, GROUP_INERTIA, &biased);
    if (following->searches) {
        memset(awake, true, network->size);
        challenge(run, network, &biased, params, community);
    } else {
        challenge_groups(run, &biased, params, group, community);
    }
    bias(run, network, following->former, NODE_INERTIA, &biased);
    *count = settle(run, &biased, params, awake, community);
    return run_ok(run);
}

void follow_rehearse(Run *run, const Network *network) {
    SCOPED(scratch_free) Scratch scratch = {.run = run};
    follow_bias(&scratch, network, NULL);
    scratch_alloc(&scratch, network->size, 2 * sizeof(uint32_t) + sizeof(float) + sizeof(bool));
    Network coarse = coarse_new(&scratch, network, network->size, &(uint32_t *){NULL}, &(Tally *){NULL});
    scratch_alloc(&scratch, network->size, sizeof(uint32_t)); // the rival
    partition_rehearse(run, &coarse);
    Leiden leiden = leiden_new(&scratch, &coarse, 1, 0);
    leiden_nested(&scratch, &leiden, network_new(&scratch, coarse.size, coarse.entries, true), 0);
    network_contract(run, &coarse, NULL, coarse.size, NULL, NULL);
}
