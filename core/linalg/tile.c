#include "core/linalg/tile.h"

#include "core/base/random.h"
#include "core/linalg/product.h"

#include <float.h>
#include <string.h>

void tile_clear(MatrixF tile) {
    memset(tile.data, 0, tile_cells(tile) * sizeof(float));
}

static MatrixF padded(MatrixF tile) {
    return matrixf_columns(tile, 0, tile.stride);
}

void tile_multiply(MatrixF a, MatrixF b, MatrixF c) {
    product_multiply(a, b, padded(c));
}

void tile_cross(MatrixF a, MatrixF b, MatrixF c) {
    product_cross(a, b, false, padded(c));
}

void tile_transpose(MatrixF from, MatrixF to) {
    tile_clear(to);
    for (size_t i = 0; i < from.rows; i++) {
        for (size_t j = 0; j < from.columns; j++) {
            matrixf_row(to, j)[i] = matrixf_row(from, i)[j];
        }
    }
}

KERNEL_INLINE void sum_lanes(MatrixF tile, size_t column, bool squared, float sums[TILE_LANES]) {
    for (size_t i = 0; i < tile.rows; i++) {
        const float *row = matrixf_row(tile, i) + column;
#pragma omp simd
        for (size_t lane = 0; lane < TILE_LANES; lane++) {
            sums[lane] += squared ? row[lane] * row[lane] : row[lane];
        }
    }
}

KERNEL void tile_column_sums(MatrixF tile, float *sums) {
    for (size_t column = 0; column < tile.stride; column += TILE_LANES) {
        float lanes[TILE_LANES] = {0};
        sum_lanes(tile, column, false, lanes);
        memcpy(sums + column, lanes, sizeof lanes);
    }
}

KERNEL void tile_normalize_columns(MatrixF tile) {
    for (size_t column = 0; column < tile.stride; column += TILE_LANES) {
        float scales[TILE_LANES] = {0};
        sum_lanes(tile, column, true, scales);
#pragma omp simd
        for (size_t lane = 0; lane < TILE_LANES; lane++) {
            scales[lane] = 1 / sqrtf(scales[lane] + FLT_MIN);
        }
        for (size_t i = 0; i < tile.rows; i++) {
            float *row = matrixf_row(tile, i) + column;
#pragma omp simd
            for (size_t lane = 0; lane < TILE_LANES; lane++) {
                row[lane] *= scales[lane];
            }
        }
    }
}

KERNEL void noise_add(float *values, size_t count, float scale, uint64_t seed) {
    Random random = {seed};
    for (size_t i = 0; i < count; i++) {
        values[i] += (float)(int32_t)(random_next(&random) >> 32) * 0x1p-31F * scale;
    }
}

void tile_add_noise(MatrixF tile, float scale, uint64_t seed) {
    for (size_t i = 0; i < tile.rows; i++) {
        noise_add(matrixf_row(tile, i), tile.columns, scale, random_hash(seed, i));
    }
}

KERNEL void unit_vector(const float *from, size_t count, float *to) {
    float square = sum_of_pairs(from, from, count, false);
    float scale = square > FLT_MIN ? (float)(1 / sqrt((double)square)) : 0;
    for (size_t i = 0; i < count; i++) {
        to[i] = from[i] * scale;
    }
    to[0] = scale > 0 ? to[0] : 1;
}

// Each row is taken out of all later ones, whose products do not wait for each other.
KERNEL void tile_random_frame(MatrixF frame, uint64_t seed) {
    tile_clear(frame);
    tile_add_noise(frame, 1, seed);
    for (size_t i = 0; i < frame.rows; i++) {
        float *done = matrixf_row(frame, i);
        unit_vector(done, frame.stride, done);
        for (size_t j = i + 1; j < frame.rows; j++) {
            float *row = matrixf_row(frame, j);
            float overlap = sum_of_pairs(done, row, frame.stride, false);
#pragma omp simd
            for (size_t k = 0; k < frame.stride; k++) {
                row[k] -= overlap * done[k];
            }
        }
    }
}
