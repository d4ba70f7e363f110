// Short rows of floats, for use inside a KERNEL.
#pragma once

#include "core/base/simd.h"

#include <stddef.h>

KERNEL_INLINE float floats_dot(const float *a, const float *b, size_t width) {
    float sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t j = 0; j < width; j++) {
        sum += a[j] * b[j];
    }
    return sum;
}

KERNEL_INLINE void floats_scale(float *row, float factor, size_t width) {
#pragma omp simd
    for (size_t j = 0; j < width; j++) {
        row[j] *= factor;
    }
}

// row += factor × other.
KERNEL_INLINE void floats_add(float *row, float factor, const float *other, size_t width) {
    ADD_SCALED(row, factor, other, width);
}

// The index of the first of the largest, to four digits, among at most 1,024 that are not negative.
KERNEL_INLINE uint32_t floats_largest(const float *row, size_t width) {
    enum { INDEX_MASK = 1023 };
    int32_t best = 0; // such floats order as integers do, and the lowest bits have room for the index
#pragma GCC unroll 1
    for (int32_t j = 0; j < (int32_t)width; j++) {
        int32_t key = 0;
        memcpy(&key, row + j, sizeof key);
        key = (key | INDEX_MASK) - j;
        best = key > best ? key : best;
    }
    return INDEX_MASK - (best & INDEX_MASK);
}
