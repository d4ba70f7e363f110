// What one thread needs to arrange one parent's children. In every tile here, a child is a column.
#pragma once

#include "core/linalg/adam.h"

enum {
    MAX_LANDMARKS = 256, // the most children that are solved for together
    WORKSPACE_TILES = 12,
};

// A stack of tiles. It is passed by value, so a function's tiles are free again when it returns.
typedef struct {
    float *next;
    double *doubles; // for an eigenproblem: a square and a row
} Workspace;

static inline size_t workspace_floats(size_t children) {
    return WORKSPACE_TILES * children * tile_stride(children);
}

static inline size_t workspace_doubles(size_t children) {
    return children * (children + 1);
}

// Not filled.
static inline MatrixF workspace_take(Workspace *workspace, size_t rows, size_t columns) {
    MatrixF tile = tile_of(workspace->next, rows, columns);
    workspace->next += tile_cells(tile);
    return tile;
}

// Takes two tiles.
static inline Adam workspace_adam(Workspace *workspace, MatrixF values) {
    return adam_new(values, workspace_take(workspace, 2 * values.rows, values.columns).data);
}
