#include "core/similarity/solver.h"

#include "core/base/util.h"
#include "core/linalg/vector.h"

#include <math.h>

// A gradient under this share of the trace of S is rounding. It ends a solve whose start is already the answer.
static const double ROUNDING_SHARE = 1e-13;

static void report_progress(Run *run, const Solve *solve) {
    const SimilarityStep *first = (const SimilarityStep *)solve->history->data;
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
    solve->converged = gradient_norm <= fmax(solve->target, ROUNDING_SHARE * trace);
    if (solve->history && buffer_append(solve->history, &solve->latest, sizeof solve->latest)) {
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
    terms[TERM_FORWARD] = panel_new(scratch, x.rows, x.columns, false);
    terms[TERM_BACKWARD] = solve->symmetric ? terms[TERM_FORWARD] : panel_new(scratch, x.rows, x.columns, false);
}

bool solve_evaluate(Run *run, Solve *solve, const Panel terms[TERMS], Objective *f) {
    return solve_forward(run, solve, terms[TERM_X], terms[TERM_FORWARD]) &&
           solve_backward(run, solve, terms[TERM_X], terms[TERM_BACKWARD]) && objective_measure(run, f, terms);
}

bool solve_combine_norm(Run *run, Panels in, Matrix weights, Panel out, double *norm) {
    double square = 0;
    bool ok =
        panels_combine_into(run, in, weights, out) && vector_dot(run, panel_size(out), out.data, out.data, &square);
    *norm = sqrt(square);
    return ok;
}

static const struct {
    bool (*run)(Run *run, Solve *solve, Panel x);
    size_t panels, backward_panels; // of n × r; a symmetric A needs none of the second kind
    size_t widest, squares;         // in units of r and r²: the widest list of panels, and all small matrices
} SOLVERS[] = {
    [SOLVER_LRBFGS] = {solve_lrbfgs, 3, 1, 6, 40}, // and its pairs
    [SOLVER_RSD] = {solve_rsd, 5, 1, 6, 40},
    [SOLVER_BROWET] = {solve_browet, 2, 1, 4, 40},
    [SOLVER_SUBSPACE] = {solve_subspace, (size_t)2 * SUBSPACE_PANELS, SUBSPACE_PANELS, (size_t)3 * SUBSPACE_PANELS,
                         160},
};

Solve solve_from_spectrum(const Spectrum *spectrum, const SimilarityParams *params) {
    return (Solve){
        .first = spectrum->first,
        .beta = params->beta / spectrum->radius,
        .tolerance = params->tolerance,
        .max_iterations = params->max_iterations,
    };
}

bool solve_operator(Run *run, const Operator *op, SimilaritySolver solver, Solve *solve, Panel x) {
    Scratch scratch = {.run = run};
    OperatorWork work = operator_work(&scratch, op, x.columns, false, false);
    Solve own = *solve;
    own.forward = (LinearMap){operator_apply, &work};
    own.backward = (LinearMap){operator_apply_transposed, &work};
    own.symmetric = op->symmetric;
    bool ok =
        run_ok(run) && vector_copy(run, panel_size(x), 1, own.first.data, x.data) && SOLVERS[solver].run(run, &own, x);
    own.forward = own.backward = (LinearMap){0};
    *solve = own;
    scratch_free(&scratch);
    return ok;
}

size_t solve_memory(const SimilarityParams *params, size_t rows, size_t rank, bool symmetric, unsigned threads) {
    SimilaritySolver solver = params->solver;
    size_t panels = SOLVERS[solver].panels + (symmetric ? 0 : SOLVERS[solver].backward_panels);
    panels += solver == SOLVER_LRBFGS ? 2 * lrbfgs_pairs(params->tolerance) : 0;
    size_t numbers = rows * (panels * rank + operator_work_columns(rank)) + SOLVERS[solver].squares * rank * rank;
    return numbers * sizeof(double) + panels_memory(rows, SOLVERS[solver].widest * rank, rank, threads);
}
