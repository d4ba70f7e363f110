#include "core/community/split_parts.h"

#include "core/base/parallel.h"
#include "core/base/random.h"
#include "core/base/relabel.h"
#include "core/base/sort.h"
#include "core/base/util.h"
#include "core/community/regroup.h"

#include <xxhash.h>

// A graph has no structure if a component without any has this share of its volume.
static const double NEARLY_ALL = 0.9;

enum { TOO_FEW_TO_TEST = 32 }; // vertices in a graph; chance divides so few about as well as anything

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

// NULL unless the tree follows an earlier one, in which this community has a precedent.
static const Community *precedent_of(const Split *split) {
    const EarlierTree *earlier = split->splitter->params->earlier;
    uint32_t precedent = split->outcome.precedent.community;
    return earlier && precedent != NO_COMMUNITY ? &earlier->tree->communities[precedent] : NULL;
}

// Whether the earlier tree's answer for this community, be it a split or none, still counts as one.
static bool is_steady(const Split *split, SplitMethod method) {
    const HierarchyParams *params = split->splitter->params;
    const Community *before = precedent_of(split);
    Precedent precedent = split->outcome.precedent;
    if (!before || !params->earlier->same_rules || precedent.wear >= WEAR_LIMIT) {
        return false;
    }
    if (method != SPLIT_BY_LEIDEN) {
        return true;
    }
    bool tested = before->size > (before->level == 0 ? TOO_FEW_TO_TEST : params->leaf_size);
    return earlier_is(params->earlier, precedent.community, split->kind) && before->level >= params->given_count &&
           (tested || precedent.unchanged);
}

// Whether a split that was carried over is in doubt. One that leaves nearly all in one part passes for cutting little,
// so only a search can vouch for it.
static bool needs_search(const Split *split, const Division *division) {
    SplitScore before = split->splitter->params->earlier->tree->scores[split->outcome.precedent.community];
    bool needs = before.modularity > before.chance && division->modularity <= before.chance;
    for (const DivisionPart *part = division->parts; part < division->parts + division->count; part++) {
        needs |= part->tied && (!division->stands || part->share > NEARLY_ALL);
    }
    return needs;
}

// What only a search could tell stays as the last one found it.
static void keep_findings(Split *split, const uint32_t *former) {
    const EarlierTree *earlier = split->splitter->params->earlier;
    for (uint32_t i = 0; i < split->community->size; i++) {
        Part *part = &split->parts[split->part_of[i]];
        part->arbitrary |= former[i] != NO_COMMUNITY && earlier_is(earlier, former[i], COMMUNITY_ARBITRARY);
    }
    split->outcome.score.chance = earlier->tree->scores[split->outcome.precedent.community].chance;
    split->outcome.structureless = earlier->tree->structureless;
}

// NULL if there is no earlier split to follow, or on failure.
static uint32_t *find_former_parts(Split *split, bool *any_arbitrary) {
    const EarlierTree *earlier = split->splitter->params->earlier;
    const Community *before = precedent_of(split);
    uint32_t size = split->community->size;
    uint32_t *former = before && before->child_count > 0 ? scratch_alloc(&split->scratch, size, sizeof *former) : NULL;
    for (uint32_t i = 0; former && i < size; i++) {
        former[i] = earlier_child(earlier, split->outcome.precedent.community, split->members[i], true);
        *any_arbitrary |= former[i] != NO_COMMUNITY && earlier_is(earlier, former[i], COMMUNITY_ARBITRARY);
    }
    return former;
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
    bool failed_before = false;
    const uint32_t *former = find_former_parts(split, &failed_before);
    Following following = {params->earlier, split->members, former, .searches = !split->outcome.steady};
    Following *follows = former ? &following : NULL;
    if (!division_find(&split->scratch, &subgraph, &search, status, follows, &division)) {
        return false;
    }
    if (!following.searches && !failed_before && needs_search(split, &division)) {
        following.searches = true;
        division_find(&split->scratch, &subgraph, &search, status, follows, &division);
    }
    split->outcome.steady = !following.searches;
    uint32_t *home =
        params->all_splits ? division.part_of : scratch_alloc(&split->scratch, community->size, sizeof *home);
    bool ok = run_ok(split->scratch.run) &&
              (params->all_splits ||
               regroup_members(split->scratch.run, &subgraph, &division, params->resolution, former, home)) &&
              adopt_parts(split, &division, home);
    if (ok && former && split->outcome.steady) {
        keep_findings(split, former);
    }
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
    if (method == SPLIT_BY_LEIDEN) {
        return part_by_leiden(split);
    }
    if (method == SPLIT_BUNDLE) {
        part_by_component(split);
        return measure_parts(split);
    }
    return part_by_column(split) && measure_parts(split);
}

static void note_holders(Split *split) {
    for (uint32_t i = 0;
         precedent_of(split) && split->part_count > SPLIT_MAX_CHILDREN / 2 && i < split->community->size; i++) {
        uint32_t child = earlier_child(split->splitter->params->earlier, split->outcome.precedent.community,
                                       split->members[i], false);
        Part *part = &split->parts[split->part_of[i]];
        part->held_by = child == NO_COMMUNITY ? part->held_by : child;
    }
}

