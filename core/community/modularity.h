// How well each level of a tree divides the graph.
#pragma once

#include "core/community/hierarchy.h"

// Fills tree->levels, at resolution 1 and with a loop counted twice. `cuts` has, for each level from the root's, the
// weight of the entries that its splits cut.
bool modularity_by_level(Run *run, const Csr *adjacency, const double *cuts, Hierarchy *tree);
