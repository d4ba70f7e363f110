// How well each level of a tree divides the graph.
#pragma once

#include "core/community/hierarchy.h"

// Fills tree->levels, at resolution 1 and with a loop counted twice. `position` is the inverse of tree->order.
bool modularity_by_level(Run *run, const Csr *adjacency, const uint32_t *position, Hierarchy *tree);
