// The panels' products for one precision. The includer defines Real and NAME(name).
//
// BLAS spends more on packing such narrow operands than on multiplying them, so both products are built on one tile
// of TILE × LANES sums that stays in vector registers.

#define LANES (VECTOR_BYTES / sizeof(Real))

// Scalar i at depth k is data[i * across + k * along]. At that depth ahead[k * ahead_step] is prefetched.
typedef struct {
    const Real *data;
    size_t across, along, count, depth;
    const Real *ahead;
    size_t ahead_step;
} NAME(Scalars);

// Row by row, since clearing all at once would take the sums out of the registers.
KERNEL_INLINE void NAME(clear_tile)(Real sums[TILE][LANES]) {
#pragma GCC unroll 8
    for (size_t i = 0; i < TILE; i++) {
        memset(sums[i], 0, sizeof sums[i]);
    }
}

// sums[i] += Σₖ scalar(i, k) × vectors[k]. Rows past `count` repeat the last.
KERNEL_INLINE void NAME(add_tile)(NAME(Scalars) a, const Real *vectors, Real sums[TILE][LANES]) {
    for (size_t k = 0; k < a.depth; k++) {
        __builtin_prefetch(a.ahead + k * a.ahead_step);
#pragma GCC unroll 8
        for (size_t i = 0; i < TILE; i++) {
            Real scalar = a.data[MIN(i, a.count - 1) * a.across + k * a.along];
#pragma omp simd
            for (size_t j = 0; j < LANES; j++) {
                sums[i][j] += scalar * vectors[k * LANES + j];
            }
        }
    }
}

// Columns from `first` of `right`, one whole vector to a row. Lanes past the last column hold anything finite.
KERNEL_INLINE const Real *NAME(pack_columns)(Panel right, size_t first, Real *packed) {
    const Real *from = right.data;
    if (right.columns == LANES) {
        return from;
    }
    for (size_t row = 0, at = first; row < right.rows; row++, at += right.columns) {
        if (at + LANES <= panel_size(right)) {
            memcpy(packed + row * LANES, from + at, VECTOR_BYTES);
        } else {
            memset(packed + row * LANES, 0, VECTOR_BYTES);
            memcpy(packed + row * LANES, from + at, (panel_size(right) - at) * sizeof(Real));
        }
    }
    return packed;
}

// sums += leftᵀ right, over at most CHUNK rows.
KERNEL static void NAME(cross_chunk)(Panels left, Panel right, size_t begin, size_t end, Matrix sums) {
    _Alignas(VECTOR_BYTES) Real packed[CHUNK * LANES];
    for (size_t column = 0; column < right.columns; column += LANES) {
        const Real *vectors = NAME(pack_columns)(panel_rows(right, begin, end), column, packed);
        double *to = sums.data + column;
        for (size_t p = 0; p < left.count; p++) {
            Panel part = panel_rows(left.at[p], begin, end);
            for (size_t first = 0; first < part.columns; first += TILE) {
                size_t count = MIN(TILE, part.columns - first);
                Real tile[TILE][LANES];
                NAME(clear_tile)(tile);
                NAME(Scalars)
                a = {(Real *)part.data + first, 1, part.columns, count, part.rows, .ahead_step = part.columns};
                a.ahead = a.data + (column == 0 && end + CHUNK <= right.rows ? panel_size(part) : 0);
                NAME(add_tile)(a, vectors, tile);
                for (size_t i = 0; i < count; i++, to += sums.stride) {
                    for (size_t j = 0; j < MIN(LANES, right.columns - column); j++) {
                        to[j] += tile[i][j];
                    }
                }
            }
        }
    }
}

// out = rows from `begin` of `in`, times weights. `weights` has one vector for each column of `in`, for each LANES
// columns of `out`. Whole vectors are stored, last column first, so what spills into the next row is overwritten;
// `out` has one vector to spare.
KERNEL static void NAME(combine_chunk)(Panels in, size_t begin, Panel weights, Panel out) {
    size_t vectors = parallel_blocks(out.columns, LANES);
    for (size_t first = 0; first < out.rows; first += TILE) {
        size_t count = MIN(TILE, out.rows - first);
        bool far_from_end = begin + first + PREFETCH_ROWS + TILE <= in.at[0].rows;
        for (size_t vector = vectors; vector-- > 0;) {
            const Real *from = (Real *)weights.data + vector * (weights.rows / vectors) * LANES;
            Real tile[TILE][LANES];
            NAME(clear_tile)(tile);
            for (size_t p = 0; p < in.count; p++) {
                size_t columns = in.at[p].columns;
                const Real *rows = (Real *)in.at[p].data + (begin + first) * columns;
                const Real *ahead = far_from_end ? rows + PREFETCH_ROWS * columns : rows;
                NAME(add_tile)((NAME(Scalars)){rows, columns, 1, count, columns, ahead, count}, from, tile);
                from += columns * LANES;
            }
            for (size_t i = 0; i < count; i++) {
                memcpy((Real *)out.data + (first + i) * out.columns + vector * LANES, tile[i], VECTOR_BYTES);
            }
        }
    }
}

#undef LANES
#undef Real
#undef NAME
