// The product for one precision. The includer defines Real, View and NAME(name).

#define LANES (VECTOR_BYTES / sizeof(Real))

// `tile` is constant at each call, so its sums stay in vector registers. A block that is short repeats its last row,
// and the last vector of one that is narrow overlaps the one before.
KERNEL_INLINE void NAME(multiply_block)(Left a, View b, Onto onto, View c, Tile tile) {
    Real sums[MOST_ROWS][MOST_VECTORS][LANES];
    size_t at[MOST_VECTORS] = {0, tile.lanes, 2 * tile.lanes};
    at[tile.vectors - 1] = tile.vectors > 1 ? c.columns - tile.lanes : 0;
    UNROLLED(24)
    for (size_t cell = 0; cell < tile.rows * tile.vectors; cell++) { // all at once would take them out of the registers
        size_t i = cell / tile.vectors, v = cell % tile.vectors;
        const Real *start = c.data + MIN(i, c.rows - 1) * c.stride + at[v];
        memcpy(sums[i][v], onto == ONTO_RUNNING_SUM ? (const void *)start : ZEROS, tile.lanes * sizeof(Real));
    }
    for (size_t k = 0; k < b.rows; k++) {
        __builtin_prefetch((const Real *)a.data + a.ahead + k * a.ahead_step);
        UNROLLED(8)
        for (size_t i = 0; i < tile.rows; i++) {
            Real left = ((const Real *)a.data)[MIN(i, c.rows - 1) * a.row_step + k * a.inner_step];
            UNROLLED(4)
            for (size_t v = 0; v < tile.vectors; v++) {
                Real *sum = sums[i][v];
                const Real *right = b.data + k * b.stride + at[v];
                ADD_SCALED(sum, left, right, tile.lanes);
            }
        }
    }
    UNROLLED(8)
    for (size_t i = 0; i < tile.rows; i++) {
        if (i == c.rows) {
            return;
        }
        Real *row = c.data + i * c.stride;
        UNROLLED(4)
        for (size_t v = 0; v < tile.vectors; v++) {
#pragma omp simd
            for (size_t lane = 0; lane < tile.lanes; lane++) {
                sums[i][v][lane] = onto == ONTO_RESULT ? row[at[v] + lane] + sums[i][v][lane] : sums[i][v][lane];
            }
        }
        UNROLLED(4)
        for (size_t v = 0; v < tile.vectors; v++) {
            memcpy(row + at[v], sums[i][v], tile.lanes * sizeof(Real));
        }
    }
}

// Returns the column after the strip that begins at `column`.
KERNEL_INLINE size_t NAME(multiply_strip)(Left a, View b, Onto onto, View c, size_t column, Tile tile) {
    size_t width = MIN(tile.vectors * tile.lanes, c.columns - column);
    b.data += column;
    bool crossed = a.inner_step > 1;
    a.ahead = crossed ? b.rows * a.inner_step : c.rows * a.row_step;
    a.ahead_step = crossed ? a.inner_step : tile.rows * a.row_step / MAX(b.rows, 1);
    for (size_t first = 0; first < c.rows; first += tile.rows) {
        Left rows = a;
        rows.data = (const Real *)a.data + first * a.row_step;
        View block = {c.data + first * c.stride + column, MIN(tile.rows, c.rows - first), width, c.stride};
        NAME(multiply_block)(rows, b, onto, block, tile);
    }
    return column + width;
}

KERNEL static void NAME(multiply)(Left a, View b, Onto onto, View c) {
#define STRIP(rows, vectors, lanes) NAME(multiply_strip)(a, b, onto, c, column, (Tile){rows, vectors, lanes})
    bool wide = simd_has_wide_registers();
    for (size_t column = 0; column < c.columns;) {
        size_t left = c.columns - column, vectors = (left + LANES - 1) / LANES;
        if (left < LANES) {
            column = left > LANES / 2    ? STRIP(6, 2, LANES / 2)
                     : left == LANES / 2 ? STRIP(8, 1, LANES / 2)
                     : left >= LANES / 4 ? STRIP(8, 2, LANES / 4)
                                         : STRIP(8, 1, 1);
        } else if (!wide) {
            column = STRIP(6, 1, LANES);
        } else { // five vectors go as three and two
            column = vectors == 1                   ? STRIP(8, 1, LANES)
                     : vectors == 2                 ? STRIP(8, 2, LANES)
                     : vectors == 3 || vectors == 5 ? STRIP(6, 3, LANES)
                                                    : STRIP(6, 4, LANES);
        }
    }
#undef STRIP
}

#undef LANES
#undef Real
#undef View
#undef NAME
