// A tree of communities over a graph's vertices, made from the root down: each community is divided by Leiden, or by a
// given column, until it is small enough or will not divide. A level takes time about linear in the edges.
#pragma once

#include "core/graph/graph.h"

#define NO_COMMUNITY UINT32_MAX

// Below this radius, doubles could no longer keep the embedding's children on their spheres. It bounds the depth.
#define HIERARCHY_MIN_RADIUS 1e-10
enum { HIERARCHY_MAX_DEPTH = 18 };

typedef struct {
    uint32_t parent; // NO_COMMUNITY for the root
    uint32_t level;
    uint32_t first_child, child_count; // its communities; with none, it is a leaf, whose children are its vertices
    uint32_t begin, size;              // its members are order[begin] onwards
} Community;

// Stored as a byte.
typedef enum {
    COMMUNITY_FOUND,
    COMMUNITY_GIVEN,
    COMMUNITY_BUNDLE,    // of small components
    COMMUNITY_ARBITRARY, // chance alone tells it from a sibling, or it lies within such a one
    COMMUNITY_KINDS,
} CommunityKind;

// Of a parent's division into its children, within its own subgraph and at the search's resolution. NaN for a leaf.
typedef struct {
    double modularity;
    double chance; // NaN where there was no search
} SplitScore;

typedef struct {
    uint32_t communities;
    double modularity; // a leaf above this level counts as one of its communities
} HierarchyLevel;

// Communities are numbered level by level from the root, 0, so siblings are consecutive. Only a tree's leaves have
// vertices as children. The root is never a leaf, so each vertex has a path of one community or more.
typedef struct {
    uint32_t vertex_count, community_count, depth;
    Community *communities;
    uint32_t *order;    // tree position -> vertex
    uint32_t *leaf;     // vertex -> its own parent
    uint8_t *kinds;     // by community
    SplitScore *scores; // by community
    // By vertex: its part in a split of its leaf that was no better than chance, or 0. It means nothing, but keeps
    // neighbours together, for stages that must cut a leaf somewhere. A leaf's members are sorted by this, then by
    // number.
    uint32_t *fragment;
    bool structureless; // one component has nearly all the edges, and is a leaf below the root
    Strings labels;     // by community for a given hierarchy, where empty text is no label; otherwise a count of 0
    HierarchyLevel levels[HIERARCHY_MAX_DEPTH]; // from level 1
    // By community, and NULL unless the tree follows an earlier one.
    uint32_t *precedents; // the earlier community that it carries on from, or NO_COMMUNITY
    float *wear;          // the share of it that has changed since it was last searched
    bool *steady;         // it is much as its precedent was, and was not searched again
} Hierarchy;

typedef struct EarlierTree EarlierTree; // earlier.h

typedef struct {
    const Attribute *given; // attribute columns, coarse to fine
    size_t given_count;     // 0 finds the hierarchy with Leiden
    bool refine;
    bool all_splits; // keeps those that do not beat chance
    uint32_t leaf_size;
    double resolution;
    double eta; // of the embedding, whose smallest radius bounds the depth
    uint64_t seed;
    const EarlierTree *earlier; // to follow, or NULL
} HierarchyParams;

// The symmetric matrix that every stage works on: both directions added, and weights divided by their geometric mean
// and kept between 1e-30 and 1e30, so that their unit does not matter and they fit a float. Equal weights are dropped.
bool hierarchy_adjacency(Run *run, const Graph *graph, bool use_weights, Csr *out);
CsrShape hierarchy_rehearse_adjacency(Scratch *holder, const GraphShape *shape, bool use_weights);

// Refuses a given hierarchy that is too deep for `eta`; needs only the number of its columns.
bool hierarchy_check(Run *run, const HierarchyParams *params);

bool hierarchy_build(Run *run, const Csr *adjacency, const HierarchyParams *params, Hierarchy *out);
void hierarchy_free(Hierarchy *tree);

static inline uint32_t hierarchy_level_size(const Hierarchy *tree, uint32_t level) {
    return level == 0 ? 1 : tree->levels[level - 1].communities;
}

static inline uint32_t hierarchy_fragment_at(const Hierarchy *tree, uint32_t position) {
    return tree->fragment[tree->order[position]];
}

// Whether it is a leaf whose split was no better than chance.
static inline bool hierarchy_has_fragments(const Hierarchy *tree, const Community *community) {
    return community->child_count == 0 && community->size > 0 &&
           hierarchy_fragment_at(tree, community->begin) !=
               hierarchy_fragment_at(tree, community->begin + community->size - 1);
}

// Communities to a block of parallel_for, for a level that has `count` of them.
static inline size_t hierarchy_grain(const Hierarchy *tree, size_t count) {
    return 1 + count * 256 / ((size_t)tree->vertex_count + 1);
}

// A distance that this many siblings can always keep on a unit sphere, in any dimension and after rounding.
double hierarchy_even_spacing(uint32_t siblings);

// An upper bound on community_count: about one a vertex for a found tree, and for each given level.
size_t hierarchy_max_communities(const GraphShape *shape, const HierarchyParams *params);

// For a tree of at most `communities`. Leaves out the labels' text, which is no more than that of the given columns.
void hierarchy_rehearse(Run *run, CsrShape adjacency, size_t communities, const HierarchyParams *params);
