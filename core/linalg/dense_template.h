// Dense products for one precision. The includer defines Real, View, NAME(name), VIEW(name) and BLAS(name).

void NAME(dense_multiply)(Product form, Real alpha, View a, View b, Real beta, View c) {
    if (c.rows == 0 || c.columns == 0) {
        return;
    }
    size_t inner = form == PRODUCT_AT_B ? a.rows : a.columns;
    BLAS(gemm)
    (CblasRowMajor, form == PRODUCT_AT_B ? CblasTrans : CblasNoTrans, form == PRODUCT_A_BT ? CblasTrans : CblasNoTrans,
     (blasint)c.rows, (blasint)c.columns, (blasint)inner, alpha, a.data, (blasint)MAX(a.stride, 1), b.data,
     (blasint)MAX(b.stride, 1), beta, c.data, (blasint)c.stride);
}

typedef struct {
    Run *run;
    View a, b, c;
    Real alpha, beta;
    size_t grain;
    bool lower_only;
    double *sums; // one matrix for each block
    Real *work;   // one piece for each slot
} NAME(Tall);

static void NAME(cross_block)(void *context, size_t begin, size_t end, unsigned slot) {
    const NAME(Tall) *tall = context;
    size_t cells = tall->a.columns * tall->b.columns;
    double *sum = tall->sums + begin / tall->grain * cells;
    View part = VIEW(of)(tall->work + slot * cells, tall->a.columns, tall->b.columns);
    for (size_t first = begin; first < end && run_ok(tall->run); first += CROSS_ROWS) {
        View a = VIEW(rows)(tall->a, first, MIN(first + CROSS_ROWS, end));
        if (tall->lower_only) {
            BLAS(syrk)
            (CblasRowMajor, CblasLower, CblasTrans, (blasint)a.columns, (blasint)a.rows, 1, a.data, (blasint)a.stride,
             0, part.data, (blasint)part.stride);
        } else {
            NAME(dense_multiply)(PRODUCT_AT_B, 1, a, VIEW(rows)(tall->b, first, first + a.rows), 0, part);
        }
        for (size_t cell = 0; cell < cells; cell++) {
            sum[cell] += part.data[cell];
        }
    }
}

bool NAME(tall_cross)(Run *run, View a, View b, Matrix out) {
    size_t cells = a.columns * b.columns;
    size_t grain = cross_grain(a.rows, cells);
    size_t blocks = parallel_blocks(a.rows, grain);
    Scratch scratch = {.run = run};
    NAME(Tall) tall = {.run = run, .a = a, .b = b, .grain = grain};
    tall.lower_only = a.data == b.data && a.columns == b.columns && a.stride == b.stride;
    tall.sums = scratch_zeroed(&scratch, MAX(blocks, 1), cells * sizeof(double));
    tall.work = scratch_zeroed(&scratch, blocks > 1 ? parallel_slots(run) : 1, cells * sizeof(Real));
    bool ok = parallel_for(run, cells ? a.rows : 0, grain, NAME(cross_block), &tall);
    if (ok) {
        add_blocks(tall.sums, blocks, tall.lower_only, out);
    }
    scratch_free(&scratch);
    return ok;
}

static void NAME(multiply_block)(void *context, size_t begin, size_t end, unsigned slot) {
    const NAME(Tall) *tall = context;
    View a = VIEW(rows)(tall->a, begin, end);
    View c = VIEW(rows)(tall->c, begin, end);
    View to = tall->work ? VIEW(of)(tall->work + slot * tall->grain * c.columns, c.rows, c.columns) : c;
    NAME(dense_multiply)(PRODUCT_AB, tall->alpha, a, tall->b, tall->beta, to);
    for (size_t row = 0; tall->work && row < c.rows; row++) {
        memcpy(VIEW(row)(c, row), VIEW(row)(to, row), c.columns * sizeof(Real));
    }
}

bool NAME(tall_multiply)(Run *run, Real alpha, View a, View b, Real beta, View c) {
    NAME(Tall) tall = {.a = a, .b = b, .c = c, .alpha = alpha, .beta = beta, .grain = MULTIPLY_ROWS};
    if (a.data == c.data) {
        size_t rows = a.rows > MULTIPLY_ROWS ? (size_t)parallel_slots(run) * MULTIPLY_ROWS : a.rows;
        tall.work = memory_alloc(run, rows, c.columns * sizeof(Real));
    }
    bool ok = parallel_for(run, a.rows, MULTIPLY_ROWS, NAME(multiply_block), &tall);
    memory_free(tall.work);
    return ok;
}

#undef Real
#undef View
#undef NAME
#undef VIEW
#undef BLAS
