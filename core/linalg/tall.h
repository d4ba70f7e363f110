// Products of float matrices with many rows. They work in parallel by fixed blocks of rows, so they can be cancelled
// and give the same bytes on any thread count.
#pragma once

#include "core/linalg/matrix.h"

// out = aᵀ b, with the blocks added in double. Less work if a and b are one view.
bool tall_cross(Run *run, MatrixF a, MatrixF b, Matrix out);

// Factors that are made a few rows at a time.
typedef struct {
    size_t rows;
    size_t row_floats; // of `space`
    bool same;         // a and b
    void (*load)(void *context, size_t begin, size_t end, float *space, MatrixF *a, MatrixF *b);
    void *context;
} TallFactors;

bool tall_cross_loaded(Run *run, TallFactors factors, Matrix out);

// Replaces the first columns of `a` by a b, for a small b.
bool tall_transform(Run *run, MatrixF a, MatrixF b);
