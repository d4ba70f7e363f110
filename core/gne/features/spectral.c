// One step of subspace iteration with a Chebyshev filter on N = S A S, where S² is one over each vertex's
// regularised degree. The walks have nearly found the leading eigenvectors already, so a few products finish the job.
// The panels hold S y in place of y, which turns N into S² A and leaves one scaling to each product.
#include "core/gne/features/stages.h"

#include "core/base/scope.h"
#include "core/base/simd.h"
#include "core/base/util.h"
#include "core/gne/features/principal.h"
#include "core/gne/features/tables.h"
#include "core/linalg/small.h"
#include "core/linalg/sparse.h"
#include "core/linalg/tall.h"

#include <math.h>

enum { FILTER_DEGREE = 4, AHEAD = 4096 };
static const double REGULARIZATION = 0.35; // of the mean degree, added to every degree
static const double NEGATIVE_REACH = 1.5;  // a filter damps from -NEGATIVE_REACH × edge up to edge
static const double EIGENVALUE_POWER = 0.45;
// A lower edge would let the first eigenvector drown the others.
static const double LEAST_EDGE = 0.02, LEAST_EDGE_OF_LARGEST = 0.15;
static const double RANK_TOLERANCE = 1e-6, ROUNDING = 1e-4;

typedef struct {
    FeatureWork *work;
    Packed y;
    const float *y_factor; // by row: what y is still to be multiplied by; may be NULL
    float *scale;          // S
    float *loading;        // by row: S times that factor
    double *values;        // the Ritz value of each column of y, falling
    MatrixF panels[2];
} Subspace;

// to = S² A from × product + from × own + to × earlier. The last goes to `result`, times S⁻¹ and over the gains.
typedef struct {
    const float *scale;
    MatrixF from, to;
    float product, own, earlier;
    bool last;
    Packed result;
    float inverse_gains[PACKED_BLOCK];
} Recurrence;

KERNEL static void recur(void *context, size_t first_row, MatrixF product) {
    Recurrence step = *(const Recurrence *)context;
    for (size_t row = 0; row < product.rows; row++) {
        size_t v = first_row + row;
        float scale = step.scale[v], by_product = step.product * scale * scale;
        float *around = matrixf_row(product, row), *to = matrixf_row(step.to, v);
        const float *from = matrixf_row(step.from, v), *earlier = step.earlier == 0 ? from : to;
        __builtin_prefetch(to + AHEAD, 1);
#pragma omp simd
        for (size_t j = 0; j < PACKED_BLOCK; j++) {
            around[j] = by_product * around[j] + step.own * from[j] + step.earlier * earlier[j];
        }
        if (!step.last) {
            memcpy(to, around, PACKED_BLOCK * sizeof(float));
            continue;
        }
        float unscale = 1 / scale;
#pragma omp simd
        for (size_t j = 0; j < PACKED_BLOCK; j++) {
            around[j] *= unscale * step.inverse_gains[j];
        }
    }
    if (step.last) {
        packed_write(step.result, first_row, product);
    }
}

static Packed panel_from(const Subspace *space, size_t first) {
    return packed_columns(space->y, first, MIN(first + PACKED_BLOCK, space->y.columns));
}

// A packed row is as precise as its largest number, so each column is divided by what the filter makes of its value.
static bool filter(const Subspace *space, double edge) {
    double low = fmax(-1, -NEGATIVE_REACH * edge), center = (edge + low) / 2, radius = (edge - low) / 2;
    bool ok = true;
    for (size_t first = 0; ok && first < space->y.columns; first += PACKED_BLOCK) {
        Recurrence step = {space->scale, space->panels[0], space->panels[1], .result = panel_from(space, first)};
        for (size_t j = 0; j < step.result.columns; j++) {
            double place = fmax(fabs(fmin(space->values[first + j], 1) - center) / radius, 1);
            step.inverse_gains[j] = (float)(1 / cosh(FILTER_DEGREE * acosh(place)));
        }
        ok = table_unpack(space->work->run, step.result, space->scale, step.from);
        for (int degree = 1; ok && degree <= FILTER_DEGREE; degree++) {
            step.product = (float)((degree == 1 ? 1 : 2) / radius);
            step.own = (float)-center * step.product;
            step.earlier = degree == 1 ? 0 : -1;
            step.last = degree == FILTER_DEGREE;
            ok = features_sweep(space->work, step.from, recur, &step);
            MatrixF newest = step.to;
            step.to = step.from;
            step.from = newest;
        }
    }
    return ok;
}

