// The result is made a block at a time: a few rows of a strip of columns, whose sums stay in vector registers.
#include "core/linalg/product.h"

#include "core/base/simd.h"
#include "core/base/util.h"

enum { BLOCK_ROWS = 6, LANES = 16, MOST_VECTORS = 4 };

// Entry (i, k) of the left factor is data[i × row_step + k × inner_step].
typedef struct {
    const float *data;
    size_t row_step, inner_step;
} Left;

// The strip is `vectors` times `lanes` wide, both constants at each call. A last, short block repeats its last row.
KERNEL_INLINE void multiply_block(Left a, MatrixF b, bool add, MatrixF c, size_t vectors, size_t lanes) {
    float sums[BLOCK_ROWS][MOST_VECTORS][LANES];
#pragma GCC unroll 24
    for (size_t v = 0; v < BLOCK_ROWS * vectors; v++) { // clearing all at once would take them out of the registers
        memset(sums[v / vectors][v % vectors], 0, lanes * sizeof(float));
    }
    for (size_t k = 0; k < b.rows; k++) {
#pragma GCC unroll 6
        for (size_t i = 0; i < BLOCK_ROWS; i++) {
            float left = a.data[MIN(i, c.rows - 1) * a.row_step + k * a.inner_step];
#pragma GCC unroll 4
            for (size_t v = 0; v < vectors; v++) {
#pragma omp simd
                for (size_t lane = 0; lane < lanes; lane++) {
                    sums[i][v][lane] += left * matrixf_row(b, k)[v * lanes + lane];
                }
            }
        }
    }
#pragma GCC unroll 6
    for (size_t i = 0; i < BLOCK_ROWS; i++) {
        if (i == c.rows) {
            return;
        }
#pragma GCC unroll 4
        for (size_t v = 0; v < vectors; v++) {
            float *to = matrixf_row(c, i) + v * lanes;
#pragma omp simd
            for (size_t lane = 0; lane < lanes; lane++) {
                to[lane] = add ? to[lane] + sums[i][v][lane] : sums[i][v][lane];
            }
        }
    }
}

// Returns the column after the strip that begins at `column`.
KERNEL_INLINE size_t multiply_strip(Left a, MatrixF b, bool add, MatrixF c, size_t column, size_t vectors,
                                    size_t lanes) {
    b.data += column;
    c.data += column;
    for (size_t first = 0; first < c.rows; first += BLOCK_ROWS) {
        Left rows = {a.data + first * a.row_step, a.row_step, a.inner_step};
        multiply_block(rows, b, add, matrixf_rows(c, first, MIN(first + BLOCK_ROWS, c.rows)), vectors, lanes);
    }
    return column + vectors * lanes;
}

KERNEL static void multiply(Left a, MatrixF b, bool add, MatrixF c) {
    size_t most = simd_has_wide_registers() ? MOST_VECTORS : 1;
    for (size_t column = 0; column < c.columns;) {
        size_t left = c.columns - column;
        switch (left / LANES == most + 1 && most > 1 ? most - 1 : MIN(left / LANES, most)) {
        case 4:
            column = multiply_strip(a, b, add, c, column, 4, LANES);
            break;
        case 3:
            column = multiply_strip(a, b, add, c, column, 3, LANES);
            break;
        case 2:
            column = multiply_strip(a, b, add, c, column, 2, LANES);
            break;
        case 1:
            column = multiply_strip(a, b, add, c, column, 1, LANES);
            break;
        default:
            column = left >= 8   ? multiply_strip(a, b, add, c, column, 1, 8)
                     : left >= 4 ? multiply_strip(a, b, add, c, column, 1, 4)
                                 : multiply_strip(a, b, add, c, column, 1, 1);
        }
    }
}

void product_multiply(MatrixF a, MatrixF b, MatrixF c) {
    multiply((Left){a.data, a.stride, 1}, b, false, c);
}

void product_cross(MatrixF a, MatrixF b, bool add, MatrixF c) {
    multiply((Left){a.data, 1, a.stride}, b, add, c);
}
