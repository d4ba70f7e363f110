// k-means with greedy k-means++ seeding. The centres are fitted to a sample and every row then joins the nearest, so
// large inputs cost one pass. The same labels on any thread count.
#pragma once

#include "core/linalg/matrix.h"

typedef struct {
    uint32_t clusters;
    uint32_t starts;     // the tightest result is kept
    uint32_t iterations; // at most, for each start
    size_t sample;       // how many rows the centres are fitted to
    uint64_t seed;
} KmeansParams;

// Labels each row, leaving no cluster empty. `count` is below params->clusters if there are too few distinct rows;
// rows count as one if their distance is under a thousandth of their length.
bool kmeans(Run *run, MatrixF points, const KmeansParams *params, uint32_t *label, uint32_t *count);

// An upper bound on what kmeans allocates.
size_t kmeans_memory(size_t rows, size_t columns, const KmeansParams *params, unsigned threads);
