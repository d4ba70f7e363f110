#include "core/gne/features/principal.h"

#include "core/base/parallel.h"
#include "core/base/scope.h"
#include "core/base/util.h"
#include "core/linalg/small.h"
#include "core/linalg/tall.h"

#include <math.h>

enum { SAMPLE_ROWS = 1 << 14 };
static const double VARIANCE_ROUNDING = 1e-6; // of the largest

size_t features_sample_step(size_t rows) {
    size_t step = MAX(rows / SAMPLE_ROWS, 1);
    return step - (step % 2 == 0); // an odd step sees both sides of a graph whose vertices alternate
}

Matrix features_gram_new(Scratch *scratch, size_t columns) {
    if (scratch->run->rehearsal) {
        matrix_new(scratch, columns, columns);
    }
    return matrix_new(scratch, columns, columns);
}

MatrixF features_projector(Scratch *scratch, Matrix axes) {
    MatrixF projector = matrixf_new(scratch, axes.columns, axes.rows);
    for (size_t i = 0; i < axes.rows && run_ok(scratch->run); i++) {
        const double *axis = matrix_row(axes, i);
        double skew = 0;
        for (size_t j = 0; j < axes.columns; j++) {
            skew += axis[j] * axis[j] * axis[j];
        }
        for (size_t j = 0; j < axes.columns; j++) {
            matrixf_row(projector, j)[i] = (float)(skew < 0 ? -axis[j] : axis[j]);
        }
    }
    return projector;
}

MatrixF features_principal_axes(Scratch *scratch, Matrix gram, size_t limit, double cap) {
    Run *run = scratch->run;
    double *variance = scratch_alloc(scratch, gram.rows, sizeof(double)), total = 0;
    size_t most = MIN(limit, gram.rows), kept = 0;
    if (!(run->rehearsal || run_ok(run)) || !dense_eigen(run, gram, variance)) {
        return features_projector(scratch, matrix_of(NULL, most, gram.columns));
    }
    while (kept < most && variance[kept] > VARIANCE_ROUNDING * variance[0]) {
        total += variance[kept++];
    }
    for (size_t i = 0; i < kept; i++) {
        Matrix axis = matrix_rows(gram, i, i + 1);
        small_copy(1 / sqrt(1 + variance[i] * (double)kept / (cap * total)), axis, axis);
    }
    return features_projector(scratch, matrix_rows(gram, 0, kept));
}

bool features_principal(Run *run, MatrixF *x, size_t limit) {
    SCOPED(scratch_free) Scratch scratch = {.run = run};
    size_t step = features_sample_step(x->rows);
    MatrixF sample = {x->data, parallel_blocks(x->rows, step), x->columns, x->stride * step};
    Matrix gram = features_gram_new(&scratch, x->columns);
    tall_cross(run, sample, sample, gram);
    MatrixF axes = features_principal_axes(&scratch, gram, limit, INFINITY);
    bool ok = tall_transform(run, *x, axes);
    x->columns = axes.columns;
    return ok;
}
