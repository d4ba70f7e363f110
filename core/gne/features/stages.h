// The stages of features_compute. Every array of vertices is in tree order.
#pragma once

#include "core/base/parallel.h"
#include "core/community/hierarchy.h"
#include "core/gne/features/row.h"
#include "core/linalg/packed.h"

enum { FEATURES_ROW_GRAIN = 1024 }; // rows to a block of parallel_for
enum { FEATURES_LINE_FLOATS = 16 }; // to a cache line

typedef struct {
    Run *run;
    const Csr *adjacency;
    // The effective degree: the number of equal edges that would spread a vertex's weight as evenly as its own do,
    // (Σw)² / Σw², as in Kish's effective sample size. Self-loops and damping are measured against this, so no stage
    // depends on the scale of the weights, even locally.
    float *degree;
    float *edge_weight;                    // of those equal edges: Σw / degree, or 1 without edges
    double mean_degree;                    // of the vertices that have any
    size_t columns_swept, columns_planned; // for progress
} FeatureWork;

// False for single vertices and separate edges, where a walk has nowhere to go and eigenvectors say nothing.
static inline bool features_have_paths(const FeatureWork *work) {
    return work->mean_degree > 1;
}

// Fills in the effective degrees of `work`, whose arrays are allocated.
bool features_measure_degrees(FeatureWork *work);

// What the vertices from `begin` to `end` count for in a context.
static inline uint64_t features_mass(const Csr *adjacency, size_t begin, size_t end) {
    return adjacency->offsets[end] - adjacency->offsets[begin] + (end - begin);
}

// Gives each vertex one of `count` contexts: communities, or bundles of them, with like numbers of edges.
// island[v] is NO_VERTEX unless v's component is smaller than a context; then it is a vertex that names the component.
bool features_contexts(Run *run, const Csr *adjacency, const Hierarchy *tree, uint32_t count, uint64_t seed,
                       uint32_t *context, uint32_t *island);

// For each vertex and context, how much likelier a short walk is to end there than chance, on a log scale.
bool features_walks(FeatureWork *work, const uint32_t *context, Packed lift);
size_t features_walks_columns(const FeatureWork *work, size_t contexts);

// Estimates the leading eigenvectors of the regularised adjacency matrix, starting from the span of `start`. Each is
// weighted by its eigenvalue. The result is in `scratch`.
Packed features_spectral(Scratch *scratch, FeatureWork *work, Packed start);
size_t features_spectral_columns(size_t block);
size_t features_spectral_kept(size_t block);

// Draws the rows of each leaf that is much smaller than a context towards their mean. x has unit rows, by id.
bool features_tighten_leaves(const FeatureWork *work, const Hierarchy *tree, const uint32_t *island, size_t contexts,
                             MatrixF x);

static inline double features_weight_sum(const Csr *adjacency, size_t v) {
    double sum = 0;
    for (uint64_t e = adjacency->offsets[v]; e < adjacency->offsets[v + 1]; e++) {
        sum += csr_weight(adjacency, e);
    }
    return sum;
}

// The weighted mean of the rows of v's neighbours, or zero. x is in id order.
KERNEL_INLINE void features_neighbor_mean(const Csr *adjacency, const uint32_t *order, size_t v, MatrixF x,
                                          float *out) {
    double total = features_weight_sum(adjacency, v);
    memset(out, 0, x.columns * sizeof(float));
    for (uint64_t e = adjacency->offsets[v]; e < adjacency->offsets[v + 1]; e++) {
        const float *row = matrixf_row(x, order[adjacency->columns[e]]);
        floats_add(out, (float)(csr_weight(adjacency, e) / total), row, x.columns);
    }
}

// Moves each row of x towards its neighbours' as far as its share of changed edges calls for. Both are by id. The rows
// have length 1 afterwards, and before unless their share is 1. Can be rehearsed.
bool features_settle(Run *run, const Csr *adjacency, const uint32_t *order, const float *shares, uint64_t seed,
                     MatrixF x);

// Passes A x to `body`, in parallel, a few rows at a time while they are in the cache. Those have x's stride, and
// `body` may overwrite them, but not x. Sparse products take few columns at a time, which keeps the workspace small.
enum { FEATURES_PANEL = 2 * PACKED_BLOCK };
typedef void FeaturesSweepBody(void *context, size_t first_row, MatrixF product);
bool features_sweep(FeatureWork *work, MatrixF x, FeaturesSweepBody *body, void *context);
