// The local objective (Eq. 2): vectors Ω for K siblings whose products with context vectors predict their proximity.
// Entry (j, i) of a square tile here concerns child i and context j.
#pragma once

#include "core/gne/embedding/workspace.h"

// A tenth of each child's proximity again is spread evenly, so that its logarithm is finite.
#define LOCAL_SMOOTHING 0.1F

typedef struct {
    MatrixF points;   // Ω: rank × K
    MatrixF contexts; // Φ′: rank × K
} LocalModel;

// Turns S into the smoothed P, in which each child's column sums to 1. False if all children then look the same.
bool local_targets(MatrixF proximity);

// The optimum if the rank is at least K - 1, from the singular vectors of the doubly centred log P. Context j's score
// for child i is their product plus bias[j], which stands for a shift of all points.
bool local_factor(Run *run, Workspace workspace, MatrixF targets, LocalModel model, float *bias);

// The gradient of Eq. 2 itself.
void local_softmax_gradient(Workspace workspace, MatrixF targets, LocalModel model, const float *bias,
                            LocalModel gradient);

// The gradient of Eq. 2 under negative sampling, where `negatives` holds the weight of each drawn pair.
void local_sampled_gradient(Workspace workspace, MatrixF targets, MatrixF negatives, LocalModel model,
                            LocalModel gradient);

// A few Adam steps on Eq. 2, for a rank too low for the closed form to be the optimum.
void local_polish(Workspace workspace, MatrixF targets, LocalModel model, const float *bias);

// Both fill `points`, of at most K rows: the first from the closed form, the second by the paper's procedure.
bool local_solve_direct(Run *run, Workspace workspace, MatrixF targets, MatrixF points);
void local_solve_adam(Run *run, Workspace workspace, MatrixF targets, uint64_t seed, MatrixF points);
