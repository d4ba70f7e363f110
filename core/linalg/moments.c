#include "core/linalg/moments.h"

#include "core/base/scope.h"
#include "core/base/simd.h"
#include "core/base/util.h"
#include "core/linalg/dense.h"
#include "core/linalg/sums.h"
#include "core/linalg/tall.h"

#include <math.h>

enum { ROW_GRAIN = 4096, MOST_SUMS = 64 };
// Of floats, squared: as a share of the mean's square, and of a Gram matrix's largest eigenvalue.
static const double MEAN_ROUNDING = 1e-10, GRAM_ROUNDING = 1e-6;

typedef struct {
    MatrixF x;
    const double *mean;
    double factor;
} Pass;

KERNEL static void add_rows(void *context, size_t begin, size_t end, unsigned slot, Matrix sums) {
    (void)slot;
    MatrixF x = ((const Pass *)context)->x;
    double *sum = matrix_row(sums, MOMENT_MEAN), *squares = matrix_row(sums, MOMENT_VARIANCE);
    for (size_t i = begin; i < end; i++) {
        const float *row = matrixf_row(x, i);
#pragma omp simd
        for (size_t j = 0; j < x.columns; j++) {
            sum[j] += row[j];
            squares[j] += (double)row[j] * row[j];
        }
    }
}

bool moments_measure(Run *run, MatrixF x, Matrix out) {
    if (!sums_by_block(run, x.rows, MAX(ROW_GRAIN, parallel_blocks(x.rows, MOST_SUMS)), add_rows, &(Pass){.x = x},
                       out)) {
        return false;
    }
    double *mean = matrix_row(out, MOMENT_MEAN), *variance = matrix_row(out, MOMENT_VARIANCE);
    for (size_t j = 0; j < x.columns && x.rows; j++) {
        mean[j] /= (double)x.rows;
        variance[j] = fmax(variance[j] / (double)x.rows - mean[j] * mean[j], 0);
    }
    return true;
}

double moments_total_variance(Matrix moments) {
    double variance = 0, squares = 0;
    for (size_t j = 0; j < moments.columns; j++) {
        variance += matrix_row(moments, MOMENT_VARIANCE)[j];
        squares += pow(matrix_row(moments, MOMENT_MEAN)[j], 2);
    }
    return variance > MEAN_ROUNDING * squares ? variance : 0;
}

KERNEL static void center_rows(void *context, size_t begin, size_t end, unsigned slot) {
    (void)slot;
    const Pass *pass = context;
    for (size_t i = begin; i < end; i++) {
        float *row = matrixf_row(pass->x, i);
#pragma omp simd
        for (size_t j = 0; j < pass->x.columns; j++) {
            row[j] = (float)((row[j] - pass->mean[j]) * pass->factor);
        }
    }
}

bool moments_center(Run *run, MatrixF x, Matrix moments, double factor) {
    return parallel_for(run, x.rows, ROW_GRAIN, center_rows, &(Pass){x, moments.data, factor});
}

double moments_level_factor(Matrix moments) {
    double variance = moments_total_variance(moments);
    return variance > 0 ? sqrt((double)moments.columns / variance) : 0;
}

bool moments_level(Run *run, MatrixF x, Matrix moments) {
    return moments_measure(run, x, moments) && moments_center(run, x, moments, moments_level_factor(moments));
}

bool moments_whiten(Run *run, MatrixF *x, bool center) {
    SCOPED(scratch_free) Scratch scratch = {.run = run};
    size_t width = x->columns;
    Matrix moments = matrix_new(&scratch, MOMENTS, width), axes = matrix_new(&scratch, width, width);
    MatrixF turn = matrixf_new(&scratch, width, width);
    double *values = scratch_alloc(&scratch, width, sizeof(double));
    if (run->rehearsal) {
        matrix_new(&scratch, width, width); // narrower sums have more blocks: at most this more
        moments_measure(run, *x, moments);
        tall_cross(run, *x, *x, axes);
        dense_eigen(run, axes, values);
        tall_transform(run, *x, turn);
    }
    if (run_ok(run) && center && moments_measure(run, *x, moments)) {
        moments_center(run, *x, moments, moments_total_variance(moments) > 0);
    }
    if (!run_ok(run) || !tall_cross(run, *x, *x, axes) || !dense_eigen(run, axes, values)) {
        return false;
    }
    for (turn.columns = 0; turn.columns < width && values[turn.columns] > GRAM_ROUNDING * values[0]; turn.columns++) {
        double scale = 1 / sqrt(values[turn.columns]);
        for (size_t i = 0; i < width; i++) {
            matrixf_row(turn, i)[turn.columns] = (float)(scale * matrix_row(axes, turn.columns)[i]);
        }
    }
    bool ok = tall_transform(run, *x, turn);
    x->columns = turn.columns;
    return ok;
}
