// The adjacency matrix, ordered by role and then by falling degree, shrunk to a small square.
#pragma once

#include "core/roles/level.h"

enum { DENSITY_MAX_SIZE = 512 };

typedef struct {
    uint32_t size;
    uint32_t starts[DENSITY_MAX_SIZE + 1]; // of each band of rows and columns, as positions in that order
    double *cells; // size × size, from row to column: the share of the matrix's entries that are edges
} Density;

// Equal bands: position p falls in band p * size / vertices, rounded down. There are no more of them than vertices.
Density density_new(uint32_t vertices, uint32_t size);

// Moves the nearest start to each role's, so that no band mixes two large roles.
void density_follow_roles(Density *density, const RoleGraph *roles);

// Fills the cells, which last as long as the Scratch. `roles` is from role_members.
bool density_fill(Scratch *scratch, const Graph *graph, const RoleLevel *level, const Members *roles, Density *density);
