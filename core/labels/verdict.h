// The last stage: blends the models' scores into each vertex's label and probabilities, and tests those on the held-out
// vertices.
#pragma once

#include "core/labels/labels.h"
#include "core/labels/models.h"

// Fills in the arrays of `out`, which it allocates, and the sources of its assessment. Can be rehearsed.
bool verdict_reach(Run *run, const Known *known, const Scores *scores, Labels *out);

// Fills in the rest of the assessment from those arrays.
void verdict_assess(const Known *known, Labels *labels);

static inline uint32_t likeliest_but(const float *probabilities, size_t classes, uint32_t except) {
    uint32_t best = except == 0;
    for (uint32_t k = best + 1; k < classes; k++) {
        best = k != except && probabilities[k] > probabilities[best] ? k : best;
    }
    return best;
}
