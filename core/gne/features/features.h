// Vectors for classifiers, link prediction and search: each vertex's proximity to the tree's communities, blended with
// the leading eigenvectors of the graph. docs/features.md has the method. For d dimensions it takes O(m d + n d²)
// time and O(n d) memory.
#pragma once

#include "core/community/hierarchy.h"
#include "core/linalg/matrix.h"

// `ordered` is the adjacency matrix in tree order. *out has a unit row for each vertex, in id order; free it with
// memory_free.
bool features_compute(Run *run, const Csr *ordered, const Hierarchy *tree, uint32_t dimensions, uint64_t seed,
                      float **out);
void features_rehearse(Run *run, size_t vertices, uint32_t dimensions);
