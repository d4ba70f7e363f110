// Helpers for matrices whose sides are a rank, not a vertex count. All work on the calling thread.
#pragma once

#include "core/linalg/dense.h"

// Zeroed. `data` is NULL on failure.
Matrix small_zeroed(Scratch *scratch, size_t rows, size_t columns);

// The `rows` × `columns` view whose first entry is at (row, column).
static inline Matrix small_block(Matrix m, size_t row, size_t column, size_t rows, size_t columns) {
    return (Matrix){matrix_row(m, row) + column, rows, columns, m.stride};
}

// Sets the diagonal to `value` and the rest to 0.
void small_set_diagonal(Matrix m, double value);

// to = alpha from, or its transpose.
void small_copy(double alpha, Matrix from, Matrix to);
void small_transpose(double alpha, Matrix from, Matrix to);

// to += alpha from, or its transpose.
void small_add(double alpha, Matrix from, Matrix to);
void small_add_transpose(double alpha, Matrix from, Matrix to);

// Copies the lower triangle to the upper.
void small_mirror_lower(Matrix m);

// The Frobenius inner product.
double small_dot(Matrix a, Matrix b);

// out = R⁻¹, where R is upper triangular and Rᵀ R = gram. False if `gram` is not positive definite.
bool small_inverse_cholesky(Matrix gram, Matrix out);
