// The members that stand for a role: those whose edges are nearest to its profile.
//
// A profile spreads a number of edges over the chosen roles, out and in, in proportion to the weight that goes to each.
// A set of vertices has its mean degrees and its pooled weights. So a hub is as far from it as a vertex with odd links.
#pragma once

#include "core/roles/partition.h"
#include "core/roles/roles.h"

// Fills tree->typical and tree->role_typical, for groups that nest in the roles, in a tree that is ordered.
bool typical_choose(Run *run, const Flow *flow, const Partition *groups, const Partition *roles, RoleTree *tree);
