#include "core/community/split.h"

#include "core/base/parallel.h"
#include "core/base/random.h"
#include "core/base/relabel.h"
#include "core/base/sort.h"
#include "core/base/util.h"
#include "core/community/regroup.h"

#include <xxhash.h>

// What bundling may cost the first level in modularity, if there is room for enough bundles.
static const double BUNDLING_LOSS = 5e-4;

// A graph has no structure if a component without any has this share of its volume.
static const double NEARLY_ALL = 0.9;

enum {
    TOO_FEW_TO_TEST = 32, // vertices in a graph; chance divides so few about as well as anything
    MIN_BUNDLE_ROOM = 16,
};

typedef struct {
    uint32_t size, child;
    float share;  // of the volume
    bool tied;    // has edges to other parts
    bool settled; // has no structure, so needs no search
    bool arbitrary;
} Part;

// A community's members fall into parts, and each child is a part or a bundle of them.
typedef struct {
    const Splitter *splitter;
    const Community *community;
    CommunityKind kind;
    Scratch scratch;
    uint32_t *members;
    uint32_t *part_of; // by member
    uint32_t part_count;
    Part *parts;
    SplitOutcome outcome;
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

static Subgraph subgraph_of(const Split *split) {
    const Splitter *splitter = split->splitter;
    return (Subgraph){splitter->adjacency, splitter->order, splitter->position, split->community->begin,
                      split->community->size};
}

static bool lacks_structure(const Division *division) {
    double alone = 0, joined = 0;
    for (const DivisionPart *part = division->parts; part < division->parts + division->count; part++) {
        alone = part->tied ? alone : MAX(alone, part->share);
        joined += part->settled ? part->share : 0;
    }
    return MAX(alone, joined) > NEARLY_ALL && !division->stands;
}

// Takes over the division's parts, as far as any member has its `home` there.
static bool adopt_parts(Split *split, const Division *division, const uint32_t *home) {
    bool regrouped = !split->splitter->params->all_splits;
    uint32_t *number = scratch_alloc(&split->scratch, division->count, sizeof(uint32_t));
    if (!number) {
        return false;
    }
    for (uint32_t p = 0; p < division->count; p++) {
        bool gone = regrouped && (division->parts[p].splinter || division_head(division, p) != p);
        number[p] = gone ? NO_COMMUNITY : split->part_count++;
    }
    for (uint32_t i = 0; i < split->community->size; i++) {
        if (regrouped && division->parts[home[i]].settled) {
            split->splitter->fragment[split->members[i]] = split->part_of[i];
        }
        split->part_of[i] = number[home[i]];
    }
    if (!measure_parts(split)) {
        return false;
    }
    for (uint32_t p = 0; p < division->count; p++) {
        DivisionPart found = division->parts[p];
        uint32_t heir = number[regrouped ? division_head(division, p) : p];
        if (heir != NO_COMMUNITY) {
            Part *part = &split->parts[heir];
            part->share += (float)found.share;
            part->tied = found.tied;
            part->settled = (regrouped && found.settled) || division->count == 1;
            part->arbitrary = !regrouped && (found.whole != PART_STANDS || found.splinter);
        }
    }
    split->outcome.score = (SplitScore){division->modularity, division->chance};
    split->outcome.structureless = lacks_structure(division);
    return true;
}

static bool part_by_leiden(Split *split) {
    const HierarchyParams *params = split->splitter->params;
    const Community *community = split->community;
    PartitionParams search = {
        .resolution = params->resolution,
        .thorough = community->level == 0,
        .seed = random_hash(params->seed + community->level, split->members[0]),
    };
    bool exempt = community->level == 0 && community->size <= TOO_FEW_TO_TEST;
    PartsStatus status = split->kind == COMMUNITY_ARBITRARY ? PARTS_ARBITRARY : exempt ? PARTS_EXEMPT : PARTS_UNTESTED;
    Subgraph subgraph = subgraph_of(split);
    Division division = {.part_of = split->part_of};
    if (!division_find(&split->scratch, &subgraph, &search, status, &division)) {
        return false;
    }
    if (params->all_splits) {
        return adopt_parts(split, &division, division.part_of);
    }
    uint32_t *home = scratch_alloc(&split->scratch, community->size, sizeof(uint32_t));
    return home && regroup_members(split->scratch.run, &subgraph, &division, params->resolution, home) &&
           adopt_parts(split, &division, home);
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

// The score is that of the children, which are not always the parts that were tested.
static bool score_children(Split *split, uint32_t children) {
    SplitScore *score = &split->outcome.score;
    if (children == 1 && split->splitter->params->resolution == 1) { // exactly, and without a pass over the edges
        score->modularity = 0;
        return true;
    }
    if (children == split->part_count && !isnan(score->modularity)) {
        return true;
    }
    Scratch scratch = {.run = split->scratch.run};
    uint32_t *child_of = scratch_alloc(&scratch, split->community->size, sizeof(uint32_t));
    for (uint32_t i = 0; child_of && i < split->community->size; i++) {
        child_of[i] = split->parts[split->part_of[i]].child;
    }
    Subgraph subgraph = subgraph_of(split);
    score->modularity =
        subgraph_modularity(split->scratch.run, &subgraph, child_of, children, split->splitter->params->resolution);
    scratch_free(&scratch);
    return run_ok(split->scratch.run);
}

// Sorts the members by child and then by part, keeping their order otherwise, and describes the children.
static bool arrange_members(Split *split, uint32_t children, CommunityKind usual) {
    const Splitter *splitter = split->splitter;
    uint32_t size = split->community->size;
    uint32_t *sizes = splitter->child_sizes + split->community->begin;
    uint8_t *methods = splitter->child_methods + split->community->begin;
    uint8_t *kinds = splitter->child_kinds + split->community->begin;
    uint32_t *next = scratch_alloc(&split->scratch, children, sizeof(uint32_t));
    uint32_t *sorted = scratch_alloc(&split->scratch, size, sizeof(uint32_t));
    if (!next || !sorted) {
        return false;
    }
    memset(sizes, 0, children * sizeof(uint32_t));
    for (uint32_t p = 0; p < split->part_count; p++) {
        uint32_t child = split->parts[p].child;
        bool bundle = sizes[child] > 0;
        methods[child] = bundle ? SPLIT_BUNDLE : split->parts[p].settled ? SPLIT_NEVER : SPLIT_BY_LEIDEN;
        kinds[child] = bundle ? COMMUNITY_BUNDLE : split->parts[p].arbitrary ? COMMUNITY_ARBITRARY : usual;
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

SplitOutcome split_community(const Splitter *splitter, const Community *community, CommunityKind kind,
                             SplitMethod method) {
    Split split = {splitter,
                   community,
                   kind,
                   {.run = splitter->run},
                   .members = splitter->order + community->begin,
                   .outcome.score = {NAN, NAN}};
    if (method == SPLIT_NEVER || !find_parts(&split, method)) {
        goto cleanup;
    }
    bool indivisible = split.part_count == 1 || split.part_count == community->size;
    if (method == SPLIT_BY_LEIDEN && indivisible && community->level > 0) {
        goto cleanup;
    }
    const double *ranked = rank_parts(&split);
    bool given = method == SPLIT_BY_COLUMN;
    uint32_t children = ranked ? assign_children(&split, ranked, !given) : 0;
    if (ranked && score_children(&split, children) &&
        arrange_members(&split, children, given ? COMMUNITY_GIVEN : COMMUNITY_FOUND)) {
        split.outcome.children = children;
    }
cleanup:
    scratch_free(&split.scratch);
    return split.outcome;
}

static void rehearse_one(Run *run, CsrShape inside, bool by_leiden) {
    Split split = {&(Splitter){.params = &(HierarchyParams){0}}, &(Community){.size = inside.rows},
                   .scratch = {.run = run}, .part_count = inside.rows};
    find_parts(&split, SPLIT_NEVER);
    if (by_leiden) {
        division_rehearse(&split.scratch, inside);
        scratch_alloc(&split.scratch, inside.rows, 2 * sizeof(uint32_t)); // homes, and the parts' new numbers
        regroup_rehearse(run, inside);
    }
    measure_parts(&split);
    rank_parts(&split);
    score_children(&split, split.part_count + 1);
    arrange_members(&split, split.part_count, COMMUNITY_FOUND);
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
