// Passes over tall float matrices that several stages of the features share.
#include "core/gne/features/stages.h"

#include "core/base/simd.h"
#include "core/base/util.h"
#include "core/linalg/small.h"
#include "core/linalg/sparse.h"
#include "core/linalg/sums.h"
#include "core/linalg/tall.h"

#include <math.h>

enum { SWEEP_ENTRIES = 1 << 14, SWEEP_CELLS = 4096, SAMPLE_ROWS = 1 << 14 };
// Squared, as fractions of a row's length and of the largest variance.
static const double ROW_ROUNDING = 1e-10, VARIANCE_ROUNDING = 1e-6;

typedef struct {
    const Csr *adjacency;
    MatrixF x;
    FeaturesSweepBody *body;
    void *context;
} Sweep;

static void sweep_block(void *context, size_t begin, size_t end, unsigned slot) {
    (void)slot;
    const Sweep *sweep = context;
    _Alignas(64) float cells[SWEEP_CELLS];
    size_t rows = SWEEP_CELLS / MAX(sweep->x.columns, 1);
    for (size_t first = begin; first < end; first += rows) {
        MatrixF product = matrixf_of(cells, MIN(rows, end - first), sweep->x.columns);
        sparse_multiply_rowsf(sweep->adjacency, first, sweep->x, product);
        sweep->body(sweep->context, first, product);
    }
}

bool features_sweep(FeatureWork *work, MatrixF x, FeaturesSweepBody *body, void *context) {
    run_progress(work->run, (double)work->columns_swept / (double)work->columns_planned);
    work->columns_swept += x.columns;
    Sweep sweep = {work->adjacency, x, body, context};
    return parallel_for(work->run, x.rows, csr_grain(work->adjacency, SWEEP_ENTRIES), sweep_block, &sweep);
}

typedef struct {
    MatrixF from, to;
    const float *factor;
} Scaling;

KERNEL static void scale_block(void *context, size_t begin, size_t end, unsigned slot) {
    (void)slot;
    const Scaling *job = context;
    size_t width = job->from.columns;
    for (size_t v = begin; v < end; v++) {
        const float *from = matrixf_row(job->from, v);
        float *to = matrixf_row(job->to, v), factor = job->factor[v];
#pragma omp simd
        for (size_t j = 0; j < width; j++) {
            to[j] = factor * from[j];
        }
    }
}

bool features_scale_rows(Run *run, MatrixF from, const float *factor, MatrixF to) {
    return parallel_for(run, from.rows, FEATURES_ROW_GRAIN, scale_block, &(Scaling){from, to, factor});
}

typedef struct {
    MatrixF x;
    Matrix mean; // one row
    float length;
} Normalizing;

KERNEL static void sum_block(void *context, size_t begin, size_t end, unsigned slot, Matrix sums) {
    (void)slot;
    const Normalizing *job = context;
    size_t width = job->x.columns;
    double *sum = sums.data;
    for (size_t v = begin; v < end; v++) {
        const float *row = matrixf_row(job->x, v);
#pragma omp simd
        for (size_t j = 0; j < width; j++) {
            sum[j] += row[j];
        }
    }
}

// In double, because rows far from every eigenvector's peak have squares too small for a float.
KERNEL static void normalize_block(void *context, size_t begin, size_t end, unsigned slot) {
    (void)slot;
    const Normalizing *job = context;
    size_t width = job->x.columns;
    const double *mean = job->mean.data;
    for (size_t v = begin; v < end; v++) {
        float *row = matrixf_row(job->x, v);
        double before = 0, after = 0;
#pragma omp simd reduction(+ : before, after)
        for (size_t j = 0; j < width; j++) {
            before += (double)row[j] * row[j];
            after += (row[j] - mean[j]) * (row[j] - mean[j]);
        }
        double factor = after > ROW_ROUNDING * before ? job->length / sqrt(after) : 0;
#pragma omp simd
        for (size_t j = 0; j < width; j++) {
            row[j] = (float)(factor * (row[j] - mean[j]));
        }
    }
}

bool features_normalize(Run *run, MatrixF x, bool center, float length) {
    Scratch scratch = {.run = run};
    Normalizing job = {x, small_zeroed(&scratch, 1, x.columns), length};
    if (center && sums_by_block(run, x.rows, FEATURES_ROW_GRAIN, sum_block, &job, job.mean)) {
        small_copy(1 / (double)x.rows, job.mean, job.mean);
    }
    bool ok = parallel_for(run, x.rows, FEATURES_ROW_GRAIN, normalize_block, &job);
    scratch_free(&scratch);
    return ok;
}

bool features_project(Run *run, MatrixF x, Matrix axes) {
    Scratch scratch = {.run = run};
    MatrixF transform = matrixf_new(&scratch, axes.columns, axes.rows);
    for (size_t i = 0; transform.data && i < axes.rows; i++) {
        const double *axis = matrix_row(axes, i);
        double skew = 0;
        for (size_t j = 0; j < axes.columns; j++) {
            skew += axis[j] * axis[j] * axis[j];
        }
        for (size_t j = 0; j < axes.columns; j++) {
            matrixf_row(transform, j)[i] = (float)(skew < 0 ? -axis[j] : axis[j]);
        }
    }
    bool ok = tall_transform(run, x, transform);
    scratch_free(&scratch);
    return ok;
}

MatrixF features_sample(MatrixF x) {
    size_t step = MAX(x.rows / SAMPLE_ROWS, 1);
    step -= step % 2 == 0; // an odd step sees both sides of a graph whose vertices alternate
    return (MatrixF){x.data, parallel_blocks(x.rows, step), x.columns, x.stride * step};
}

bool features_principal(Run *run, MatrixF *x, size_t limit, double cap) {
    Scratch scratch = {.run = run};
    Matrix axes = matrix_new(&scratch, x->columns, x->columns);
    double *variance = scratch_alloc(&scratch, x->columns, sizeof(double));
    MatrixF sample = features_sample(*x);
    features_rehearse_axes(run, sample);
    if (run_ok(run) && tall_cross(run, sample, sample, axes) && dense_eigen(run, axes, variance)) {
        size_t kept = 0;
        double total = 0;
        while (kept < MIN(limit, x->columns) && variance[kept] > VARIANCE_ROUNDING * variance[0]) {
            total += variance[kept++];
        }
        for (size_t i = 0; i < kept; i++) {
            Matrix axis = matrix_rows(axes, i, i + 1);
            small_copy(1 / sqrt(1 + variance[i] * (double)kept / (cap * total)), axis, axis);
        }
        features_project(run, *x, matrix_rows(axes, 0, kept));
        x->columns = kept;
    }
    scratch_free(&scratch);
    return run_ok(run);
}

void features_rehearse_axes(Run *run, MatrixF x) {
    if (run->rehearsal) {
        Scratch scratch = {.run = run};
        Matrix axes = matrix_new(&scratch, x.columns, x.columns); // narrower sums have more blocks: at most this more
        tall_cross(run, x, x, axes);
        dense_eigen(run, axes, NULL);
        features_project(run, x, axes);
        scratch_free(&scratch);
    }
}
