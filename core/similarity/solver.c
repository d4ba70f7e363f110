#include "core/similarity/solver.h"

#include "core/linalg/vector.h"

#include <math.h>

// A gradient under this share of the trace of S is rounding. It ends a solve whose start is already the answer.
static const double ROUNDING_SHARE[] = {[false] = 1e-13, [true] = 1e-7}; // by whether the panels are floats

static void report_progress(Run *run, const Solve *solve) {
    const SimilarityStep *first = solve->history;
    double done = log(first->gradient_norm / solve->latest.gradient_norm) / log(first->gradient_norm / solve->target);
    if (done > 0 && done < 1) {
        run_progress(run, fmax(run->fraction, SPECTRUM_PROGRESS + (1 - SPECTRUM_PROGRESS) * done));
    }
}

bool solve_continues(Run *run, Solve *solve, const Objective *f, double gradient_norm) {
    if (!isfinite(gradient_norm)) {
        return run_fail(run, ERROR_NUMERIC, "the similarity is not finite; lower beta");
    }
    if (solve->points++ == 0) {
        solve->target = fmax(solve->target, solve->tolerance * gradient_norm);
    }
    double trace = 0;
    for (size_t i = 0; i < f->cross.columns; i++) {
        trace += matrix_row(objective_part(f->cross, TERM_X), i)[i];
    }
    solve->latest = (SimilarityStep){objective_value(f), gradient_norm};
    solve->converged = gradient_norm <= fmax(solve->target, ROUNDING_SHARE[solve->first.single] * trace);
    if (solve->history) {
        solve->history[solve->points - 1] = solve->latest;
        report_progress(run, solve);
    }
    return run_ok(run) && !solve->converged && solve->points <= solve->max_iterations;
}

bool solve_forward(Run *run, Solve *solve, Panel x, Panel y) {
    solve->products++;
    return solve->forward.apply(run, solve->forward.context, x, y);
}

bool solve_backward(Run *run, Solve *solve, Panel x, Panel y) {
    if (solve->symmetric) {
        return true;
    }
    solve->products++;
    return solve->backward.apply(run, solve->backward.context, x, y);
}

void solve_new_terms(Scratch *scratch, const Solve *solve, Panel x, Panel terms[TERMS]) {
    terms[TERM_X] = x;
    terms[TERM_FIRST] = solve->first;
    terms[TERM_FORWARD] = panel_like(scratch, x);
    terms[TERM_BACKWARD] = solve->symmetric ? terms[TERM_FORWARD] : panel_like(scratch, x);
}

bool solve_evaluate(Run *run, Solve *solve, const Panel terms[TERMS], Objective *f) {
    return solve_forward(run, solve, terms[TERM_X], terms[TERM_FORWARD]) &&
           solve_backward(run, solve, terms[TERM_X], terms[TERM_BACKWARD]) && objective_measure(run, f, terms);
}

bool solve_combine_norm(Run *run, Panels in, Matrix weights, Panel out, double *norm) {
    double square = 0;
    bool ok = panels_combine_into(run, in, weights, out) && vector_dot(run, out, out, &square);
    *norm = sqrt(square);
    return ok;
}

static bool (*const SOLVERS[])(Run *run, Solve *solve, Panel x) = {[SOLVER_LRBFGS] = solve_lrbfgs,
                                                                   [SOLVER_RSD] = solve_rsd,
                                                                   [SOLVER_BROWET] = solve_browet,
                                                                   [SOLVER_SUBSPACE] = solve_subspace};

Solve solve_from_spectrum(const Spectrum *spectrum, const SimilarityParams *params) {
    return (Solve){
        .first = spectrum->first,
        .beta = params->beta / spectrum->radius,
        .tolerance = params->tolerance,
        .max_iterations = params->max_iterations,
    };
}

bool solve_operator(Run *run, const Operator *op, SimilaritySolver solver, Solve *solve, Panel x) {
    SCOPED(scratch_free) Scratch scratch = {.run = run};
    OperatorWork work = operator_work(&scratch, op, x.columns, x.single, false);
    Solve own = *solve;
    own.forward = (LinearMap){operator_apply, &work};
    own.backward = (LinearMap){operator_apply_transposed, &work};
    own.symmetric = op->symmetric;
    vector_copy(run, 1, own.first, x);
    bool ok = SOLVERS[solver](run, &own, x);
    own.forward = own.backward = (LinearMap){0};
    *solve = own;
    return ok;
}
