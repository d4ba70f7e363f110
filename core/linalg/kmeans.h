// k-means with greedy k-means++ seeding (Arthur and Vassilvitskii, 2007). The centres are fitted to a sample and every
// row then joins the nearest, so large inputs cost one pass. The same labels on any thread count.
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
// rows count as one if their distance is under a thousandth of their length. Can be rehearsed.
bool kmeans(Run *run, MatrixF points, const KmeansParams *params, uint32_t *label, uint32_t *count);
