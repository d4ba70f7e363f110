// Block Gram-Schmidt with two sweeps over the rows to a pass. The first gives H = Vᵀ W and Wᵀ W; the Gram matrix of
// what is left of W is then Wᵀ W - Hᵀ H, and its eigenvectors say how to normalise it in the second. A pass that
// cancels much is inexact, so passes repeat until one cancels little.
#include "core/linalg/panel.h"

#include "core/linalg/small.h"

#include <math.h>

enum { MAX_PASSES = 6, ROUNDING_UNITS = 16, DROP_MARGIN = 4, HARMLESS_UNITS = 64 };

// A pass is the last if every direction keeps this share of the largest squared norm.
static const double SETTLED_SHARE = 0.2;

typedef struct {
    Panels all;
    Matrix coefficients;
    Matrix cross, weights; // as large as `coefficients`
    Matrix vectors, turned;
    double *values;
    double first_norm; // of W's longest column
} Orthogonalizer;

// Sets the new W's coefficients `own`, and `normalizer`, which maps what is left of W to it. Returns the least
// squared norm of a direction that is kept.
static double scale_directions(const Orthogonalizer *o, double largest, Matrix own, Matrix normalizer) {
    double rounding = ROUNDING_UNITS * panel_epsilon(o->all.at[0].single), least = INFINITY;
    dense_multiply(PRODUCT_AB, 1, o->vectors, own, 0, o->turned);
    for (size_t k = 0; k < own.rows; k++) {
        double norm = sqrt(fmax(o->values[k], rounding * largest));
        Matrix row = matrix_rows(o->turned, k, k + 1);
        bool kept = norm * sqrt(small_dot(row, row)) > DROP_MARGIN * rounding * o->first_norm;
        small_copy(kept ? norm : 0, row, matrix_rows(own, k, k + 1));
        small_transpose(kept ? 1 / norm : 0, matrix_rows(o->vectors, k, k + 1), matrix_columns(normalizer, k, k + 1));
        least = kept ? fmin(least, o->values[k]) : least;
    }
    return least;
}

// Whether `cross`, which is [V W]ᵀ W, shows that a second sweep would change W by no more than rounding.
static bool is_orthonormal(Matrix cross, bool single) {
    double worst = 0;
    for (size_t i = 0; i < cross.rows; i++) {
        for (size_t j = 0; j < cross.columns; j++) {
            worst = fmax(worst, fabs(matrix_row(cross, i)[j] - (i + cross.columns == cross.rows + j)));
        }
    }
    return worst <= HARMLESS_UNITS * panel_epsilon(single);
}

static bool orthogonalize_once(Run *run, Orthogonalizer *o, size_t first, bool *settled) {
    Panels used = {o->all.at + first, o->all.count - first};
    Panel w = used.at[used.count - 1];
    size_t end = o->coefficients.rows, middle = end - w.columns, begin = 0;
    for (size_t p = 0; p < first; p++) {
        begin += o->all.at[p].columns;
    }
    if (!panels_cross(run, used, w, matrix_rows(o->cross, begin, end))) {
        return false;
    }
    if (first == 0 && is_orthonormal(o->cross, w.single)) {
        return *settled = true;
    }
    Matrix overlap = matrix_rows(o->cross, begin, middle), own = matrix_rows(o->coefficients, middle, end);
    small_copy(1, matrix_rows(o->cross, middle, end), o->vectors);
    double largest = 0;
    for (size_t k = 0; k < w.columns; k++) {
        largest = fmax(largest, matrix_row(o->vectors, k)[k]);
    }
    o->first_norm = o->first_norm > 0 ? o->first_norm : sqrt(largest);
    if (overlap.rows > 0) {
        dense_multiply(PRODUCT_AT_B, -1, overlap, overlap, 1, o->vectors);
        dense_multiply(PRODUCT_AB, 1, overlap, own, 1, matrix_rows(o->coefficients, begin, middle));
    }
    if (!dense_eigen(run, o->vectors, o->values)) {
        return false;
    }
    Matrix normalizer = matrix_rows(o->weights, middle, end);
    *settled = scale_directions(o, largest, own, normalizer) >= SETTLED_SHARE * largest && first == 0;
    if (overlap.rows > 0) {
        dense_multiply(PRODUCT_AB, -1, overlap, normalizer, 0, matrix_rows(o->weights, begin, middle));
    }
    return panels_combine_into(run, used, matrix_rows(o->weights, begin, end), w);
}

static Orthogonalizer orthogonalizer_new(Scratch *scratch, Panels all, Matrix coefficients) {
    size_t wide = coefficients.rows, narrow = coefficients.columns;
    return (Orthogonalizer){
        .all = all,
        .coefficients = coefficients,
        .cross = matrix_new(scratch, wide, narrow),
        .weights = matrix_new(scratch, wide, narrow),
        .vectors = matrix_new(scratch, narrow, narrow),
        .turned = matrix_new(scratch, narrow, narrow),
        .values = scratch_alloc(scratch, narrow, sizeof(double)),
    };
}

bool panels_orthonormalize(Run *run, Panels all, size_t first_coupled, Matrix coefficients) {
    SCOPED(scratch_free) Scratch scratch = {.run = run};
    Orthogonalizer o = orthogonalizer_new(&scratch, all, coefficients);
    small_set_diagonal(coefficients, 0);
    small_set_diagonal(matrix_rows(coefficients, coefficients.rows - coefficients.columns, coefficients.rows), 1);
    bool ok = run_ok(run), settled = false;
    for (int pass = 0; ok && !settled && pass < MAX_PASSES; pass++) {
        ok = orthogonalize_once(run, &o, pass == 0 ? first_coupled : 0, &settled);
    }
    return ok;
}

void panels_rehearse(Run *run, size_t wide, Panel narrow) {
    if (run->rehearsal) {
        SCOPED(scratch_free) Scratch scratch = {.run = run};
        Orthogonalizer o = orthogonalizer_new(&scratch, (Panels){&narrow, 1}, matrix_of(NULL, wide, narrow.columns));
        panels_cross(run, o.all, narrow, o.cross);
        panels_combine_into(run, o.all, o.weights, narrow);
    }
}
