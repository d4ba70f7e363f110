#include "core/community/earlier.h"

#include "core/base/sort.h"

#include <math.h>

bool earlier_prepare(Scratch *scratch, uint32_t vertices, EarlierTree *earlier) {
    const Hierarchy *tree = earlier->tree;
    earlier->position = scratch_alloc(scratch, vertices, sizeof(uint32_t));
    earlier->fragment = scratch_alloc(scratch, tree->vertex_count, sizeof(uint32_t));
    if (!run_ok(scratch->run)) {
        return false;
    }
    uint32_t *inverse = earlier->fragment;
    for (uint32_t at = 0; at < tree->vertex_count; at++) {
        inverse[tree->order[at]] = at;
    }
    for (uint32_t vertex = 0; vertex < vertices; vertex++) {
        earlier->position[vertex] = earlier->row[vertex] == NO_VERTEX ? NO_VERTEX : inverse[earlier->row[vertex]];
    }
    // Fragments are not stored, but within one the numbers rise.
    for (const Community *leaf = tree->communities; leaf < tree->communities + tree->community_count; leaf++) {
        for (uint32_t at = leaf->begin, count = 0; leaf->child_count == 0 && at < leaf->begin + leaf->size; at++) {
            count += at > leaf->begin && tree->order[at] < tree->order[at - 1];
            earlier->fragment[at] = count;
        }
    }
    return true;
}

uint32_t earlier_child(const EarlierTree *earlier, uint32_t parent, uint32_t vertex, bool unbundled) {
    const Hierarchy *tree = earlier->tree;
    uint32_t child = NO_COMMUNITY;
    if (earlier_holds(earlier, parent, vertex)) {
        for (uint32_t c = tree->leaf[earlier->row[vertex]]; c != parent; c = tree->communities[c].parent) {
            child = unbundled && earlier_is(earlier, c, COMMUNITY_BUNDLE) ? child : c;
        }
    }
    return child;
}

uint32_t earlier_place(const EarlierTree *earlier, const Hierarchy *tree, uint32_t community) {
    uint32_t precedent = tree->precedents[community], held = 0;
    if (precedent == NO_COMMUNITY) {
        return NO_COMMUNITY;
    }
    const Community *before = &earlier->tree->communities[precedent];
    Members members = community_members(tree, community);
    for (uint32_t i = 0; i < members.count && held <= before->size / 2; i++) {
        held += earlier_holds(earlier, precedent, members.vertices[i]);
    }
    bool beside = before->parent == tree->precedents[tree->communities[community].parent];
    return beside && held > before->size / 2 ? precedent : NO_COMMUNITY;
}

static uint32_t count_held(const EarlierTree *earlier, uint32_t community, const uint32_t *positions, uint32_t count) {
    Community holder = earlier->tree->communities[community];
    uint32_t held = 0;
    for (uint32_t i = 0; i < count; i++) {
        held += positions[i] - holder.begin < holder.size;
    }
    return held;
}

// By Jaccard's index, and the highest of equals. A community is a stretch of the order, so any that holds most of the
// positions holds their median.
static uint32_t most_alike(const EarlierTree *earlier, uint32_t *positions, uint32_t count, uint32_t above) {
    const Hierarchy *tree = earlier->tree;
    const Community *limit = &tree->communities[above];
    uint32_t best = NO_COMMUNITY;
    double most = 0;
    sort_u32(positions, count);
    for (uint32_t c = tree->leaf[tree->order[positions[count / 2]]];; c = tree->communities[c].parent) {
        const Community *candidate = &tree->communities[c];
        if (candidate->level <= limit->level && limit->begin - candidate->begin < candidate->size) {
            return best;
        }
        double held = count_held(earlier, c, positions, count);
        double likeness = held / ((double)count + candidate->size - held);
        best = likeness >= most ? c : best;
        most = fmax(most, likeness);
    }
}

Precedent earlier_precedent(const EarlierTree *earlier, Members members, uint32_t above, uint32_t *spare) {
    uint32_t known = 0;
    double change = 0;
    for (size_t i = 0; i < members.count; i++) {
        spare[known] = earlier->position[members.vertices[i]];
        change += spare[known] == NO_VERTEX ? 0 : earlier->change[members.vertices[i]];
        known += spare[known] != NO_VERTEX;
    }
    uint32_t community = known == 0              ? NO_COMMUNITY
                         : above == NO_COMMUNITY ? 0
                                                 : most_alike(earlier, spare, known, above);
    if (community == NO_COMMUNITY) {
        return (Precedent){.community = NO_COMMUNITY, .wear = 1};
    }
    uint32_t held = count_held(earlier, community, spare, known);
    change += (double)(members.count - held) + (earlier->tree->communities[community].size - held);
    return (Precedent){community, earlier_wear(earlier, community) + (float)(change / (double)members.count),
                       change == 0};
}
