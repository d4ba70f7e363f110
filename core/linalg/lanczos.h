// The leading eigenpairs of a symmetric positive semidefinite operator, by block Lanczos with thick restarts (Wu
// and Simon, 2000). The caller takes steps until the Ritz pairs suit it, so it may choose how many it wants as they
// appear. With a basis of k columns, a step costs one product and O(rows × k × width).
#pragma once

#include "core/linalg/panel.h"

typedef struct {
    size_t rows;
    size_t width;       // of a block
    size_t most_wanted; // pairs
    bool single;
} LanczosShape;

typedef struct {
    // The Ritz pairs, largest first. The basis may have zero columns, which give zero pairs.
    size_t count;
    double *values;
    double *residuals; // ‖M v - value v‖
    bool exhausted;    // M maps the basis into itself

    Scratch scratch;
    LinearMap map;
    Panel *panels; // the basis, then the block that the next step adds to it
    size_t used, capacity;
    size_t first_coupled;
    Matrix projection; // of M on the basis
    Matrix vectors;    // its eigenvectors, one to a row
    Matrix coefficients;
} Lanczos;

// Call lanczos_free even if this fails. A rehearsal of it covers the steps.
bool lanczos_init(Run *run, LinearMap map, LanczosShape shape, Lanczos *out);
void lanczos_free(Lanczos *lanczos);

// Keeps the first `keep` pairs, which must have converged, and goes on from a random block. Call it once with 0 to
// begin. One such block finds at most `width` copies of a repeated eigenvalue.
bool lanczos_probe(Run *run, Lanczos *lanczos, size_t keep, uint64_t seed);

// One product with M. A restart keeps at least the first `wanted` pairs.
bool lanczos_step(Run *run, Lanczos *lanczos, size_t wanted);

// The first out.columns Ritz vectors, each times the square root of its value.
bool lanczos_factor(Run *run, Lanczos *lanczos, Panel out);

// The largest eigenvalue of any symmetric operator, by plain Lanczos, which holds three vectors.
typedef struct {
    size_t max_steps;
    double tolerance; // on the residual, over the value
} LargestLimits;

typedef struct {
    double value; // never above the truth
    double residual;
} Largest;

// `start` is one column, and is overwritten.
bool lanczos_largest(Run *run, LinearMap map, Panel start, LargestLimits limits, Largest *out);
