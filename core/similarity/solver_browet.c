// The iteration of Browet et al. (Eq. 5): X becomes the best rank-r factor of Y Yᵀ, for Y = [X₁, β A X, β Aᵀ X].
// Y's right singular vectors come from its Gram matrix, at a fraction of the cost of the paper's QR and SVD.
#include "core/similarity/solver.h"

#include "core/linalg/small.h"

#include <math.h>

typedef struct {
    Panel terms[TERMS];
    Objective f;
    Matrix gram, weights;
    double *values;
} Browet;

static bool project(Run *run, Browet *b) {
    Panels y = {b->terms + TERM_FIRST, objective_terms(&b->f) - TERM_FIRST};
    size_t rank = b->weights.columns;
    // For a symmetric A, one panel stands for both products.
    double beta = sqrt(b->f.beta_squared * (b->f.symmetric ? 2 : 1));
    for (size_t j = 0; j < y.count; j++) {
        size_t end = (j + 1) * rank;
        if (!panels_cross(run, (Panels){y.at, j + 1}, y.at[j], matrix_rows(b->weights, 0, end))) {
            return false;
        }
        for (size_t i = 0; i <= j; i++) {
            double factor = (i > 0 ? beta : 1) * (j > 0 ? beta : 1);
            small_copy(factor, objective_part(b->weights, i), small_block(b->gram, i * rank, j * rank, rank, rank));
            small_transpose(factor, objective_part(b->weights, i),
                            small_block(b->gram, j * rank, i * rank, rank, rank));
        }
    }
    if (!dense_eigen(run, b->gram, b->values)) {
        return false;
    }
    for (size_t i = 0; i < y.count; i++) {
        small_transpose(i > 0 ? beta : 1, small_block(b->gram, 0, i * rank, rank, rank), objective_part(b->weights, i));
    }
    return panels_combine_into(run, y, b->weights, b->terms[TERM_X]);
}

bool solve_browet(Run *run, Solve *solve, Panel x) {
    SCOPED(scratch_free) Scratch scratch = {.run = run};
    Browet b = {.f = objective_new(&scratch, x.columns, solve->beta, solve->symmetric)};
    size_t terms = objective_terms(&b.f), wide = (terms - TERM_FIRST) * x.columns;
    b.gram = matrix_new(&scratch, wide, wide);
    b.weights = matrix_new(&scratch, wide, x.columns);
    b.values = scratch_alloc(&scratch, wide, sizeof(double));
    Panel gradient = panel_like(&scratch, x);
    solve_new_terms(&scratch, solve, x, b.terms);
    if (run->rehearsal) {
        panels_rehearse(run, b.f.gradient.rows, x);
        dense_eigen(run, b.gram, b.values);
    }
    for (bool going = run_ok(run); going;) {
        double norm = 0;
        going = solve_evaluate(run, solve, b.terms, &b.f) && objective_prepare(&b.f) &&
                solve_combine_norm(run, (Panels){b.terms, terms}, b.f.gradient, gradient, &norm) &&
                solve_continues(run, solve, &b.f, norm) && project(run, &b);
    }
    return run_ok(run);
}
