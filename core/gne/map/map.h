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

// The map of the tree that today's follows.
typedef struct {
    const EarlierTree *tree;
    Map map;
} EarlierMap;

// `ordered` is the adjacency matrix in tree order. Unless `earlier` is NULL, everything stays as near to its place
// there as today's sizes allow.
bool map_compute(Run *run, const Csr *ordered, const Hierarchy *tree, uint64_t seed, const EarlierMap *earlier,
                 Map *out);
void map_free(Map *map);

// For a tree of at most `communities`.
void map_rehearse(Run *run, size_t vertices, size_t communities);
