// Vectors for classifiers, link prediction and search: each vertex's proximity to the tree's communities, blended with
// the leading eigenvectors of the graph. docs/features.md has the method.
#pragma once

#include "core/community/hierarchy.h"
#include "core/linalg/matrix.h"

// `ordered` is the adjacency matrix in tree order. *out has a unit row for each vertex, in id order; free it with
// memory_free.
bool features_compute(Run *run, const Csr *ordered, const Hierarchy *tree, uint32_t dimensions, uint64_t seed,
                      float **out);

// As hierarchy_memory. It also covers a later features_align, with the result but without that call's other inputs.
size_t features_memory(const GraphShape *shape, uint32_t dimensions, unsigned threads);

// Rotates `features` onto `earlier` by orthogonal Procrustes. earlier_row[v] is v's row there, or NO_VERTEX; at least
// one vertex has one. Gives the mean cosine of those vertices afterwards. Both have unit rows of one width.
bool features_align(Run *run, MatrixF features, MatrixF earlier, const uint32_t *earlier_row, double *mean_cosine);
