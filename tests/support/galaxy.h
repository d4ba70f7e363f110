// Brute-force checks of what a gne job promises. They take plain arrays, so they serve for results read over HTTP too.
#pragma once

#include "core/gne/map/map.h"

// Community 0 is the root, and a parent comes before its children.
typedef struct {
    size_t vertices, communities;
    const uint32_t *parents; // by community
    const uint32_t *leaves;  // by vertex: its own parent
} TreeView;

typedef struct {
    size_t dimensions;
    const double *radii, *centers; // by community
    const double *vectors;         // by vertex
} GalaxyView;

// Each child lies on its parent's sphere. Each radius is at least 1e-10 and under a third of its parent's. Siblings
// keep their distance. Each vertex is nearer to every member of each of its communities than to any outsider.
void check_guarantee(TreeView tree, GalaxyView galaxy);

// The root is the unit disc, each disc and vertex lies inside its parent, siblings do not overlap, and their areas
// follow their sizes.
void check_map(TreeView tree, const Disc *discs, const double *points);
