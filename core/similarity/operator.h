// The matrix A that the similarity is defined on: a Flow's weights between two diagonal scalings. The scalings are
// applied to the dense side of each product, so a graph without weights is multiplied by its pattern alone.
#pragma once

#include "core/linalg/panel.h"
#include "core/similarity/flow.h"

// diag(after) × weights × diag(before).
typedef struct {
    const Csr *weights;
    const double *before, *after;
} ScaledCsr;

typedef struct {
    ScaledCsr forward, backward; // A and Aᵀ, both divided by `unit`
    size_t rows, entries;
    bool symmetric;
    double unit; // keeps the fourth powers of raw weights in range
} Operator;

// With `normalize`, A is (D_out + t)^-½ W (D_in + t)^-½, where t is the mean degree. `flow` has at least one row and
// outlives the result, whose own arrays are in `scratch`.
bool operator_init(Scratch *scratch, const Flow *flow, bool normalize, Operator *out);

// Products with panels of one width and precision. Each function below is a LinearMap whose context is one of these.
typedef struct {
    const Operator *op;
    Panel scaled, middle;
} OperatorWork;

// Only operator_apply_s1 needs `two_steps`. Check run_ok afterwards.
OperatorWork operator_work(Scratch *scratch, const Operator *op, size_t columns, bool single, bool two_steps);

bool operator_apply(Run *run, void *work, Panel x, Panel y);            // A x
bool operator_apply_transposed(Run *run, void *work, Panel x, Panel y); // Aᵀ x
bool operator_apply_sum(Run *run, void *work, Panel x, Panel y);        // (A + Aᵀ) x
bool operator_apply_s1(Run *run, void *work, Panel x, Panel y);         // (A Aᵀ + Aᵀ A) x
