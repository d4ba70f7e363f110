// Where every solver starts: the rank, and X₁, whose X₁ X₁ᵀ is the best approximation of S₁ = A Aᵀ + Aᵀ A at that rank.
#pragma once

#include "core/similarity/operator.h"
#include "core/similarity/similarity.h"

// In the operator's units.
typedef struct {
    Panel first;    // X₁, in doubles: the eigenvectors, each times the square root of its value
    double *values; // S₁'s leading eigenvalues: those of X₁, then estimates from below of a few more
    uint32_t count;
    double noise_level;
    double radius; // ρ(A + Aᵀ)
    bool converged;
} Spectrum;

// Reports progress up to this.
#define SPECTRUM_PROGRESS 0.7

// The arrays are in `scratch`. A rehearsal gives X₁ the most columns that it can have.
bool spectrum_compute(Scratch *scratch, const Operator *op, const SimilarityParams *params, Spectrum *out);
