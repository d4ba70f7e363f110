// The adjacency matrix, ordered by role and then by falling degree, shrunk to a small square.
#pragma once

#include "server/tables/census.h"

enum { DENSITY_MAX_SIZE = 512 };

// The vertex at position p of that order falls in row and column p * size / vertices, rounded down.
typedef struct {
    uint32_t size;
    double *cells; // size × size, from row to column: the share of the matrix's entries that are edges
} Density;

// `roles` is from role_members. The size is at most the number of vertices. Lasts as long as the Scratch.
bool density_compute(Scratch *scratch, const Graph *graph, const RoleLevel *level, const Members *roles, uint32_t size,
                     Density *out);

// {"size", "bounds", "cells"}
bool density_write_json(const Density *density, const RoleLevel *level, Buffer *out);
