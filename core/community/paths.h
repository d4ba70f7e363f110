// Reading a finished hierarchy: who is in a community, and the way down to it.
#pragma once

#include "core/community/hierarchy.h"
#include "core/graph/members.h"

static inline Members community_members(const Hierarchy *tree, uint32_t community) {
    return (Members){tree->order + tree->communities[community].begin, tree->communities[community].size};
}

// The communities from level 1 down to `community`; returns how many.
size_t community_path(const Hierarchy *tree, uint32_t community, uint32_t path[HIERARCHY_MAX_DEPTH]);

// The leaf for a vertex that the tree lacks: from the root, always the child that holds most of the neighbours who are
// left, and the lowest of equals. There is at least one neighbour. NO_COMMUNITY on failure.
uint32_t community_of_newcomer(Run *run, const Hierarchy *tree, Members neighbors);
