// The division of one community into its children.
#pragma once

#include "core/community/earlier.h"

enum { SPLIT_MAX_CHILDREN = 256 }; // past this, whole components are bundled

typedef enum {
    SPLIT_BY_COLUMN,
    SPLIT_BY_LEIDEN,
    SPLIT_BUNDLE, // into the components that an earlier split bundled
    SPLIT_NEVER,
} SplitMethod;

// Shared by the communities of a level. Each writes only its own members' places, so they can be split at once.
typedef struct {
    Run *run;
    const Csr *adjacency;
    const HierarchyParams *params;
    uint32_t *order;          // a split sorts its stretch of this by child
    const uint32_t *position; // the inverse of `order` as it was before this level
    uint32_t *component;      // by vertex, for the members of bundles
    uint32_t *fragment;       // by vertex, as in a Hierarchy
    uint32_t *child_sizes;    // a split writes these three from its community's `begin` onwards
    uint8_t *child_methods, *child_kinds;
} Splitter;

typedef struct {
    uint32_t children; // largest first and bundles last; 0 if it stays a leaf or the run fails
    SplitScore score;
    double cut;                 // the weight of the entries that join two children
    bool structureless, steady; // as for a Hierarchy
    Precedent precedent;
} SplitOutcome;

// `above` is for earlier_precedent, if there is an earlier tree.
SplitOutcome split_community(const Splitter *splitter, const Community *community, CommunityKind kind,
                             SplitMethod method, uint32_t above);

// Covers all the splits of one level at once.
void split_rehearse(Run *run, CsrShape adjacency, bool by_leiden, bool follows);
