#include "core/linalg/tile.h"

#include "core/base/random.h"
#include "core/base/simd.h"
#include "core/base/util.h"

#include <float.h>
#include <string.h>

enum { BLOCK_ROWS = 4 };

void tile_clear(MatrixF tile) {
    memset(tile.data, 0, tile_cells(tile) * sizeof(float));
}

// Entry (i, k) of the left factor is a[i × row_step + k × inner_step]. A last, short block repeats its last row.
KERNEL static void multiply(const float *a, size_t row_step, size_t inner_step, MatrixF b, MatrixF c) {
    for (size_t first = 0; first < c.rows; first += BLOCK_ROWS) {
        size_t rows[BLOCK_ROWS];
        for (size_t i = 0; i < BLOCK_ROWS; i++) {
            rows[i] = MIN(first + i, c.rows - 1);
        }
        for (size_t column = 0; column < c.stride; column += TILE_LANES) {
            float sums[BLOCK_ROWS][TILE_LANES] = {0};
            for (size_t k = 0; k < b.rows; k++) {
                const float *right = matrixf_row(b, k) + column;
                for (size_t i = 0; i < BLOCK_ROWS; i++) {
                    float left = a[rows[i] * row_step + k * inner_step];
#pragma omp simd
                    for (size_t lane = 0; lane < TILE_LANES; lane++) {
                        sums[i][lane] += left * right[lane];
                    }
                }
            }
            for (size_t i = 0; i < BLOCK_ROWS; i++) {
                memcpy(matrixf_row(c, rows[i]) + column, sums[i], sizeof sums[i]);
            }
        }
    }
}

void tile_multiply(MatrixF a, MatrixF b, MatrixF c) {
    multiply(a.data, a.stride, 1, b, c);
}

void tile_cross(MatrixF a, MatrixF b, MatrixF c) {
    multiply(a.data, 1, a.stride, b, c);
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