// y's columns from a panel's own onwards, and A times that panel, at every `step`th row.
typedef struct {
    const Subspace *space;
    Packed onwards;
    size_t step;
} Projection;

static void load_projection(void *context, size_t begin, size_t end, float *space, MatrixF *a, MatrixF *b) {
    const Projection *job = context;
    size_t count = end - begin, together = job->step == 1 ? count : 1;
    *b = matrixf_of(space, count, PACKED_BLOCK);
    *a = (MatrixF){matrixf_row(*b, count), count, job->onwards.columns, packed_stride(job->onwards.columns)};
    packed_read(job->onwards, begin * job->step, job->step, job->space->loading, *a);
    for (size_t i = 0; i < count; i += together) {
        sparse_multiply_rowsf(job->space->work->adjacency, (begin + i) * job->step, job->space->panels[0],
                              matrixf_rows(*b, i, i + together));
    }
}

// out = yᵀ N y. It is symmetric, so each panel meets only the columns from its own onwards.
static bool project_operator(const Subspace *space, size_t step, Matrix out) {
    Run *run = space->work->run;
    size_t size = out.rows;
    for (size_t first = 0; first < size; first += PACKED_BLOCK) {
        Packed panel = panel_from(space, first);
        TallFactors factors = {parallel_blocks(panel.rows, step), PACKED_BLOCK + packed_stride(size), false,
                               load_projection, &(Projection){space, packed_columns(space->y, first, size), step}};
        space->work->columns_swept += PACKED_BLOCK;
        if (!table_unpack(run, panel, space->loading, space->panels[0]) ||
            !tall_cross_loaded(run, factors, small_block(out, first, first, size - first, panel.columns))) {
            return false;
        }
    }
    small_mirror_lower(out);
    return true;
}

// Turns y's Gram matrix into rows that combine y's columns into an orthonormal basis, and narrows it to those.
static bool whiten(Run *run, Matrix *gram, double *values, double *column_scale) {
    size_t size = gram->rows, rank = 0;
    for (size_t i = 0; i < size; i++) {
        double squares = matrix_row(*gram, i)[i];
        column_scale[i] = squares > 0 ? 1 / sqrt(squares) : 0;
    }
    for (size_t i = 0; i < size * size; i++) {
        gram->data[i] *= column_scale[i / size] * column_scale[i % size];
    }
    if (!dense_eigen(run, *gram, values)) {
        return false;
    }
    for (; rank < size && values[rank] > RANK_TOLERANCE * values[0]; rank++) {
        for (size_t j = 0; j < size; j++) {
            matrix_row(*gram, rank)[j] *= column_scale[j] / sqrt(values[rank]);
        }
    }
    gram->rows = rank;
    return true;
}

// Weights each axis by how far its eigenvalue stands above the strongest that is dropped, so that the result does not
// jump where the spectrum is cut. Negative eigenvalues would push neighbours apart, and get no weight.
static Matrix weigh_axes(Matrix axes, const double *values, size_t limit) {
    size_t top = 0, bottom = axes.rows;
    while (top < bottom && top + axes.rows - bottom < limit) {
        if (values[top] >= -values[bottom - 1]) {
            top++;
        } else {
            bottom--;
        }
    }
    double cut = top < bottom ? fmax(values[top], -values[bottom - 1]) : 0;
    size_t kept = 0;
    for (; kept < top && values[kept] - cut > ROUNDING; kept++) {
        Matrix axis = matrix_rows(axes, kept, kept + 1);
        small_copy(pow(values[kept] - cut, EIGENVALUE_POWER), axis, axis);
    }
    return matrix_rows(axes, 0, kept);
}

