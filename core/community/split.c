#include "core/community/split.h"

#include "core/base/parallel.h"
#include "core/base/random.h"
#include "core/base/relabel.h"
#include "core/base/sort.h"
#include "core/base/util.h"
#include "core/community/partition.h"

#include <xxhash.h>

// What bundling may cost the first level in modularity, if there is room for enough bundles.
static const double BUNDLING_LOSS = 5e-4;

enum { MIN_BUNDLE_ROOM = 16 };

typedef struct {
    uint32_t size, child;
    float share; // of the volume
    bool tied;   // has edges to other parts
} Part;

// A community's members fall into parts, and each child is a part or a bundle of them.
typedef struct {
    const Splitter *splitter;
    const Community *community;
    Scratch scratch;
    uint32_t *members;
    uint32_t *part_of; // by member
    uint32_t part_count;
    Part *parts;
} Split;

static Text given_value(const Split *split, uint32_t member) {
    return attribute_at(&split->splitter->params->given[split->community->level], split->members[member]);
}

static bool same_value(const void *split, uint32_t a, uint32_t b) {
    return text_equal(given_value(split, a), given_value(split, b));
}

static bool part_by_column(Split *split) {
    FirstTable seen = {.size = 2 * (size_t)split->community->size};
    seen.slots = memory_zeroed(split->scratch.run, seen.size, sizeof *seen.slots);
    for (uint32_t i = 0; i < split->community->size && run_ok(split->scratch.run); i++) {
        Text value = given_value(split, i);
        uint64_t hash = XXH3_64bits_withSeed(value.data, value.size, split->splitter->params->seed);
        uint32_t first = first_table_add(seen, hash, i, same_value, split);
        split->part_of[i] = first < i ? split->part_of[first] : split->part_count++;
    }
    memory_free(seen.slots);
    return run_ok(split->scratch.run);
}

// The members of a bundle are still sorted by component.
static void part_by_component(Split *split) {
    const uint32_t *component = split->splitter->component;
    for (uint32_t i = 0; i < split->community->size; i++) {
        split->part_count += i == 0 || component[split->members[i]] != component[split->members[i - 1]];
        split->part_of[i] = split->part_count - 1;
    }
}

static bool measure_parts(Split *split) {
    split->parts = scratch_zeroed(&split->scratch, split->part_count, sizeof(Part));
    for (uint32_t i = 0; split->parts && i < split->community->size; i++) {
        split->parts[split->part_of[i]].size++;
    }
    return split->parts != NULL;
}

static void measure_ties(Split *split, const Network *network) {
    double total = 0;
    for (uint32_t node = 0; node < network->size; node++) {
        total += network->volumes[node];
    }
    for (uint32_t node = 0; node < network->size; node++) {
        Part *part = &split->parts[split->part_of[node]];
        part->share += total > 0 ? (float)(network->volumes[node] / total) : 0;
        for (uint64_t e = network->begin[node]; e < network->end[node] && !part->tied; e++) {
            part->tied = split->part_of[network->neighbors[e]] != split->part_of[node];
        }
    }
}

static bool part_by_leiden(Split *split) {
    const Splitter *splitter = split->splitter;
    const Community *community = split->community;
    Scratch scratch = {.run = splitter->run};
    PartitionParams params = {
        .resolution = splitter->params->resolution,
        .thorough = community->level == 0,
        .seed = random_hash(splitter->params->seed + community->level, split->members[0]),
    };
    Network network;
    bool ok = network_extract(&scratch, splitter->adjacency, splitter->order, splitter->position, community->begin,
                              community->size, &network) &&
              partition_network(splitter->run, &network, &params, split->part_of, &split->part_count) &&
              measure_parts(split);
    if (ok && split->part_count > SPLIT_MAX_CHILDREN) {
        measure_ties(split, &network);
    }
    scratch_free(&scratch);
    return ok;
}

// The parts' numbers, largest first. A double holds each exactly.
static double *rank_parts(Split *split) {
    uint32_t *keys = scratch_alloc(&split->scratch, split->part_count, sizeof(uint32_t));
    double *ranked = scratch_alloc(&split->scratch, split->part_count, sizeof(double));
    if (!keys || !ranked) {
        return NULL;
    }
    for (uint32_t p = 0; p < split->part_count; p++) {
        keys[p] = split->community->size - split->parts[p].size;
        ranked[p] = p;
    }
    sort_weighted(keys, ranked, split->part_count);
    return ranked;
}

