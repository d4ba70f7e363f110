#include "core/linalg/packed.h"

#include "core/base/simd.h"
#include "core/base/util.h"

// Exponents are biased, as a float's are.
enum { BIAS = 127, FRACTION_BITS = 23, NUMBER_BITS = 14, LEAST_EXPONENT = BIAS - 100 };

Packed packed_new(Scratch *scratch, size_t rows, size_t columns) {
    size_t blocks = packed_stride(columns) / PACKED_BLOCK;
    return (Packed){scratch_alloc(scratch, rows * blocks, PACKED_BLOCK * sizeof(int16_t)),
                    scratch_alloc(scratch, rows * blocks, 1), rows, columns};
}

Packed packed_columns(Packed table, size_t begin, size_t end) {
    size_t before = begin / PACKED_BLOCK * table.rows;
    return (Packed){table.numbers + before * PACKED_BLOCK, table.exponents + before, table.rows, end - begin};
}

KERNEL_INLINE float power_of_two(int32_t biased) {
    int32_t bits = biased << FRACTION_BITS;
    float power = 0;
    memcpy(&power, &bits, sizeof power);
    return power;
}

// Passes take a few rows at a time from every block, which is too little for the processor to see a stream.
KERNEL void packed_read(Packed table, size_t first, size_t step, const float *factor, MatrixF out) {
    for (size_t column = 0; column < table.columns; column += PACKED_BLOCK) {
        Packed block = packed_columns(table, column, table.columns);
        __builtin_prefetch(block.exponents + first + out.rows * step);
        for (size_t i = 0, row = first; i < out.rows; i++, row += step) {
            const int16_t *numbers = block.numbers + row * PACKED_BLOCK;
            __builtin_prefetch(numbers + out.rows * step * PACKED_BLOCK);
            float scale = power_of_two(block.exponents[row]) * (factor ? factor[row] : 1);
            float *to = matrixf_row(out, i) + column;
#pragma omp simd simdlen(PACKED_BLOCK)
            for (size_t j = 0; j < PACKED_BLOCK; j++) {
                to[j] = scale * (float)numbers[j];
            }
        }
    }
}

KERNEL_INLINE uint8_t pack_block(const float *from, int16_t *numbers) {
    const float rounder = 0x1.8p23F; // leaves the nearest integer in the lowest bits
    int32_t largest = 0;             // sizes order as their bits do
#pragma GCC unroll 1
    for (size_t j = 0; j < PACKED_BLOCK; j++) {
        int32_t bits = 0;
        memcpy(&bits, from + j, sizeof bits);
        largest = MAX(largest, bits & INT32_MAX);
    }
    // The largest must not round up to the next power.
    int32_t top = (largest + (1 << (FRACTION_BITS - NUMBER_BITS - 1))) >> FRACTION_BITS;
    int32_t exponent = MAX(top, LEAST_EXPONENT) - NUMBER_BITS;
    float scale = top < LEAST_EXPONENT ? 0 : power_of_two(2 * BIAS - exponent);
#pragma GCC unroll 1
    for (size_t j = 0; j < PACKED_BLOCK; j++) {
        float rounded = from[j] * scale + rounder;
        int32_t bits = 0;
        memcpy(&bits, &rounded, sizeof bits);
        numbers[j] = (int16_t)bits;
    }
    return (uint8_t)exponent;
}

KERNEL void packed_write(Packed table, size_t first, MatrixF rows) {
    size_t padding = packed_stride(table.columns) - table.columns;
    for (size_t i = 0; padding > 0 && i < rows.rows; i++) {
        memset(matrixf_row(rows, i) + table.columns, 0, padding * sizeof(float));
    }
    for (size_t column = 0; column < table.columns; column += PACKED_BLOCK) {
        Packed block = packed_columns(table, column, table.columns);
        for (size_t i = 0, row = first; i < rows.rows; i++, row++) {
            __builtin_prefetch(block.numbers + (row + rows.rows) * PACKED_BLOCK, 1);
            block.exponents[row] = pack_block(matrixf_row(rows, i) + column, block.numbers + row * PACKED_BLOCK);
        }
    }
}
