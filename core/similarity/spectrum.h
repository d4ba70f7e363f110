// Where every solver starts: the rank, and X₁, whose X₁ X₁ᵀ is the best approximation of S₁ = A Aᵀ + Aᵀ A at that rank.
#pragma once

#include "core/similarity/operator.h"
#include "core/similarity/similarity.h"

// In the operator's units.
typedef struct {
    Panel first;    // X₁: the eigenvectors, each times the square root of its value
    double *values; // S₁'s leading eigenvalues: those of X₁, then estimates from below of a few more
    uint32_t count;
    double noise_level;
    double radius; // ρ(A + Aᵀ)
    bool converged;
} Spectrum;

// Reports progress up to this.
#define SPECTRUM_PROGRESS 0.7

// The residual, over its value, that an eigenpair may have where one vector is as good as the next.
#define SPECTRUM_BULK_TOLERANCE 3e-2

// Whether it is both allowed and worthwhile to work in floats and to go easy on the noise bulk.
bool spectrum_is_rough(size_t rows, const SimilarityParams *params);

// The largest eigenvalue that counts as 0.
double spectrum_zero(double largest, bool single);

// ρ(A + Aᵀ) from below, for a `guess` whose first column is near S₁'s top eigenvector and has about this squared
// length.
double spectrum_estimate_radius(Run *run, const Operator *op, const SimilarityParams *params, Panel guess,
                                double square);

// The arrays are in `scratch`. A rehearsal gives X₁ the most columns that it can have.
bool spectrum_compute(Scratch *scratch, const Operator *op, const SimilarityParams *params, Spectrum *out);
