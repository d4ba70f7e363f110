// A tall matrix in half the room of floats. Each PACKED_BLOCK columns of a row are 16-bit integers times one power of
// two, so a number is off by at most PACKED_ROUNDING of the largest among those. A block's rows lie together, and a
// pass over some columns reads no others.
#pragma once

#include "core/linalg/matrix.h"

enum { PACKED_BLOCK = 16 };
#define PACKED_ROUNDING 0x1p-15

typedef struct {
    int16_t *numbers;
    uint8_t *exponents;
    size_t rows, columns;
} Packed;

static inline size_t packed_stride(size_t columns) {
    return (columns + PACKED_BLOCK - 1) / PACKED_BLOCK * PACKED_BLOCK;
}

// Not filled. Check run_ok.
Packed packed_new(Scratch *scratch, size_t rows, size_t columns);

// A view. `begin` is a multiple of PACKED_BLOCK.
Packed packed_columns(Packed table, size_t begin, size_t end);

// The rest work on the calling thread, on the table's columns. The floats' rows have room for packed_stride of those.

// Fills `out` from every `step`th row from `first`, each times its `factor` unless that is NULL. Pads with zeros.
void packed_read(Packed table, size_t first, size_t step, const float *factor, MatrixF out);

// Overwrites the padding of `rows`. A block whose numbers are all under 1e-30 becomes 0.
void packed_write(Packed table, size_t first, MatrixF rows);
