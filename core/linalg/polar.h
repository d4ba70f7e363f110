// The polar decomposition of a small square matrix.
#pragma once

#include "core/linalg/matrix.h"

// Replaces `a` by the orthogonal matrix nearest to it, U Vᵀ, even if it is singular. Gives the sum of its singular
// values. Allocates less than eight matrices of its size.
bool polar_factor(Run *run, Matrix a, double *singular_sum);
