// The product for one precision. The includer defines Real, View and NAME(name).

// `width` is a constant at each call, so the sums stay in vector registers.
KERNEL_INLINE void NAME(multiply_panel)(const Csr *a, size_t first, const uint32_t *places, View x, View y,
                                        size_t width, bool weighted) {
    const uint64_t *offsets = a->offsets + first;
    const uint32_t *columns = a->columns;
    const double *weights = a->weights;
    bool outgrows_cache = x.rows * x.stride * sizeof(Real) > CACHE_BYTES;
    uint64_t prefetch_until = outgrows_cache ? csr_entries(a) : 0;
    size_t distance = MAX(PREFETCH_LINES / parallel_blocks(width * sizeof(Real), CACHE_LINE), LEAST_DISTANCE);
    for (size_t row = 0; row < y.rows; row++) {
        Real sum[WIDEST_PANEL];
        memset(sum, 0, width * sizeof(Real));
        for (uint64_t entry = offsets[row]; entry < offsets[row + 1]; entry++) {
            if (entry + distance < prefetch_until) {
                const Real *ahead = x.data + place_of(places, columns[entry + distance]) * x.stride;
                for (size_t j = 0; j < width; j += CACHE_LINE / sizeof(Real)) {
                    __builtin_prefetch(ahead + j);
                }
            }
            const Real *source = x.data + place_of(places, columns[entry]) * x.stride;
            Real weight = weighted ? (Real)weights[entry] : 1;
            ADD_SCALED(sum, weight, source, width);
        }
        memcpy(y.data + row * y.stride, sum, width * sizeof(Real));
    }
}

KERNEL_INLINE void NAME(multiply_width)(const Csr *a, size_t first, const uint32_t *places, View x, View y,
                                        size_t width) {
    if (a->weights) {
        NAME(multiply_panel)(a, first, places, x, y, width, true);
    } else {
        NAME(multiply_panel)(a, first, places, x, y, width, false);
    }
}

KERNEL_INLINE void NAME(multiply_rows)(const Csr *a, size_t first, const uint32_t *places, View x, View y) {
    for (size_t done = 0; done < x.columns;) {
        size_t width = panel_width(x.columns - done, x.columns);
        size_t start = MIN(done, x.columns - width);
        View from = {x.data + start, x.rows, width, x.stride};
        View to = {y.data + start, y.rows, width, y.stride};
        switch (width) {
#define PANEL_CASE(constant)                                        \
    case constant:                                                  \
        NAME(multiply_width)(a, first, places, from, to, constant); \
        break;
            PANEL_WIDTHS(PANEL_CASE)
#undef PANEL_CASE
        }
        done = start + width;
    }
}

KERNEL void NAME(sparse_multiply_rows)(const Csr *a, size_t first, View x, View y) {
    NAME(multiply_rows)(a, first, NULL, x, y);
}

typedef struct {
    const Csr *a;
    View x, y;
} NAME(Operands);

static void NAME(multiply_block)(void *context, size_t begin, size_t end, unsigned slot) {
    (void)slot;
    const NAME(Operands) *operands = context;
    View y = operands->y;
    NAME(sparse_multiply_rows)
    (operands->a, begin, operands->x, (View){y.data + begin * y.stride, end - begin, y.columns, y.stride});
}

bool NAME(sparse_multiply)(Run *run, const Csr *a, View x, View y) {
    return parallel_for(run, a->rows, csr_grain(a, BLOCK_ENTRIES), NAME(multiply_block), &(NAME(Operands)){a, x, y});
}

#undef Real
#undef View
#undef NAME
