// Dense algebra. Files in core/linalg are the only callers of BLAS and LAPACK. BLAS stays on one thread.
#pragma once

#include "core/linalg/matrix.h"

// Call once, before any other function here. False if OpenBLAS is the serial build, which is wrong under threads.
bool dense_init(void);

// The processor whose kernels OpenBLAS chose.
const char *dense_kernel_name(void);

typedef enum { PRODUCT_AB, PRODUCT_AT_B, PRODUCT_A_BT } Product;

// c = alpha (a b, aᵀ b or a bᵀ) + beta c, on the calling thread.
void dense_multiply(Product form, double alpha, Matrix a, Matrix b, double beta, Matrix c);

// The Euclidean length, without overflow or underflow on the way.
double dense_row_length(Matrix a, size_t row);

// Replaces the symmetric `a` by its eigenvectors, one to a row, largest eigenvalue first. Refuses values that are not
// finite.
bool dense_eigen(Run *run, Matrix a, double *values);

// Replaces the square `a` by its polar factor, the orthogonal matrix U Vᵀ nearest to it, even if it is singular. Gives
// the sum of its singular values.
bool dense_polar(Run *run, Matrix a, double *singular_sum);

// Replaces a positive definite matrix, of which it reads the lower triangle, by its inverse.
bool dense_invert(Run *run, MatrixF a);
