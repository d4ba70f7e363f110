// Arithmetic on one row of features, for use inside a KERNEL.
#pragma once

#include "core/base/random.h"
#include "core/linalg/floats.h"

// False, leaving the row as it is, if it has no length to speak of.
KERNEL_INLINE bool features_make_unit(float *row, size_t width) {
    const float no_length = 1e-5F;
    float squares = floats_dot(row, row, width);
    bool has_length = squares > no_length * no_length;
    floats_scale(row, has_length ? 1 / sqrtf(squares) : 1, width);
    return has_length;
}

// The direction of (1 - share) × row + share × other. `other` has length 1, and wins if the two cancel.
KERNEL_INLINE void features_mix_row(float *row, float share, const float *other, size_t width) {
    floats_scale(row, 1 - share, width);
    floats_add(row, share, other, width);
    if (!features_make_unit(row, width)) {
        memcpy(row, other, width * sizeof(float));
    }
}

KERNEL_INLINE float features_seeded_entry(uint64_t key, size_t column) {
    return (float)(int32_t)random_mix(key + column * 0x9e3779b97f4a7c15U) * 0x1p-31F;
}

// Adds a vector of this length, in a direction that depends only on the key.
KERNEL_INLINE void features_add_direction(float *row, size_t width, uint64_t key, float length) {
    float squares = 0;
#pragma omp simd reduction(+ : squares)
    for (size_t j = 0; j < width; j++) {
        squares += features_seeded_entry(key, j) * features_seeded_entry(key, j);
    }
    float factor = length / sqrtf(squares);
#pragma omp simd
    for (size_t j = 0; j < width; j++) {
        row[j] += factor * features_seeded_entry(key, j);
    }
}