static void divide(Split *split, SplitMethod method) {
    if (!find_parts(split, method)) {
        return;
    }
    bool indivisible = split->part_count == 1 || split->part_count == split->community->size;
    if (method == SPLIT_BY_LEIDEN && indivisible && split->community->level > 0) {
        return;
    }
    note_holders(split);
    const double *ranked = rank_parts(split);
    bool given = method == SPLIT_BY_COLUMN;
    uint32_t children = ranked ? bundling_assign(split, ranked, !given) : 0;
    if (children > 0 && score_children(split, children) &&
        arrange_members(split, children, given ? COMMUNITY_GIVEN : COMMUNITY_FOUND)) {
        split->outcome.children = children;
    }
}

// Gives an unchanged community its precedent's children. Those are unchanged too, so a bundle needs no components.
static void repeat_split(Split *split) {
    const Splitter *splitter = split->splitter;
    const EarlierTree *earlier = splitter->params->earlier;
    uint32_t precedent = split->outcome.precedent.community, first = precedent_of(split)->first_child;
    split->part_count = precedent_of(split)->child_count;
    for (uint32_t i = 0; i < split->community->size; i++) {
        split->part_of[i] = earlier_child(earlier, precedent, split->members[i], false) - first;
    }
    bool ok = measure_parts(split);
    for (uint32_t p = 0; ok && p < split->part_count; p++) {
        split->parts[p].child = p;
    }
    if (!ok || !arrange_members(split, split->part_count, COMMUNITY_FOUND)) {
        return;
    }
    for (uint32_t p = 0, at = split->community->begin; p < split->part_count; p++, at++) {
        splitter->child_kinds[at] = earlier->tree->kinds[first + p];
        splitter->child_methods[at] = splitter->child_kinds[at] == COMMUNITY_BUNDLE ? SPLIT_BUNDLE : SPLIT_BY_LEIDEN;
    }
    split->outcome.children = split->part_count;
    split->outcome.score = earlier->tree->scores[precedent];
    split->outcome.structureless = earlier->tree->structureless;
}

static void repeat_fragments(const Split *split) {
    const EarlierTree *earlier = split->splitter->params->earlier;
    for (const uint32_t *vertex = split->members; vertex < split->members + split->community->size; vertex++) {
        bool held = earlier_holds(earlier, split->outcome.precedent.community, *vertex);
        split->splitter->fragment[*vertex] = held ? earlier->fragment[earlier->position[*vertex]] : 0;
    }
}

// Returns whether that settles the community.
static bool follow_precedent(Split *split, SplitMethod method, uint32_t above) {
    const EarlierTree *earlier = split->splitter->params->earlier;
    Precedent precedent =
        earlier_precedent(earlier, (Members){split->members, split->community->size}, above, split->part_of);
    split->outcome.precedent = precedent;
    split->outcome.steady = is_steady(split, method);
    if (!split->outcome.steady || method == SPLIT_BY_COLUMN) {
        return false;
    }
    const Community *before = precedent_of(split);
    if (before->child_count == 0 && method != SPLIT_BUNDLE) {
        repeat_fragments(split);
        return true;
    }
    bool repeats = precedent.unchanged && method != SPLIT_NEVER && before->level == split->community->level &&
                   earlier_is(earlier, precedent.community, split->kind);
    if (repeats) {
        repeat_split(split);
    }
    return repeats;
}

SplitOutcome split_community(const Splitter *splitter, const Community *community, CommunityKind kind,
                             SplitMethod method, uint32_t above) {
    Split split = {splitter,
                   community,
                   kind,
                   {.run = splitter->run},
                   .members = splitter->order + community->begin,
                   .outcome.score = {NAN, NAN}};
    bool follows = splitter->params->earlier != NULL;
    if (follows || method != SPLIT_NEVER) {
        split.part_of = scratch_alloc(&split.scratch, community->size, sizeof(uint32_t));
    }
    if (split.part_of && !(follows && follow_precedent(&split, method, above)) && method != SPLIT_NEVER) {
        divide(&split, method);
    }
    scratch_free(&split.scratch);
    return split.outcome;
}

static void rehearse_one(Run *run, CsrShape inside, bool by_leiden, bool follows) {
    Split split = {&(Splitter){.params = &(HierarchyParams){0}}, &(Community){.size = inside.rows},
                   .scratch = {.run = run}, .part_count = inside.rows};
    scratch_alloc(&split.scratch, inside.rows, sizeof(uint32_t));
    scratch_alloc(&split.scratch, inside.rows, follows * sizeof(uint32_t)); // the former parts
    if (by_leiden) {
        for (int attempt = 0; attempt <= follows; attempt++) {
            division_rehearse(&split.scratch, inside, follows);
        }
        scratch_alloc(&split.scratch, inside.rows, 2 * sizeof(uint32_t)); // homes, and the parts' new numbers
        regroup_rehearse(run, inside, follows);
    }
    measure_parts(&split);
    rank_parts(&split);
    score_children(&split, split.part_count + 1);
    arrange_members(&split, split.part_count, COMMUNITY_FOUND);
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
