// Cosines between the rows of a stored matrix: a gne job's features or a roles job's factors.
#pragma once

#include "server/tables/table.h"

typedef struct {
    const Bundle *bundle;
    const Array *array;
    bool doubles; // otherwise floats
    size_t width;
} Vectors;

// ERROR_NOT_FOUND for a gne job without features.
bool vectors_find(const Bundle *result, Vectors *out);

// A row, widened. Lasts as long as the Scratch.
double *vectors_row(Scratch *scratch, const Vectors *vectors, uint32_t row);

typedef struct {
    double dot, cosine; // the cosine with a zero vector is 0
} Closeness;

Closeness vectors_compare(const double *a, const double *b, size_t width);

// Narrows a table of vertices to the `k` rows nearest to `row` by cosine, best first and ties in id order, and adds
// their score. Leaves out `row` itself and the rising list `excluded`. The bundle has a cache.
bool table_keep_similar(Table *table, const Vectors *vectors, uint32_t row, size_t k, const uint32_t *excluded,
                        size_t excluded_count);
