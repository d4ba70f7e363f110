#include "core/similarity/objective.h"

#include "core/linalg/small.h"

Objective objective_new(Scratch *scratch, size_t rank, double beta, bool symmetric) {
    Objective f = {.beta_squared = beta * beta, .symmetric = symmetric};
    f.cross = matrix_new(scratch, TERMS * rank, rank);
    f.inverse_root = matrix_new(scratch, rank, rank);
    f.gradient = matrix_new(scratch, objective_terms(&f) * rank, rank);
    return f;
}

static void mirror_forward(Matrix stacked) {
    small_transpose(1, objective_part(stacked, TERM_FORWARD), objective_part(stacked, TERM_BACKWARD));
}

bool objective_measure(Run *run, Objective *f, const Panel terms[TERMS]) {
    Matrix measured = matrix_rows(f->cross, 0, TERM_BACKWARD * f->cross.columns);
    if (!panels_cross(run, (Panels){terms, TERM_BACKWARD}, terms[TERM_X], measured)) {
        return false;
    }
    mirror_forward(f->cross);
    return true;
}

// ∇f = X₁ X₁ᵀ - X Xᵀ + β² (A X Xᵀ Aᵀ + Aᵀ X Xᵀ A) is a sum of these times term termᵀ.
static double term_factor(const Objective *f, size_t term) {
    return term == TERM_X ? -1 : term == TERM_FIRST ? 1 : f->beta_squared * (f->symmetric ? 2 : 1);
}

bool objective_prepare(Objective *f) {
    if (!small_inverse_cholesky(objective_part(f->cross, TERM_X), f->inverse_root)) {
        return false;
    }
    for (size_t term = 0; term < objective_terms(f); term++) {
        dense_multiply(PRODUCT_AB, 2 * term_factor(f, term), objective_part(f->cross, term), f->inverse_root, 0,
                       objective_part(f->gradient, term));
    }
    return true;
}

// The objective is this form of `cross` with itself.
static double form(const Objective *f, Matrix a, Matrix b) {
    return small_dot(objective_part(a, TERM_FIRST), objective_part(b, TERM_FIRST)) -
           small_dot(objective_part(a, TERM_X), objective_part(b, TERM_X)) / 2 +
           small_dot(objective_part(a, TERM_FORWARD), objective_part(b, TERM_FORWARD)) * f->beta_squared;
}

double objective_value(const Objective *f) {
    return form(f, f->cross, f->cross);
}

// The parts of a line's `cross`: E times X, X₁, A X, E and A E, and then A E times X.
enum { LINE_STEP = TERM_BACKWARD, LINE_STEP_FORWARD, LINE_BACKWARD, LINE_PARTS };

ObjectiveLine objective_line_new(Scratch *scratch, size_t rank) {
    return (ObjectiveLine){
        .cross = matrix_new(scratch, LINE_PARTS * rank, rank),
        .first = matrix_new(scratch, TERMS * rank, rank),
        .second = small_zeroed(scratch, TERMS * rank, rank),
    };
}

bool objective_line_measure(Run *run, const Objective *f, const Panel terms[TERMS], Panel step, Panel step_forward,
                            ObjectiveLine *line) {
    Panel all[LINE_BACKWARD] = {terms[TERM_X], terms[TERM_FIRST], terms[TERM_FORWARD], step, step_forward};
    size_t rank = step.columns;
    Matrix backward = objective_part(line->cross, LINE_BACKWARD);
    if (!panels_cross(run, (Panels){all, LINE_BACKWARD}, step, matrix_rows(line->cross, 0, LINE_BACKWARD * rank)) ||
        (!f->symmetric && !panels_cross(run, (Panels){&step_forward, 1}, terms[TERM_X], backward))) {
        return false;
    }
    if (f->symmetric) {
        small_transpose(1, objective_part(line->cross, TERM_FORWARD), backward);
    }
    small_copy(1, matrix_rows(line->cross, 0, LINE_STEP * rank), matrix_rows(line->first, 0, LINE_STEP * rank));
    small_add_transpose(1, objective_part(line->cross, TERM_X), objective_part(line->first, TERM_X));
    small_add(1, backward, objective_part(line->first, TERM_FORWARD));
    mirror_forward(line->first);
    small_copy(1, objective_part(line->cross, LINE_STEP), objective_part(line->second, TERM_X));
    small_copy(1, objective_part(line->cross, LINE_STEP_FORWARD), objective_part(line->second, TERM_FORWARD));
    mirror_forward(line->second);

    line->coefficient[0] = form(f, line->first, line->first) + 2 * form(f, f->cross, line->second);
    line->coefficient[1] = 2 * form(f, line->first, line->second);
    line->coefficient[2] = form(f, line->second, line->second);
    return true;
}

void objective_advance(Objective *f, const ObjectiveLine *line, double t) {
    small_add(t, line->first, f->cross);
    small_add(t * t, line->second, f->cross);
}
