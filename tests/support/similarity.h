// The similarity by plain dense loops, and graphs to try it on.
#pragma once

#include "core/linalg/panel.h"
#include "core/similarity/similarity.h"
#include "tests/support/check.h"

#include <math.h>

// The job's defaults.
SimilarityParams default_similarity(void);

// Each ordered pair, loops included, is an arc with probability `density`. Its weight is 10 to a power between
// -decades and decades.
Graph random_digraph(Run *run, uint32_t vertices, double density, double decades, uint64_t seed);

// Frees the graph.
Flow flow_from(Run *run, Graph graph, bool directed, bool normalize);

Matrix random_matrix(Scratch *scratch, size_t rows, size_t columns, uint64_t seed);
Matrix plain_transpose(Scratch *scratch, Matrix a);
Matrix plain_product(Scratch *scratch, Matrix a, Matrix b);
Matrix plain_outer(Scratch *scratch, Matrix x);                   // x xᵀ
Matrix plain_sum(Scratch *scratch, Matrix a, double t, Matrix b); // a + t b
Matrix plain_identity(Scratch *scratch, size_t size);

// ‖a - b‖ / ‖b‖.
double plain_distance(Matrix a, Matrix b);

Matrix plain_adjacency(Scratch *scratch, const Flow *flow, bool normalize);

// A M Aᵀ + Aᵀ M A.
Matrix plain_gamma(Scratch *scratch, Matrix a, Matrix m);

// The eigenvalues, largest first.
double *plain_eigenvalues(Scratch *scratch, Matrix m);

// The best approximation of that rank.
Matrix plain_truncation(Scratch *scratch, Matrix m, size_t rank);
