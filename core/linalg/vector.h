// Panels as long vectors, in parallel, with the same result on any thread count. Those of one call have one shape and
// precision.
#pragma once

#include "core/linalg/panel.h"

// out = alpha x + beta y. `out` may be x or y.
typedef struct {
    double alpha;
    Panel x;
    double beta;
    Panel y, out;
} VectorSum;

bool vector_sum(Run *run, VectorSum sum);

// The same, and in that pass *dot = out · other. `other` may be `out`.
bool vector_sum_dot(Run *run, VectorSum sum, Panel other, double *dot);

bool vector_dot(Run *run, Panel x, Panel y, double *dot);

bool vector_copy(Run *run, double alpha, Panel x, Panel out);
