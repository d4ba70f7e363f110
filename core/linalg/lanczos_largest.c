#include "core/linalg/lanczos.h"

#include "core/base/util.h"
#include "core/linalg/vector.h"

#include <lapacke.h>
#include <math.h>
#include <string.h>

enum { LAPACK_WORK = 5 }; // numbers to a row, for dstevx

typedef struct {
    double *diagonal, *beside;
    double *work;
    lapack_int *integers;
} Tridiagonal;

static bool top_ritz_pair(Run *run, const Tridiagonal *t, size_t size, Largest *out) {
    double *diagonal = t->work, *beside = diagonal + size, *values = beside + size, *vector = values + size;
    memcpy(diagonal, t->diagonal, size * sizeof *diagonal);
    memcpy(beside, t->beside, size * sizeof *beside);
    lapack_int n = (lapack_int)size, found = 0;
    if (!isfinite(beside[size - 1]) ||
        LAPACKE_dstevx_work(LAPACK_COL_MAJOR, 'V', 'I', n, diagonal, beside, 0, 0, n, n, 0, &found, values, vector, n,
                            vector + size, t->integers + size, t->integers) != 0) {
        return run_fail(run, ERROR_NUMERIC, "the largest eigenvalue is not finite; rescale the weights");
    }
    *out = (Largest){values[0], fabs(t->beside[size - 1] * vector[size - 1])};
    return true;
}

bool lanczos_largest(Run *run, LinearMap map, Panel start, LargestLimits limits, Largest *out) {
    SCOPED(scratch_free) Scratch scratch = {.run = run};
    size_t steps = MIN(limits.max_steps, start.rows);
    Panel current = start, previous = panel_like(&scratch, start), next = panel_like(&scratch, start);
    Tridiagonal t = {
        .diagonal = scratch_alloc(&scratch, steps, sizeof(double)),
        .beside = scratch_alloc(&scratch, steps, sizeof(double)),
        .work = scratch_alloc(&scratch, (4 + LAPACK_WORK) * steps, sizeof(double)),
        .integers = scratch_alloc(&scratch, (1 + LAPACK_WORK) * steps, sizeof(lapack_int)),
    };
    double square = 0;
    bool ok = run_ok(run) && vector_dot(run, current, current, &square);
    for (size_t k = 0; ok && k < steps; k++) {
        VectorSum without_previous = {1, next, k ? -sqrt(square) : 0, k ? previous : next, next};
        ok = vector_copy(run, 1 / sqrt(square), current, current) && map.apply(run, map.context, current, next) &&
             vector_sum_dot(run, without_previous, current, &t.diagonal[k]) &&
             vector_sum_dot(run, (VectorSum){1, next, -t.diagonal[k], current, next}, next, &square);
        t.beside[k] = sqrt(square);
        ok = ok && top_ritz_pair(run, &t, k + 1, out);
        if (ok && out->residual <= limits.tolerance * fabs(out->value)) {
            break;
        }
        panel_swap(&previous, &current);
        panel_swap(&current, &next);
    }
    return ok;
}
