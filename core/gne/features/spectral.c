// One step of subspace iteration with a Chebyshev filter on N = S A S, where S² is one over each vertex's
// regularised degree. The walks have nearly found the leading eigenvectors already, so a few products finish the job.
// The panels hold S y in place of y, which turns N into S² A and leaves one scaling to each product.
#include "core/gne/features/stages.h"

#include "core/base/simd.h"
#include "core/base/util.h"
#include "core/linalg/small.h"
#include "core/linalg/tall.h"

#include <math.h>

enum { FILTER_DEGREE = 4 };
static const double REGULARIZATION = 0.35; // of the mean degree, added to every degree
static const double NEGATIVE_REACH = 1.5;  // a filter damps from -NEGATIVE_REACH × edge up to edge
static const double EIGENVALUE_POWER = 0.45;
// A lower edge would let the first eigenvector drown the others in float.
static const double LEAST_EDGE = 0.02, LEAST_EDGE_OF_LARGEST = 0.15;
static const double RANK_TOLERANCE = 1e-6, ROUNDING = 1e-4;

typedef struct {
    FeatureWork *work;
    MatrixF y;
    float *scale;   // S
    double *values; // the Ritz value of each column of y, falling
} Subspace;

// to = S² A from × product + from × own + to × earlier, and the same again times S⁻¹ into `result` if there is one.
typedef struct {
    const float *scale;
    MatrixF from, to;
    const MatrixF *result;
    float product, own, earlier;
} Recurrence;

KERNEL static void recur(void *context, size_t first_row, MatrixF product) {
    const Recurrence *step = context;
    size_t width = product.columns;
    for (size_t row = 0; row < product.rows; row++) {
        size_t v = first_row + row;
        float scale = step->scale[v], unscale = step->result ? 1 / scale : 1;
        float by_product = step->product * scale * (scale * unscale);
        float by_own = step->own * unscale, by_earlier = step->earlier * unscale;
        const float *around = matrixf_row(product, row), *from = matrixf_row(step->from, v);
        const float *earlier = step->earlier == 0 ? from : matrixf_row(step->to, v);
        float *to = matrixf_row(step->result ? *step->result : step->to, v);
#pragma omp simd
        for (size_t j = 0; j < width; j++) {
            to[j] = by_product * around[j] + by_own * from[j] + by_earlier * earlier[j];
        }
    }
}

// Starts a recurrence on the panel of y that begins at column `first`.
static bool load_panel(const Subspace *space, size_t first, MatrixF *panel, Recurrence *step) {
    *panel = matrixf_columns(space->y, first, MIN(first + FEATURES_PANEL, space->y.columns));
    *step = (Recurrence){.scale = space->scale, .product = 1};
    step->from = matrixf_columns(space->work->panels[0], 0, panel->columns);
    step->to = matrixf_columns(space->work->panels[1], 0, panel->columns);
    return features_scale_rows(space->work->run, *panel, space->scale, step->from);
}

static bool filter(const Subspace *space, double edge) {
    double low = fmax(-1, -NEGATIVE_REACH * edge), center = (edge + low) / 2, radius = (edge - low) / 2;
    bool ok = true;
    for (size_t first = 0; ok && first < space->y.columns; first += FEATURES_PANEL) {
        MatrixF panel;
        Recurrence step;
        ok = load_panel(space, first, &panel, &step);
        for (int degree = 1; ok && degree <= FILTER_DEGREE; degree++) {
            step.product = (float)((degree == 1 ? 1 : 2) / radius);
            step.own = (float)-center * step.product;
            step.earlier = degree == 1 ? 0 : -1;
            step.result = degree == FILTER_DEGREE ? &panel : NULL;
            ok = features_sweep(space->work, step.from, recur, &step);
            MatrixF newest = step.to;
            step.to = step.from;
            step.from = newest;
        }
    }
    return ok;
}

static bool cross(Run *run, MatrixF a, MatrixF b, bool exact, Matrix out) {
    return exact ? tall_cross(run, a, b, out) : tall_cross(run, features_sample(a), features_sample(b), out);
}

