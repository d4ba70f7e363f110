// The sparse × dense product. Any width works; it is fastest when a row of x fills whole cache lines, and when A has
// no weights, so keep diagonal scalings out of A and apply them to x and y.
#pragma once

#include "core/graph/csr.h"
#include "core/linalg/matrix.h"

// y = A x, in parallel. y and x do not overlap.
bool sparse_multiply(Run *run, const Csr *a, Matrix x, Matrix y);
bool sparse_multiplyf(Run *run, const Csr *a, MatrixF x, MatrixF y);

// y = rows `first` to `first + y.rows` of A x, on the calling thread: for loops that go on to use a block of rows
// while it is in the cache. The float form narrows A's weights, so rescale them first.
void sparse_multiply_rows(const Csr *a, size_t first, Matrix x, Matrix y);
void sparse_multiply_rowsf(const Csr *a, size_t first, MatrixF x, MatrixF y);

// The same, where A's column j stands for row places[j] of x. The rows of x may overlap.
void sparse_gather_rowsf(const Csr *a, size_t first, const uint32_t *places, MatrixF x, MatrixF y)
    __attribute__((nonnull));
