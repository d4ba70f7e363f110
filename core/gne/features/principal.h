// Principal axes, which a sample of a tall matrix's rows is enough to find. Each function can be rehearsed.
#pragma once

#include "core/linalg/matrix.h"

// A sample has every so many rows: all of a small matrix, and enough of a large one to estimate products of its
// columns.
size_t features_sample_step(size_t rows);

// Room for a Gram matrix. In a rehearsal it also stands for the sums of narrower ones, which have more blocks.
Matrix features_gram_new(Scratch *scratch, size_t columns);

// The matrix that projects on the rows of `axes`. Fixes the sign of each axis, so that rounding cannot flip it.
MatrixF features_projector(Scratch *scratch, Matrix axes);

// The projector on the principal axes of this Gram matrix, which it overwrites: at most `limit`, and none that is only
// rounding. With a finite `cap`, variances level off towards that multiple of their mean.
MatrixF features_principal_axes(Scratch *scratch, Matrix gram, size_t limit, double cap);

// Replaces the first columns of x by at most `limit` principal components, and narrows *x to them.
bool features_principal(Run *run, MatrixF *x, size_t limit);
