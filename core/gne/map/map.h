// The tree as nested discs in the plane. The root is the unit disc.
#pragma once

#include "core/community/hierarchy.h"

typedef struct {
    double x, y, r;
} Disc;

typedef struct {
    Disc *discs;    // by community
    double *points; // x and y, by vertex
} Map;

// `ordered` is the adjacency matrix in tree order.
bool map_compute(Run *run, const Csr *ordered, const Hierarchy *tree, uint64_t seed, Map *out);
void map_free(Map *map);

// For a tree of at most `communities`.
void map_rehearse(Run *run, size_t vertices, size_t communities);
