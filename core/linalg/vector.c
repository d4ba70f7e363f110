#include "core/linalg/vector.h"

#include "core/base/parallel.h"
#include "core/base/simd.h"
#include "core/base/util.h"

enum { MAX_STRIPES = 256, MIN_STRIPE = 1 << 15 };

// Numbers at a time: they stay in the cache, and a float sum stays accurate.
enum { CHUNK = 1024 };

typedef struct {
    VectorSum sum; // without `out`, x is the result
    Panel other;
    size_t grain;
    double dots[MAX_STRIPES];
} Pass;

#define DEFINE_PASS(name, Real)                                                                                 \
    KERNEL_INLINE double name(const Pass *pass, const Real x[], const Real y[], Real out[], const Real other[], \
                              size_t begin, size_t end) {                                                       \
        Real alpha = (Real)pass->sum.alpha, beta = (Real)pass->sum.beta, dot = 0;                               \
        if (out) {                                                                                              \
            _Pragma("omp simd") for (size_t i = begin; i < end; i++) {                                          \
                out[i] = alpha * x[i] + beta * y[i];                                                            \
            }                                                                                                   \
            x = out;                                                                                            \
        }                                                                                                       \
        if (other) {                                                                                            \
            _Pragma("omp simd reduction(+ : dot)") for (size_t i = begin; i < end; i++) {                       \
                dot += x[i] * other[i];                                                                         \
            }                                                                                                   \
        }                                                                                                       \
        return dot;                                                                                             \
    }
DEFINE_PASS(pass_floats, float)
DEFINE_PASS(pass_doubles, double)

KERNEL static void pass_block(void *context, size_t begin, size_t end, unsigned slot) {
    (void)slot;
    Pass *pass = context;
    VectorSum s = pass->sum;
    double dot = 0;
    for (size_t first = begin; first < end; first += CHUNK) {
        size_t last = MIN(first + CHUNK, end);
        dot += s.x.single ? pass_floats(pass, s.x.data, s.y.data, s.out.data, pass->other.data, first, last)
                          : pass_doubles(pass, s.x.data, s.y.data, s.out.data, pass->other.data, first, last);
    }
    pass->dots[begin / pass->grain] = dot;
}

bool vector_sum_dot(Run *run, VectorSum sum, Panel other, double *dot) {
    size_t size = panel_size(sum.x);
    Pass pass = {.sum = sum, .other = other, .grain = MAX(MIN_STRIPE, parallel_blocks(size, MAX_STRIPES))};
    bool ok = parallel_for(run, size, pass.grain, pass_block, &pass);
    *dot = 0;
    for (size_t stripe = 0; stripe < parallel_blocks(size, pass.grain); stripe++) {
        *dot += pass.dots[stripe];
    }
    return ok;
}

bool vector_sum(Run *run, VectorSum sum) {
    double unused;
    return vector_sum_dot(run, sum, (Panel){0}, &unused);
}

bool vector_dot(Run *run, Panel x, Panel y, double *dot) {
    return vector_sum_dot(run, (VectorSum){.x = x}, y, dot);
}

bool vector_copy(Run *run, double alpha, Panel x, Panel out) {
    return vector_sum(run, (VectorSum){alpha, x, 0, x, out});
}