// Makes a child of each part that is tied or large, and deals the others out to bundles. Returns the children.
static uint32_t assign_children(Split *split, const double *ranked, bool may_bundle) {
    uint32_t children = 0;
    uint32_t loose = 0;
    double share = 0;
    bool crowded = may_bundle && split->part_count > SPLIT_MAX_CHILDREN;
    for (uint32_t i = 0; i < split->part_count; i++) {
        Part *part = &split->parts[(uint32_t)ranked[i]];
        bool large = part->size > split->community->size / SPLIT_MAX_CHILDREN || part->share > 1.0 / MIN_BUNDLE_ROOM;
        if (!crowded || part->tied || (large && children < SPLIT_MAX_CHILDREN - MIN_BUNDLE_ROOM)) {
            part->child = children++;
        } else {
            part->child = NO_COMMUNITY;
            share += part->share;
            loose++;
        }
    }
    uint32_t room = children < SPLIT_MAX_CHILDREN ? SPLIT_MAX_CHILDREN - children : MIN_BUNDLE_ROOM;
    uint32_t bundles = (loose + SPLIT_MAX_CHILDREN - 1) / SPLIT_MAX_CHILDREN;
    if (split->community->level == 0) {
        bundles = MAX(bundles, (uint32_t)ceil(share * share / BUNDLING_LOSS));
    }
    bundles = MIN(bundles, MIN(room, loose));
    for (uint32_t i = 0, dealt = 0; bundles > 0 && i < split->part_count; i++) {
        Part *part = &split->parts[(uint32_t)ranked[i]];
        if (part->child == NO_COMMUNITY) {
            part->child = children + dealt++ % bundles;
        }
    }
    return children + bundles;
}

// Sorts the members by child and then by part, keeping their order otherwise, and describes the children.
static bool arrange_members(Split *split, uint32_t children) {
    const Splitter *splitter = split->splitter;
    uint32_t size = split->community->size;
    uint32_t *sizes = splitter->child_sizes + split->community->begin;
    uint8_t *methods = splitter->child_methods + split->community->begin;
    uint32_t *next = scratch_alloc(&split->scratch, children, sizeof(uint32_t));
    uint32_t *sorted = scratch_alloc(&split->scratch, size, sizeof(uint32_t));
    if (!next || !sorted) {
        return false;
    }
    memset(sizes, 0, children * sizeof(uint32_t));
    for (uint32_t p = 0; p < split->part_count; p++) {
        uint32_t child = split->parts[p].child;
        methods[child] = sizes[child] > 0 ? SPLIT_BUNDLE : SPLIT_BY_LEIDEN;
        sizes[child] += split->parts[p].size;
    }
    for (uint32_t child = 0, at = 0; child < children; at += sizes[child++]) {
        next[child] = at;
    }
    for (uint32_t p = 0; p < split->part_count; p++) { // from here on, a part's `size` is its next free place
        Part *part = &split->parts[p];
        next[part->child] += part->size;
        part->size = next[part->child] - part->size;
    }
    for (uint32_t i = 0; i < size; i++) {
        Part *part = &split->parts[split->part_of[i]];
        sorted[part->size++] = split->members[i];
        if (methods[part->child] == SPLIT_BUNDLE) {
            splitter->component[split->members[i]] = split->part_of[i];
        }
    }
    memcpy(split->members, sorted, size * sizeof(uint32_t));
    return true;
}

static bool find_parts(Split *split, SplitMethod method) {
    split->part_of = scratch_alloc(&split->scratch, split->community->size, sizeof(uint32_t));
    if (!split->part_of) {
        return false;
    }
    if (method == SPLIT_BY_LEIDEN) {
        return part_by_leiden(split);
    }
    if (method == SPLIT_BUNDLE) {
        part_by_component(split);
        return measure_parts(split);
    }
    return part_by_column(split) && measure_parts(split);
}

uint32_t split_community(const Splitter *splitter, const Community *community, SplitMethod method) {
    Split split = {splitter, community, {.run = splitter->run}, .members = splitter->order + community->begin};
    uint32_t children = 0;
    if (method == SPLIT_NEVER || !find_parts(&split, method)) {
        goto cleanup;
    }
    bool indivisible = split.part_count == 1 || (split.part_count == community->size && community->level > 0);
    if (method == SPLIT_BY_LEIDEN && indivisible) {
        goto cleanup;
    }
    const double *ranked = rank_parts(&split);
    if (ranked) {
        children = assign_children(&split, ranked, method != SPLIT_BY_COLUMN);
        children = arrange_members(&split, children) ? children : 0;
    }
cleanup:
    scratch_free(&split.scratch);
    return children;
}

static void rehearse_one(Run *run, CsrShape inside, bool by_leiden) {
    Split split = {&(Splitter){0}, &(Community){.size = inside.rows}, {.run = run}, .part_count = inside.rows};
    find_parts(&split, SPLIT_NEVER);
    if (by_leiden) {
        Scratch scratch = {.run = run};
        Network network = network_new(&scratch, inside.rows, inside.entries, inside.weighted);
        partition_rehearse(run, &network);
        scratch_free(&scratch);
    }
    measure_parts(&split);
    rank_parts(&split);
    arrange_members(&split, split.part_count);
    scratch_free(&split.scratch);
}

// A split's memory is linear in its size, so a level takes that of the whole graph, and of an empty one for each
// thread.
void split_rehearse(Run *run, CsrShape adjacency, bool by_leiden) {
    Run empty = rehearsal_of(run);
    rehearse_one(&empty, (CsrShape){0}, by_leiden);
    Scratch scratch = {.run = run};
    scratch_alloc(&scratch, parallel_slots(run), empty.peak);
    rehearse_one(run, adjacency, by_leiden);
    scratch_free(&scratch);
}
