// A leaf's vertices, spread evenly over its disc: those with ties elsewhere on the side that faces them.
#pragma once

#include "core/gne/map/map.h"

enum { MAP_LEAF_VERTEX_BYTES = 60 }; // what map_leaf allocates

// `leaf_at` gives the leaf at each position of the tree's order. Every disc is in place. `earlier` is NULL
// unless the leaf has a precedent there.
bool map_leaf(Run *run, const Csr *ordered, const Hierarchy *tree, const uint32_t *leaf_at, uint32_t leaf,
              uint64_t seed, const EarlierMap *earlier, Map *map);
