// Turns the chosen roles into the result: finer groups inside them, and a merge order that passes through them.
#pragma once

#include "core/roles/model.h"
#include "core/roles/roles.h"

// Replaces `groups` by their overlaps with `roles`, the smallest of which join their role's most similar large one.
// At most role_tree_capacity(groups, roles) are left.
bool role_tree_nest(Run *run, MatrixF units, const Partition *roles, Partition *groups);

static inline uint32_t role_tree_capacity(uint32_t groups, uint32_t roles) {
    return groups > roles ? groups : roles;
}

// Fills tree->groups, count, merges and fit, for groups that nest in the roles. With `wanted` not 0, `roles` becomes
// the level of the tree nearest to that count.
bool role_tree_order(Run *run, const Model *model, const Partition *groups, uint32_t wanted, Partition *roles,
                     RoleTree *tree);

void role_tree_free(RoleTree *tree);

// Fills the rest of `out`, whose tree is ordered.
bool role_tree_describe(Run *run, const Graph *graph, const Flow *flow, const Partition *groups, const Partition *roles,
                        Roles *out);