// Rayleigh-Ritz: the combinations of y's columns that are the best estimates of eigenvectors, one to a row. It looks at
// every `step`th row of y.
static Matrix find_axes(Scratch *scratch, const Subspace *space, size_t step) {
    Run *run = scratch->run;
    size_t size = space->y.columns;
    Matrix basis = features_gram_new(scratch, size), projected = matrix_new(scratch, size, size);
    Matrix axes = matrix_new(scratch, size, size);
    if (run->rehearsal) {
        dense_eigen(run, basis, NULL);
        tall_cross_loaded(run, (TallFactors){space->y.rows, .row_floats = PACKED_BLOCK + packed_stride(size)}, basis);
    }
    if (!table_gram(run, table_view(space->y, space->y_factor), step, basis) ||
        !project_operator(space, step, projected) || !whiten(run, &basis, space->values, axes.data)) {
        return axes;
    }
    axes.rows = basis.rows;
    dense_multiply(PRODUCT_AB, 1, basis, projected, 0, axes);
    projected = matrix_of(projected.data, basis.rows, basis.rows);
    dense_multiply(PRODUCT_A_BT, 1, axes, basis, 0, projected);
    if (dense_eigen(run, projected, space->values)) {
        dense_multiply(PRODUCT_AB, 1, projected, basis, 0, axes);
    }
    return axes;
}

// y becomes its combinations by `axes`, in the room of `table`.
static bool turn(Scratch *scratch, Subspace *space, Matrix axes, Packed table) {
    table.columns = axes.rows;
    bool ok = table_project(scratch->run, table_view(space->y, space->y_factor), features_projector(scratch, axes),
                            false, table);
    space->y = table;
    space->y_factor = NULL;
    space->loading = space->scale;
    return ok;
}

static double filter_edge(const Subspace *space) {
    double weakest = 1, strongest = 0;
    for (size_t i = 0; i < space->y.columns; i++) {
        weakest = fmin(weakest, fabs(space->values[i]));
        strongest = fmax(strongest, fabs(space->values[i]));
    }
    return fmax(weakest, fmax(LEAST_EDGE, LEAST_EDGE_OF_LARGEST * fmin(strongest, 1)));
}

static void set_scales(const Subspace *space, float *factor) {
    const FeatureWork *work = space->work;
    float added = (float)(REGULARIZATION * work->mean_degree);
    for (size_t v = 0; v < space->y.rows; v++) {
        factor[v] = sqrtf(work->degree[v]);
        space->scale[v] = work->degree[v] > 0 ? 1 / (sqrtf(work->degree[v] + added) * sqrtf(work->edge_weight[v])) : 1;
        space->loading[v] = space->scale[v] * factor[v];
    }
}

Packed features_spectral(Scratch *scratch, FeatureWork *work, Packed start) {
    Run *run = work->run;
    SCOPED(scratch_free) Scratch own = {.run = run};
    SCOPED(scratch_free) Scratch small = {.run = run};
    Packed table = packed_new(scratch, start.rows, start.columns);
    float *factor = scratch_alloc(&own, start.rows, sizeof *factor);
    Subspace space = {work, start, factor, .scale = scratch_alloc(&own, start.rows, sizeof(float))};
    space.loading = scratch_alloc(&own, start.rows, sizeof(float));
    space.values = scratch_alloc(&own, start.columns, sizeof(double));
    space.panels[0] = matrixf_new(&own, start.rows, PACKED_BLOCK);
    space.panels[1] = matrixf_new(&own, start.rows, PACKED_BLOCK);
    if (run_ok(run)) {
        set_scales(&space, factor);
    }
    // The first axes only prepare the filter, for which a sample of the rows will do.
    if (turn(&small, &space, find_axes(&small, &space, features_sample_step(start.rows)), table)) {
        filter(&space, filter_edge(&space));
    }
    scratch_free(&small);
    Matrix axes = find_axes(&small, &space, 1);
    size_t kept = features_spectral_kept(start.columns);
    axes = run_ok(run) ? weigh_axes(axes, space.values, kept) : matrix_of(NULL, kept, axes.columns);
    // An eigenvector grows with the root of a vertex's weights, which says nothing of where the vertex belongs.
    for (size_t v = 0; v < start.rows && run_ok(run); v++) {
        factor[v] = 1 / sqrtf(work->edge_weight[v]);
    }
    space.y_factor = factor;
    turn(&small, &space, axes, table);
    return space.y;
}

size_t features_spectral_columns(size_t block) {
    return block * (FILTER_DEGREE + 2);
}

// The last columns of a block converge slowest, and serve only to speed the others.
size_t features_spectral_kept(size_t block) {
    return block - block / 6;
}
