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

bool spectrum_compute(Run *run, const Operator *op, const SimilarityParams *params, Spectrum *out);
void spectrum_free(Spectrum *spectrum);

// The most columns that X₁ can have.
size_t spectrum_most_rank(size_t rows, const SimilarityParams *params);

size_t spectrum_memory(const GraphShape *shape, const SimilarityParams *params, unsigned threads);
