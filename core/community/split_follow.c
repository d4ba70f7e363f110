// How much of an earlier split a community keeps. One that is unchanged repeats it. One that is steady moves the
// members whose edges changed, and keeps its verdict. Any other is searched and judged as a fresh one is, but leans to
// the earlier parts.
#include "core/community/split_parts.h"

#include <math.h>

// NULL unless the tree follows an earlier one, in which this community has a precedent.
static const Community *precedent_of(const Split *split) {
    const EarlierTree *earlier = split->splitter->params->earlier;
    uint32_t precedent = split->outcome.precedent.community;
    return earlier && precedent != NO_COMMUNITY ? &earlier->tree->communities[precedent] : NULL;
}

// With more of it changed, a community's split has to beat chance as a new one.
static const float MOSTLY_NEW = 0.5F;

// Whether the precedent's split, or its lack of one, came of a test against chance.
static bool was_tested(const Split *split) {
    const Community *before = precedent_of(split);
    return before->size > (before->level == 0 ? TOO_FEW_TO_TEST : split->splitter->params->leaf_size);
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
    return earlier_is(params->earlier, precedent.community, split->kind) && before->level >= params->given_count &&
           (was_tested(split) || precedent.unchanged);
}

// Whether a split that was carried over is in doubt. A few heavy edges can shift its modularity without wearing it. One
// that leaves nearly all in one part passes for cutting little, so only a search can vouch for it.
static bool needs_search(const Split *split, const Division *division) {
    SplitScore before = split->splitter->params->earlier->tree->scores[split->outcome.precedent.community];
    bool needs = fabs(division->fit - before.modularity) > WEAR_LIMIT ||
                 (before.modularity > before.chance && division->fit <= before.chance);
    for (const DivisionPart *part = division->parts; part < division->parts + division->count; part++) {
        needs |= part->tied && (!division->stands || part->share > NEARLY_ALL);
    }
    return needs;
}

// Fills `former` if there is an earlier split. Returns whether any part of that was no better than chance.
static bool find_former_parts(Split *split) {
    const EarlierTree *earlier = split->splitter->params->earlier;
    const Community *before = precedent_of(split);
    uint32_t size = split->community->size;
    bool arbitrary = false;
    split->former = before && before->child_count > 0 ? scratch_alloc(&split->scratch, size, sizeof(uint32_t)) : NULL;
    for (uint32_t i = 0; split->former && i < size; i++) {
        split->former[i] = earlier_child(earlier, split->outcome.precedent.community, split->members[i], true);
        arbitrary |= earlier_is(earlier, split->former[i], COMMUNITY_ARBITRARY);
    }
    return arbitrary;
}

// Whether the earlier parts beat chance. Separate components did not have to.
static bool is_incumbent(const Split *split, const Subgraph *subgraph) {
    const EarlierTree *earlier = split->splitter->params->earlier;
    const Csr *a = subgraph->adjacency;
    bool stood = earlier->same_rules && was_tested(split) && split->outcome.precedent.wear < MOSTLY_NEW &&
                 !(split->community->level == 0 && earlier->tree->structureless);
    for (uint32_t i = 0; stood && i < subgraph->size; i++) {
        for (uint64_t e = a->offsets[split->members[i]]; e < a->offsets[split->members[i] + 1]; e++) {
            uint32_t other = subgraph_member_at(subgraph, e);
            if (other < subgraph->size && split->former[other] != split->former[i] &&
                MAX(split->former[other], split->former[i]) != NO_COMMUNITY) {
                return true;
            }
        }
    }
    return false;
}

bool split_follow_division(Split *split, const Subgraph *subgraph, const PartitionParams *search, PartsStatus status,
                           Division *out) {
    const EarlierTree *earlier = split->splitter->params->earlier;
    bool was_arbitrary = find_former_parts(split), steady = split->outcome.steady;
    if (!split->former) {
        return division_find(&split->scratch, subgraph, search, status, NULL, out);
    }
    PartitionParams again = *search;
    again.incumbent = !was_arbitrary && is_incumbent(split, subgraph);
    bool same_problem = split->outcome.precedent.unchanged && earlier->same_objective;
    Following following = {earlier, split->members, split->former, .tested = steady,
                           .searches = !steady && !same_problem};
    bool ok = division_find(&split->scratch, subgraph, &again, status, &following, out);
    if (ok && steady && !following.searches && !was_arbitrary && needs_search(split, out)) {
        following.searches = true;
        ok = division_find(&split->scratch, subgraph, &again, status, &following, out);
    }
    split->outcome.steady = steady && !following.searches;
    return ok;
}

void split_follow_parts(Split *split) {
    const EarlierTree *earlier = split->splitter->params->earlier;
    uint32_t precedent = split->outcome.precedent.community, size = split->community->size;
    for (uint32_t i = 0; precedent_of(split) && split->part_count > SPLIT_MAX_CHILDREN / 2 && i < size; i++) {
        uint32_t child = earlier_child(earlier, precedent, split->members[i], false);
        Part *part = &split->parts[split->part_of[i]];
        part->held_by = child == NO_COMMUNITY ? part->held_by : child;
    }
    if (split->former && split->outcome.steady) {
        for (uint32_t i = 0; split->splitter->params->all_splits && i < size; i++) {
            split->parts[split->part_of[i]].arbitrary |= earlier_is(earlier, split->former[i], COMMUNITY_ARBITRARY);
        }
        split->outcome.score.chance = earlier->tree->scores[precedent].chance;
        split->outcome.structureless = earlier->tree->structureless;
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
    bool ok = split_measure_parts(split);
    for (uint32_t p = 0; ok && p < split->part_count; p++) {
        split->parts[p].child = p;
    }
    if (!ok || !split_score(split, split->part_count) || !split_arrange(split, split->part_count, COMMUNITY_FOUND)) {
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

bool split_follow_precedent(Split *split, SplitMethod method, uint32_t above) {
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
