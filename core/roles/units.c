#include "core/roles/units.h"

#include "core/linalg/dense.h"
#include "core/linalg/sums.h"

#include <float.h>
#include <math.h>

enum { ROW_GRAIN = 4096 };
// Of the mean length. 7% of cora's rows are shorter; runs agree less on it at a fifth of this, and at five times.
static const double SHORTEST = 0.015;
static const double NEGLIGIBLE = 1e-12; // squares of less are subnormal floats, which are slow

typedef struct {
    Matrix factors;
    MatrixF units;
    double mean_length;
} Scaling;

static void add_lengths(void *context, size_t begin, size_t end, unsigned slot, Matrix mean) {
    (void)slot;
    const Scaling *scaling = context;
    for (size_t row = begin; row < end; row++) {
        *mean.data += dense_row_length(scaling->factors, row) / (double)scaling->factors.rows;
    }
}

static void scale_rows(void *context, size_t begin, size_t end, unsigned slot) {
    (void)slot;
    const Scaling *scaling = context;
    double shortest = fmax(SHORTEST * scaling->mean_length, DBL_MIN);
    for (size_t row = begin; row < end; row++) {
        double scale = 1 / fmax(dense_row_length(scaling->factors, row), shortest);
        for (size_t c = 0; c < scaling->factors.columns; c++) {
            double value = matrix_row(scaling->factors, row)[c] * scale;
            matrixf_row(scaling->units, row)[c] = fabs(value) > NEGLIGIBLE ? (float)value : 0;
        }
    }
}

bool units_fill(Run *run, Matrix factors, MatrixF units) {
    Scaling scaling = {factors, units, 0};
    return sums_by_block(run, factors.rows, ROW_GRAIN, add_lengths, &scaling, matrix_of(&scaling.mean_length, 1, 1)) &&
           parallel_for(run, factors.rows, ROW_GRAIN, scale_rows, &scaling);
}
