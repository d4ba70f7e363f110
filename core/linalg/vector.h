// Long vectors of doubles, in parallel, with the same result on any thread count.
#pragma once

#include "core/base/run.h"

#include <stddef.h>

// out = alpha x + beta y. `out` may be x or y.
typedef struct {
    double alpha;
    const double *x;
    double beta;
    const double *y;
    double *out;
} VectorSum;

bool vector_sum(Run *run, size_t size, VectorSum sum);

// The same, and in that pass *dot = out · other. `other` may be `out`.
bool vector_sum_dot(Run *run, size_t size, VectorSum sum, const double *other, double *dot);

bool vector_dot(Run *run, size_t size, const double *x, const double *y, double *dot);

bool vector_copy(Run *run, size_t size, double alpha, const double *x, double *out);
