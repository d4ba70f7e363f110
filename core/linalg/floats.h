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
#pragma omp simd
    for (size_t j = 0; j < width; j++) {
        row[j] += factor * other[j];
    }
}
