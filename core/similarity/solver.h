// The four ways from X₁ to the fixed point X Xᵀ = Π[X₁ X₁ᵀ + β² Γ[X Xᵀ]], and the stopping rule that they share.
#pragma once

#include "core/similarity/objective.h"
#include "core/similarity/spectrum.h"

typedef struct {
    LinearMap forward, backward; // A and Aᵀ
    bool symmetric;
    Panel first; // X₁
    double beta;
    // Done once the gradient's norm is at most `target`, or `tolerance` times its first value.
    double tolerance, target;
    uint32_t max_iterations;
    SimilarityStep *history; // room for max_iterations + 1; without it no progress is reported either

    uint32_t points; // recorded so far: one more than the iterations
    uint32_t products;
    SimilarityStep latest;
    bool converged;
} Solve;

// `x` holds the start, which for solve_subspace must be X₁, and gets the answer. A solver that cannot go on, because
// of rounding or the iteration limit, succeeds with `converged` false.
bool solve_lrbfgs(Run *run, Solve *solve, Panel x);
bool solve_rsd(Run *run, Solve *solve, Panel x);
bool solve_browet(Run *run, Solve *solve, Panel x);
bool solve_subspace(Run *run, Solve *solve, Panel x);

// Borrows X₁. The operator is left for solve_operator to set.
Solve solve_from_spectrum(const Spectrum *spectrum, const SimilarityParams *params);

// Runs the chosen solver on `op` from X₁.
bool solve_operator(Run *run, const Operator *op, SimilaritySolver solver, Solve *solve, Panel x);

// The rest is for the solvers.

// Notes the current point, and returns whether to take another step.
bool solve_continues(Run *run, Solve *solve, const Objective *f, double gradient_norm);

bool solve_forward(Run *run, Solve *solve, Panel x, Panel y);

// Does nothing if A is symmetric, where A x serves.
bool solve_backward(Run *run, Solve *solve, Panel x, Panel y);

// Lays out the terms around `x`, with room for its products. Check run_ok afterwards.
void solve_new_terms(Scratch *scratch, const Solve *solve, Panel x, Panel terms[TERMS]);

// Fills in those products and measures the objective.
bool solve_evaluate(Run *run, Solve *solve, const Panel terms[TERMS], Objective *f);

// out = in × weights, and its norm.
bool solve_combine_norm(Run *run, Panels in, Matrix weights, Panel out, double *norm);
