// Float matrices of at most a few hundred rows, for problems so small that a call to BLAS would cost more than the
// arithmetic. Rows are padded to whole vectors and have no gaps, so one flat loop can run over a tile.
#pragma once

#include "core/base/simd.h"
#include "core/linalg/matrix.h"

enum { TILE_LANES = 16 };

static inline size_t tile_stride(size_t columns) {
    return (columns + TILE_LANES - 1) / TILE_LANES * TILE_LANES;
}

// Whoever fills a tile keeps its padding at 0.
static inline MatrixF tile_of(float *data, size_t rows, size_t columns) {
    return (MatrixF){data, rows, columns, tile_stride(columns)};
}

// Padding included.
static inline size_t tile_cells(MatrixF tile) {
    return tile.rows * tile.stride;
}

KERNEL_INLINE float pair_term(float x, float y, bool differences) {
    return differences ? (x - y) * (x - y) : x * y;
}

// The inner product of two vectors, or their squared distance.
KERNEL_INLINE float sum_of_pairs(const float *x, const float *y, size_t count, bool differences) {
    float sums[TILE_LANES] = {0};
    size_t whole = count - count % TILE_LANES;
    for (size_t first = 0; first < whole; first += TILE_LANES) {
#pragma omp simd
        for (size_t lane = 0; lane < TILE_LANES; lane++) {
            sums[lane] += pair_term(x[first + lane], y[first + lane], differences);
        }
    }
    for (size_t width = TILE_LANES / 2; width > 0; width /= 2) {
#pragma omp simd
        for (size_t lane = 0; lane < width; lane++) {
            sums[lane] += sums[lane + width];
        }
    }
    float sum = sums[0];
    for (size_t i = whole; i < count; i++) {
        sum += pair_term(x[i], y[i], differences);
    }
    return sum;
}

void tile_clear(MatrixF tile);

// c = a b, and c = aᵀ b.
void tile_multiply(MatrixF a, MatrixF b, MatrixF c);
void tile_cross(MatrixF a, MatrixF b, MatrixF c);

void tile_transpose(MatrixF from, MatrixF to);

// `sums` has room for the stride.
void tile_column_sums(MatrixF tile, float *sums);

// Scales each column to length 1; a zero column stays so.
void tile_normalize_columns(MatrixF tile);

// Adds uniform noise from [-scale, scale) to `count` values, or to all of a tile but its padding.
void noise_add(float *values, size_t count, float scale, uint64_t seed);
void tile_add_noise(MatrixF tile, float scale, uint64_t seed);

// Fills the tile with random orthonormal rows. It has no more rows than columns.
void tile_random_frame(MatrixF frame, uint64_t seed);

// to = from at length 1, or the first axis if it has none. The two may be one.
void unit_vector(const float *from, size_t count, float *to);
