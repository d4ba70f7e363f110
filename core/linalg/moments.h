// The means and variances of a tall float matrix's columns, and what follows from them. Each call is parallel, gives
// the same bytes on any thread count, and can be rehearsed.
#pragma once

#include "core/linalg/matrix.h"

enum { MOMENT_MEAN, MOMENT_VARIANCE, MOMENTS };

// `out` has MOMENTS rows, as wide as x.
bool moments_measure(Run *run, MatrixF x, Matrix out);

// Of some columns together: 0 if it is only the rounding of their means.
double moments_total_variance(Matrix moments);

// Subtracts the mean row and multiplies by `factor`.
bool moments_center(Run *run, MatrixF x, Matrix moments, double factor);

// The factor that makes the columns' variances average 1, or 0 if they have none.
double moments_level_factor(Matrix moments);

// Measures x, then centres it and multiplies it by that factor.
bool moments_level(Run *run, MatrixF x, Matrix moments);

// Replaces the first columns of x by an orthonormal basis of its columns, if asked less their means, and narrows *x to
// those. The basis is x's principal axes, strongest first, without any that is only rounding.
bool moments_whiten(Run *run, MatrixF *x, bool center);
