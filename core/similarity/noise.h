// How large an eigenvalue of S₁ chance alone would give. Flipping the sign of each pair of vertices at random erases a
// graph's structure and keeps its degrees and weights; the largest eigenvalue of that matrix's S₁ is the noise level.
#pragma once

#include "core/similarity/operator.h"

#include <math.h>

typedef struct {
    double largest; // with the signs flipped
    double trace;   // of S₁, with or without
} Noise;

bool noise_measure(Run *run, const Operator *op, uint64_t seed, Noise *out);

// Flipping also turns the mean into noise, which matters in a dense graph, so the share of S₁'s own top eigenvalue is
// taken back.
static inline double noise_level(Noise noise, double top_eigenvalue) {
    return noise.largest * fmax(0, 1 - top_eigenvalue / noise.trace);
}