// out = yᵀ N y. It is symmetric, so each panel meets only the columns from its own onwards.
static bool project_operator(const Subspace *space, bool exact, Matrix out) {
    size_t size = space->y.columns;
    for (size_t first = 0; first < size; first += FEATURES_PANEL) {
        MatrixF panel;
        Recurrence step;
        if (!load_panel(space, first, &panel, &step)) {
            return false;
        }
        step.result = &step.to;
        Matrix block = small_block(out, first, first, size - first, panel.columns);
        if (!features_sweep(space->work, step.from, recur, &step) ||
            !cross(space->work->run, matrixf_columns(space->y, first, size), step.to, exact, block)) {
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

// Rayleigh-Ritz: replaces y by the best estimates of eigenvectors in its span. With a `limit` it weights them;
// without, it only prepares the filter, for which a sample of the rows will do.
static bool extract(Subspace *space, size_t limit) {
    Run *run = space->work->run;
    size_t size = space->y.columns;
    Scratch scratch = {.run = run};
    Matrix basis = matrix_new(&scratch, size, size), projected = matrix_new(&scratch, size, size);
    Matrix axes = matrix_new(&scratch, size, size);
    features_rehearse_axes(run, space->y);
    if (!run_ok(run) || !cross(run, space->y, space->y, limit > 0, basis) ||
        !project_operator(space, limit > 0, projected) || !whiten(run, &basis, space->values, axes.data)) {
        goto cleanup;
    }
    axes.rows = basis.rows;
    dense_multiply(PRODUCT_AB, 1, basis, projected, 0, axes);
    projected = matrix_of(projected.data, basis.rows, basis.rows);
    dense_multiply(PRODUCT_A_BT, 1, axes, basis, 0, projected);
    if (dense_eigen(run, projected, space->values)) {
        dense_multiply(PRODUCT_AB, 1, projected, basis, 0, axes);
        axes = limit ? weigh_axes(axes, space->values, limit) : axes;
        features_project(run, space->y, axes);
        space->y.columns = axes.rows;
    }
cleanup:
    scratch_free(&scratch);
    return run_ok(run);
}

static double filter_edge(const Subspace *space) {
    double weakest = 1, strongest = 0;
    for (size_t i = 0; i < space->y.columns; i++) {
        weakest = fmin(weakest, fabs(space->values[i]));
        strongest = fmax(strongest, fabs(space->values[i]));
    }
    return fmax(weakest, fmax(LEAST_EDGE, LEAST_EDGE_OF_LARGEST * fmin(strongest, 1)));
}

bool features_spectral(FeatureWork *work, MatrixF start, MatrixF block, MatrixF *out) {
    Run *run = work->run;
    Scratch scratch = {.run = run};
    Subspace space = {.work = work, .y = block};
    space.scale = scratch_alloc(&scratch, block.rows, sizeof(float));
    space.values = scratch_alloc(&scratch, block.columns, sizeof(double));
    for (size_t v = 0; v < block.rows && run_ok(run); v++) {
        space.scale[v] = sqrtf(work->degree[v]);
    }
    features_scale_rows(run, start, space.scale, block);
    float added = (float)(REGULARIZATION * work->mean_degree);
    for (size_t v = 0; v < block.rows && run_ok(run); v++) {
        space.scale[v] = work->degree[v] > 0 ? 1 / (sqrtf(work->degree[v] + added) * sqrtf(work->edge_weight[v])) : 1;
    }
    if (extract(&space, 0) && filter(&space, filter_edge(&space)) &&
        extract(&space, features_spectral_kept(block.columns))) {
        // An eigenvector grows with the root of a vertex's weights, which says nothing of where the vertex belongs.
        for (size_t v = 0; v < block.rows; v++) {
            space.scale[v] = 1 / sqrtf(work->edge_weight[v]);
        }
        *out = space.y;
        if (work->adjacency->weights) {
            features_scale_rows(run, space.y, space.scale, space.y);
        }
    }
    scratch_free(&scratch);
    return run_ok(run);
}

size_t features_spectral_columns(size_t block) {
    return block * (FILTER_DEGREE + 2);
}

// The last columns of a block converge slowest, and serve only to speed the others.
size_t features_spectral_kept(size_t block) {
    return block - block / 6;
}
