// Passes over the packed tables that carry the features from stage to stage. A table is unpacked a few rows at a time,
// and those go through every step of a pass while they are in the cache.
#pragma once

#include "core/linalg/packed.h"

// A table, as a pass is to see it.
typedef struct {
    Packed table;
    const float *factor; // by row; may be NULL
    const float *mean;   // if not NULL, rows lose it and are scaled to `length`, or to 0 if only rounding is left
    float length;
} TablePart;

// Side by side. The second may have no columns.
typedef struct {
    TablePart parts[2];
} TableView;

static inline TableView table_view(Packed table, const float *factor) {
    return (TableView){{{table, .factor = factor}}};
}

static inline size_t table_view_columns(TableView view) {
    return view.parts[0].table.columns + view.parts[1].table.columns;
}

// The rows less their mean, which is kept in `scratch`, at this length.
TablePart table_centered(Scratch *scratch, Packed table, float length);

// out = viewᵀ view, over every `step`th row.
bool table_gram(Run *run, TableView view, size_t step, Matrix out);

// to = view × axes, with rows of length 1 if asked. `to` may be a table of the view.
bool table_project(Run *run, TableView view, MatrixF axes, bool unit, Packed to);

// Unpacks a table into a matrix that has room for packed_stride of its columns.
bool table_unpack(Run *run, Packed table, const float *factor, MatrixF out);

// The view's principal components, in a new table in `scratch`, with rows of length 1. `limit` and `cap` are those of
// features_principal_axes.
Packed table_principal(Scratch *scratch, TableView view, size_t limit, double cap);
