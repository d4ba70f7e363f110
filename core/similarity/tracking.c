#include "core/similarity/tracking.h"

#include "core/linalg/small.h"
#include "core/linalg/vector.h"
#include "core/similarity/solver.h"

#include <math.h>

// The first step gives a new vertex its row, and the second passes that on to its neighbours.
enum { FEWEST_STEPS = 2, MOST_STEPS = 8 };

// `out` gets a basis, which is not orthonormal, of the earlier X₁'s span. False if X has lost rank. X is divided
// by its norm, since it may come from weights of any scale.
static bool recover_span(Run *run, const Operator *op, Matrix factors, double norm, double beta, Panel out) {
    SCOPED(scratch_free) Scratch scratch = {.run = run};
    Panel x = panel_like(&scratch, out), earlier = panel_of(factors), terms[TERMS];
    Matrix scaling = matrix_new(&scratch, x.columns, x.columns);
    OperatorWork work = operator_work(&scratch, op, x.columns, x.single, false);
    Solve solve = {{operator_apply, &work}, {operator_apply_transposed, &work}, op->symmetric, .first = x};
    Objective f = objective_new(&scratch, x.columns, beta, op->symmetric);
    solve_new_terms(&scratch, &solve, x, terms);
    panels_rehearse(run, TERMS * x.columns, x);
    if (!run_ok(run)) {
        return false;
    }
    small_set_diagonal(scaling, 1 / norm);
    if (!panels_combine_into(run, (Panels){&earlier, 1}, scaling, x) || !solve_evaluate(run, &solve, terms, &f) ||
        !objective_prepare(&f)) {
        return false;
    }
    small_set_diagonal(objective_part(f.gradient, TERM_FIRST), 0);
    return panels_combine_into(run, (Panels){terms, objective_terms(&f)}, f.gradient, out);
}

typedef struct {
    Run *run;
    OperatorWork work;
    Panel basis, image; // Q, and S₁ Q
    Matrix vectors;     // of Qᵀ S₁ Q, one to a row
    double *values;
    Matrix gram, spare;
} Iteration;

// Takes the image as the next basis.
static bool step(Iteration *it) {
    panel_swap(&it->basis, &it->image);
    return panels_orthonormalize(it->run, (Panels){&it->basis, 1}, 0, it->spare) &&
           operator_apply_s1(it->run, &it->work, it->basis, it->image) &&
           panels_cross(it->run, (Panels){&it->basis, 1}, it->image, it->vectors) &&
           dense_eigen(it->run, it->vectors, it->values) &&
           it->values[it->basis.columns - 1] > spectrum_zero(it->values[0], it->basis.single);
}

// Whether each Ritz pair's residual is within the allowance. Its square is ‖S₁ Q v‖² less that of the value.
static bool has_settled(Iteration *it) {
    bool settled = panels_cross(it->run, (Panels){&it->image, 1}, it->image, it->gram);
    if (settled) {
        dense_multiply(PRODUCT_AB, 1, it->vectors, it->gram, 0, it->spare);
    }
    for (size_t i = 0; settled && i < it->gram.rows; i++) {
        double square = small_dot(matrix_rows(it->spare, i, i + 1), matrix_rows(it->vectors, i, i + 1));
        settled = sqrt(square) <= it->values[i] * hypot(1, SPECTRUM_BULK_TOLERANCE);
    }
    return settled;
}

// The image is a step further than the basis, and nearer the truth, but on an unchanged graph no step is wanted.
static bool write_factor(Iteration *it, bool from_image, Panel out) {
    for (size_t i = 0; i < out.columns; i++) {
        small_transpose(pow(it->values[i], from_image ? -0.5 : 0.5), matrix_rows(it->vectors, i, i + 1),
                        matrix_columns(it->spare, i, i + 1));
    }
    return panels_combine_into(it->run, (Panels){from_image ? &it->image : &it->basis, 1}, it->spare, out);
}

static bool iterate(Iteration *it, bool changed, Panel out) {
    if (!changed) {
        return step(it) && write_factor(it, false, out);
    }
    for (size_t steps = 1; steps <= MOST_STEPS && step(it); steps++) {
        if (steps >= FEWEST_STEPS && has_settled(it)) {
            return write_factor(it, true, out);
        }
    }
    return false;
}

bool spectrum_track(Scratch *scratch, const Operator *op, const SimilarityParams *params, const SimilarityPast *past,
                    Spectrum *out) {
    Run *run = scratch->run;
    size_t rank = past->factors.columns;
    bool single = params->normalize;
    *out = (Spectrum){.first = panel_new(scratch, op->rows, rank, single),
                      .values = scratch_alloc(scratch, rank, sizeof(double)),
                      .count = rank,
                      .noise_level = past->noise_level / op->unit / op->unit,
                      .converged = true};
    SCOPED(scratch_free) Scratch own = {.run = run};
    Iteration it = {run, .image = panel_new(&own, op->rows, rank, single), .values = out->values};
    double square = 1;
    if (vector_dot(run, panel_of(past->factors), panel_of(past->factors), &square) && !isnormal(square)) {
        return false;
    }
    double radius = spectrum_estimate_radius(run, op, params, panel_of(past->factors), square / (double)rank);
    bool recovered = recover_span(run, op, past->factors, sqrt(square), params->beta / radius, it.image);
    it.work = operator_work(&own, op, rank, single, true);
    it.basis = panel_new(&own, op->rows, rank, single);
    it.vectors = matrix_new(&own, rank, rank);
    it.gram = matrix_new(&own, rank, rank);
    it.spare = matrix_new(&own, rank, rank);
    if (!recovered || !run_ok(run) || !iterate(&it, past->changed, out->first)) {
        return false;
    }
    out->radius = fmax(radius, sqrt(out->values[0]));
    return true;
}
