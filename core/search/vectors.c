#include "core/search/vectors.h"

#include "core/base/simd.h"
#include "core/base/util.h"

#include <math.h>

bool vectors_widen(const Vectors *vectors, size_t row, double *out) {
    const void *stored = vectors->row(vectors->reader, row);
    for (size_t i = 0; stored && i < vectors->width; i++) {
        out[i] = vectors->doubles ? ((const double *)stored)[i] : ((const float *)stored)[i];
    }
    return stored != NULL;
}

KERNEL Closeness vectors_compare(const double *a, const double *b, size_t width) {
    double dot = 0;
    double aa = 0;
    double bb = 0;
#pragma omp simd reduction(+ : dot, aa, bb)
    for (size_t i = 0; i < width; i++) {
        dot += a[i] * b[i];
        aa += a[i] * a[i];
        bb += b[i] * b[i];
    }
    double lengths = sqrt(aa) * sqrt(bb);
    return (Closeness){dot, lengths > 0 ? MAX(-1, MIN(dot / lengths, 1)) : 0};
}

bool vectors_mean_direction(const Vectors *vectors, Members rows, double *spare, double *out) {
    memset(out, 0, vectors->width * sizeof *out);
    for (size_t i = 0; i < rows.count; i++) {
        if (!vectors_widen(vectors, rows.vertices[i], spare)) {
            return false;
        }
        for (size_t j = 0; j < vectors->width; j++) {
            out[j] += spare[j];
        }
    }
    double length = sqrt(vectors_compare(out, out, vectors->width).dot);
    for (size_t j = 0; j < vectors->width; j++) {
        // Rows that cancel each other leave no mean, and then any of them is as near.
        out[j] = length > 0 ? out[j] / length : spare[j];
    }
    return true;
}
