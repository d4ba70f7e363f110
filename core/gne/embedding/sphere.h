// The spherical projection (Eq. 12): unit vectors Ψ whose distances B follow given distances D up to scale, with a
// penalty of mu exp(-gamma ‖B‖) that keeps them from huddling.
#pragma once

#include "core/gne/embedding/workspace.h"

typedef struct {
    MatrixF distances; // D / ‖D‖: positive off the diagonal, 0 on it
    double mu, gamma;
} SphereProblem;

// The distances of the columns of `points`, as the problem wants them. Equal points are put a hair apart.
void sphere_distances(MatrixF points, MatrixF distances);

// Eq. 12's first term at the unit columns of `points`.
double sphere_stress(Workspace workspace, const SphereProblem *problem, MatrixF points);

// The gradient of Eq. 12 along the sphere.
void sphere_gradient(Workspace workspace, const SphereProblem *problem, MatrixF points, MatrixF gradient);

// Both leave unit columns in `points` and return their stress. Majorisation starts from the directions that it finds
// there, Adam from random ones.
double sphere_majorize(Workspace workspace, const SphereProblem *problem, uint64_t seed, MatrixF points);
double sphere_adam(Run *run, Workspace workspace, const SphereProblem *problem, uint64_t seed, MatrixF points);
