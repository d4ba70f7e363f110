// Stage 1: the low-rank similarity S = X Xᵀ of Marchand et al., in which two vertices are alike if they
// reach alike vertices by alike patterns of steps along and against the edges. It is the fixed point of
// S = Π[S₁ + β² (A S Aᵀ + Aᵀ S A)], where S₁ = A Aᵀ + Aᵀ A and Π truncates to rank r. An iteration takes O(m r + n r²)
// time, and memory is O(m + n r).
#pragma once

#include "core/linalg/matrix.h"
#include "core/similarity/flow.h"

enum { SIMILARITY_MAX_RANK = 256, SIMILARITY_MAX_AUTOMATIC_RANK = 32 };

typedef enum { SOLVER_LRBFGS, SOLVER_RSD, SOLVER_BROWET, SOLVER_SUBSPACE } SimilaritySolver;

// The similarity of an earlier graph, under the same parameters.
typedef struct {
    Matrix factors; // by row of today's Flow, with zeros for a vertex that had none
    double noise_level;
    bool changed; // the graph has
    bool review;  // search too, and follow these factors only if they are about as good as what that finds
} SimilarityPast;

typedef struct {
    uint32_t rank; // 0 chooses it
    SimilaritySolver solver;
    double beta;    // a fraction of the bound 1 / ρ(A + Aᵀ)
    bool normalize; // divide by the regularised degrees
    double tolerance;
    uint32_t max_iterations;
    uint64_t seed;
    const SimilarityPast *past; // may be NULL
} SimilarityParams;

typedef struct {
    double objective, gradient_norm;
} SimilarityStep;

typedef struct {
    Matrix factors; // X, by row of the Flow; its columns are the rank
    double beta;    // absolute
    double objective;
    uint32_t iterations, products;
    bool converged;
    double *spectrum; // the leading eigenvalues of S₁
    uint32_t spectrum_count;
    double noise_level;
    SimilarityStep *history; // iterations + 1 of them
} Similarity;

// Accepts a Flow with no rows, for which the rank is 1. Can be rehearsed, which gives the factors their largest shape.
bool similarity_compute(Run *run, const Flow *flow, const SimilarityParams *params, Similarity *out);
void similarity_free(Similarity *similarity);
