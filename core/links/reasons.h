// Why two vertices might be linked: the paths between them that a random walk is likeliest to take.
#pragma once

#include "core/links/common.h"

enum { MAX_REASONS = 3 };

typedef struct {
    uint32_t via[2];
    double weight; // the product of 1 / degree over the vertices on the way
} Reason;

typedef struct {
    uint32_t count, between; // each has one vertex between the ends, or each has two
    Reason at[MAX_REASONS];  // heaviest first; of equals, the lowest vertices, from the far end
} Reasons;

// From the marked vertex to `other`: common neighbours or, if there are none, paths of three steps. Exact, and at
// worst one pass over the edges.
Reasons reasons_find(const Common *common, uint32_t other);
