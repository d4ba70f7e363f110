// The paper's objective f(S) = ⟨S, X₁ X₁ᵀ - S / 2 + β² A S Aᵀ⟩ (Eq. 7) at S = X Xᵀ. It and its gradient depend on X,
// A X and Aᵀ X through a few r × r matrices.
#pragma once

#include "core/linalg/panel.h"

// The panels that the gradient is a combination of. The last is left out if A is symmetric.
enum { TERM_X, TERM_FIRST, TERM_FORWARD, TERM_BACKWARD, TERMS };

typedef struct {
    double beta_squared;
    bool symmetric;
    Matrix cross; // the terms' transposes times X, stacked: Xᵀ X, X₁ᵀ X, Xᵀ Aᵀ X and Xᵀ A X
    // From objective_prepare:
    Matrix inverse_root; // R⁻¹, where Xᵀ X = Rᵀ R
    Matrix gradient; // terms × this is 2 ∇f X R⁻¹: the gradient of Eq. 24, scaled so that Eq. 14 is the plain norm
} Objective;

// Check run_ok afterwards.
Objective objective_new(Scratch *scratch, size_t rank, double beta, bool symmetric);

static inline size_t objective_terms(const Objective *f) {
    return f->symmetric ? TERMS - 1 : TERMS;
}

// One term's rows of a stacked matrix.
static inline Matrix objective_part(Matrix stacked, size_t term) {
    return matrix_rows(stacked, term * stacked.columns, (term + 1) * stacked.columns);
}

// Sets `cross`.
bool objective_measure(Run *run, Objective *f, const Panel terms[TERMS]);

// False if X has lost rank.
bool objective_prepare(Objective *f);

double objective_value(const Objective *f);

// The objective along X + t E, which is a quartic in t.
typedef struct {
    Matrix cross;          // of the terms, E and A E, with E
    Matrix first, second;  // what multiplies t and t² in Objective's `cross`
    double coefficient[3]; // of t², t³ and t⁴
} ObjectiveLine;

ObjectiveLine objective_line_new(Scratch *scratch, size_t rank);

// Does not read Aᵀ X, so `step_forward` may have its panel.
bool objective_line_measure(Run *run, const Objective *f, const Panel terms[TERMS], Panel step, Panel step_forward,
                            ObjectiveLine *line);

// f(t) - f(0), given the slope at 0. It subtracts no two values of f, so it stays accurate far below f's rounding.
static inline double objective_line_gain(const ObjectiveLine *line, double slope, double t) {
    return t * (slope + t * (line->coefficient[0] + t * (line->coefficient[1] + t * line->coefficient[2])));
}

// Makes `cross` that of X + t E.
void objective_advance(Objective *f, const ObjectiveLine *line, double t);
