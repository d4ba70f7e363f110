#include "core/community/split_parts.h"

#include "core/base/parallel.h"
#include "core/base/random.h"
#include "core/base/relabel.h"
#include "core/base/sort.h"
#include "core/base/util.h"
#include "core/community/regroup.h"

#include <xxhash.h>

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

bool split_measure_parts(Split *split) {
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
    if (!split_measure_parts(split)) {
        return false;
    }
    for (uint32_t p = 0; p < division->count; p++) {
        DivisionPart found = division->parts[p];
        uint32_t heir = number[regrouped ? division_head(division, p) : p];
        if (heir != NO_COMMUNITY) {
            Part *part = &split->parts[heir];
            part->share += found.share;
            part->tied = found.tied;
            part->settled = (regrouped && found.settled) || division->count == 1;
            part->arbitrary = !regrouped && (found.whole != PART_STANDS || found.splinter);
        }
    }
    split->outcome.score.chance = division->chance;
    split->outcome.cut = division->cut;
    split->volume = isnan(division->cut) ? 0 : division->volume;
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
    if (!split_follow_division(split, &subgraph, &search, status, &division)) {
        return false;
    }
    uint32_t *home =
        params->all_splits ? division.part_of : scratch_alloc(&split->scratch, community->size, sizeof *home);
    return home &&
           (params->all_splits ||
            regroup_members(split->scratch.run, &subgraph, &division, params->resolution, split->former, home)) &&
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

// Bundles cut no edges, so this needs no pass over them.
static void score_by_parts(Split *split, Scratch *scratch, uint32_t children) {
    double *shares = scratch_zeroed(scratch, children, sizeof(double)), squares = 0;
    for (uint32_t p = 0; shares && p < split->part_count; p++) {
        shares[split->parts[p].child] += split->parts[p].share;
    }
    for (uint32_t child = 0; shares && child < children; child++) {
        squares += shares[child] * shares[child];
    }
    split->outcome.score.modularity =
        1 - split->outcome.cut / split->volume - split->splitter->params->resolution * squares;
}

static void score_by_members(Split *split, Scratch *scratch, uint32_t children) {
    uint32_t *child_of = scratch_alloc(scratch, split->community->size, sizeof(uint32_t));
    for (uint32_t i = 0; child_of && i < split->community->size; i++) {
        child_of[i] = split->parts[split->part_of[i]].child;
    }
    Subgraph subgraph = subgraph_of(split);
    SubgraphScore score =
        subgraph_score(scratch->run, &subgraph, child_of, children, split->splitter->params->resolution);
    split->outcome.score.modularity = score.modularity;
    split->outcome.cut = score.cut;
}

bool split_score(Split *split, uint32_t children) {
    SCRATCH_WITH_ROOM(scratch, split->scratch.run, 2048);
    if (children == 1 && split->splitter->params->resolution == 1) { // exactly
        split->outcome.score.modularity = split->outcome.cut = 0;
    } else if (split->volume > 0) {
        score_by_parts(split, &scratch, children);
    } else {
        score_by_members(split, &scratch, children);
    }
    scratch_free(&scratch);
    return run_ok(split->scratch.run);
}

bool split_arrange(Split *split, uint32_t children, CommunityKind usual) {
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
    if (method == SPLIT_BY_LEIDEN) {
        return part_by_leiden(split);
    }
    if (method == SPLIT_BUNDLE) {
        part_by_component(split);
        return split_measure_parts(split);
    }
    return part_by_column(split) && split_measure_parts(split);
}

static void divide(Split *split, SplitMethod method) {
    if (!find_parts(split, method)) {
        return;
    }
    bool indivisible = split->part_count == 1 || split->part_count == split->community->size;
    if (method == SPLIT_BY_LEIDEN && indivisible && split->community->level > 0) {
        return;
    }
    split_follow_parts(split);
    const double *ranked = rank_parts(split);
    bool given = method == SPLIT_BY_COLUMN;
    uint32_t children = ranked ? bundling_assign(split, ranked, !given) : 0;
    if (children > 0 && split_score(split, children) &&
        split_arrange(split, children, given ? COMMUNITY_GIVEN : COMMUNITY_FOUND)) {
        split->outcome.children = children;
    }
}

SplitOutcome split_community(const Splitter *splitter, const Community *community, CommunityKind kind,
                             SplitMethod method, uint32_t above) {
    SCRATCH_WITH_ROOM(scratch, splitter->run, 8192);
    Split split = {
        splitter, community, kind, scratch, .members = splitter->order + community->begin, .outcome.score = {NAN, NAN}};
    bool follows = splitter->params->earlier != NULL;
    if (follows || method != SPLIT_NEVER) {
        split.part_of = scratch_alloc(&split.scratch, community->size, sizeof(uint32_t));
    }
    if (split.part_of && !(follows && split_follow_precedent(&split, method, above)) && method != SPLIT_NEVER) {
        divide(&split, method);
    }
    scratch_free(&split.scratch);
    return split.outcome;
}

static void rehearse_one(Run *run, CsrShape inside, bool by_leiden, bool follows) {
    Split split = {&(Splitter){.order = &(uint32_t){0}, .params = &(HierarchyParams){0}},
                   &(Community){.size = inside.rows}, .scratch = {.run = run}, .part_count = inside.rows};
    scratch_alloc(&split.scratch, inside.rows, sizeof(uint32_t));
    scratch_alloc(&split.scratch, inside.rows, follows * sizeof(uint32_t)); // the former parts
    if (by_leiden) {
        for (int attempt = 0; attempt <= follows; attempt++) {
            division_rehearse(&split.scratch, inside, follows);
        }
        scratch_alloc(&split.scratch, inside.rows, 2 * sizeof(uint32_t)); // homes, and the parts' new numbers
        regroup_rehearse(run, inside, follows);
    }
    split_measure_parts(&split);
    rank_parts(&split);
    split_score(&split, split.part_count + 1);
    split_arrange(&split, split.part_count, COMMUNITY_FOUND);
    scratch_free(&split.scratch);
}

// A split's memory is linear in its size, so a level takes that of the whole graph, and of an empty one for each
// thread.
void split_rehearse(Run *run, CsrShape adjacency, bool by_leiden, bool follows) {
    Run empty = rehearsal_of(run);
    rehearse_one(&empty, (CsrShape){0}, by_leiden, follows);
    Scratch scratch = {.run = run};
    scratch_alloc(&scratch, parallel_slots(run), empty.peak);
    rehearse_one(run, adjacency, by_leiden, follows);
    scratch_free(&scratch);
}
