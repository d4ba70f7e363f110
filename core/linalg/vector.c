#include "core/linalg/vector.h"

#include "core/base/parallel.h"
#include "core/base/simd.h"
#include "core/base/util.h"

enum { MAX_STRIPES = 256, MIN_STRIPE = 1 << 15 };

typedef struct {
    VectorSum sum; // without `out`, x is the result
    const double *other;
    size_t grain;
    double dots[MAX_STRIPES];
} Pass;

KERNEL static void pass_block(void *context, size_t begin, size_t end, unsigned slot) {
    (void)slot;
    Pass *pass = context;
    VectorSum s = pass->sum;
    if (s.out) {
#pragma omp simd
        for (size_t i = begin; i < end; i++) {
            s.out[i] = s.alpha * s.x[i] + s.beta * s.y[i];
        }
    }
    const double *result = s.out ? s.out : s.x, *other = pass->other;
    if (other) {
        double dot = 0;
#pragma omp simd reduction(+ : dot)
        for (size_t i = begin; i < end; i++) {
            dot += result[i] * other[i];
        }
        pass->dots[begin / pass->grain] = dot;
    }
}

bool vector_sum_dot(Run *run, size_t size, VectorSum sum, const double *other, double *dot) {
    Pass pass = {.sum = sum, .other = other, .grain = MAX(MIN_STRIPE, parallel_blocks(size, MAX_STRIPES))};
    bool ok = parallel_for(run, size, pass.grain, pass_block, &pass);
    *dot = 0;
    for (size_t stripe = 0; stripe < parallel_blocks(size, pass.grain); stripe++) {
        *dot += pass.dots[stripe];
    }
    return ok;
}

bool vector_sum(Run *run, size_t size, VectorSum sum) {
    double unused;
    return vector_sum_dot(run, size, sum, NULL, &unused);
}

bool vector_dot(Run *run, size_t size, const double *x, const double *y, double *dot) {
    return vector_sum_dot(run, size, (VectorSum){.x = x}, y, dot);
}

bool vector_copy(Run *run, size_t size, double alpha, const double *x, double *out) {
    return vector_sum(run, size, (VectorSum){alpha, x, 0, x, out});
}
