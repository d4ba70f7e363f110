// Dense algebra. Files in core/linalg are the only callers of BLAS and LAPACK. BLAS stays on one thread; the tall_
// functions work in parallel above it, by fixed blocks of rows, so they can be cancelled and give the same bytes on
// any thread count.
#pragma once

#include "core/linalg/matrix.h"

// Call once, before any other function here. False if OpenBLAS is the serial build, which is wrong under threads.
bool dense_init(void);

// The processor whose kernels OpenBLAS chose.
const char *dense_kernel_name(void);

typedef enum { PRODUCT_AB, PRODUCT_AT_B, PRODUCT_A_BT } Product;

// c = alpha (a b, aᵀ b or a bᵀ) + beta c, on the calling thread.
void dense_multiply(Product form, double alpha, Matrix a, Matrix b, double beta, Matrix c);
void dense_multiplyf(Product form, float alpha, MatrixF a, MatrixF b, float beta, MatrixF c);

// Replaces the symmetric `a` by its eigenvectors, one to a row, largest eigenvalue first. Refuses values that are not
// finite.
bool dense_eigen(Run *run, Matrix a, double *values);

// out = aᵀ b for tall a and b, with the blocks added in double. Half the work if a and b are one view.
bool tall_cross(Run *run, Matrix a, Matrix b, Matrix out);
bool tall_crossf(Run *run, MatrixF a, MatrixF b, Matrix out);

// c = alpha a b + beta c for tall a and c and a small b. With beta 0, c may be a itself or its first columns.
bool tall_multiply(Run *run, double alpha, Matrix a, Matrix b, double beta, Matrix c);
bool tall_multiplyf(Run *run, float alpha, MatrixF a, MatrixF b, float beta, MatrixF c);

// An upper bound on what one tall product allocates, for operands of up to this size.
size_t tall_memory(size_t rows, size_t columns, size_t number_size, unsigned threads);
