// An earlier tree as today's vertices see it, and which of its communities each of today's carries on from.
#pragma once

#include "core/base/memory.h"
#include "core/community/paths.h"

// A community is searched again once this share of it has changed. On bitcoin-otc, 2.5% and 5% move as many vertices
// a day; the second gives 0.2% less modularity, in two thirds of the time.
#define WEAR_LIMIT 0.03F

struct EarlierTree {
    const Hierarchy *tree; // as it was stored: `kinds`, `scores` and `wear` may be NULL
    const uint32_t *row;   // by vertex, as are the next two: the earlier vertex, or NO_VERTEX
    const float *change;   // the share of its weight that has changed since
    uint32_t *position;    // in the earlier order, or NO_VERTEX
    uint32_t *fragment;    // by earlier position
    bool same_objective;   // its splits are what today's search would have looked for
    bool same_rules;       // all the parameters that shaped it are today's
};

// Fills `position` and `fragment` for today's `vertices`. It rehearses itself.
bool earlier_prepare(Scratch *scratch, uint32_t vertices, EarlierTree *earlier);

static inline bool earlier_holds(const EarlierTree *earlier, uint32_t community, uint32_t vertex) {
    const Community *holder = &earlier->tree->communities[community];
    return earlier->position[vertex] - holder->begin < holder->size;
}

static inline float earlier_wear(const EarlierTree *earlier, uint32_t community) {
    return earlier->tree->wear ? earlier->tree->wear[community] : 0;
}

static inline bool earlier_is(const EarlierTree *earlier, uint32_t community, CommunityKind kind) {
    return community != NO_COMMUNITY && earlier->tree->kinds && earlier->tree->kinds[community] == kind;
}

// The child of `parent` that held the vertex; or with `unbundled`, the first below that which is no bundle.
// NO_COMMUNITY if the vertex was elsewhere, or the parent was a leaf.
uint32_t earlier_child(const EarlierTree *earlier, uint32_t parent, uint32_t vertex, bool unbundled);

// For a community of today's finished tree: its precedent, if that was a child of its parent's precedent and it holds
// most of that one's members, which no other community then does. Otherwise NO_COMMUNITY.
uint32_t earlier_place(const EarlierTree *earlier, const Hierarchy *tree, uint32_t community);

typedef struct {
    uint32_t community; // NO_COMMUNITY if there is none
    float wear;         // the share that has changed since it was last searched; can be over 1
    bool unchanged;     // it has the same members, and they have the same edges
} Precedent;

// The earlier community that is most like these members, on any level, leaving out `above` and its ancestors. If
// `above` is NO_COMMUNITY, it is the root. `spare` has a place for each member.
Precedent earlier_precedent(const EarlierTree *earlier, Members members, uint32_t above, uint32_t *spare);
