#include "core/linalg/tall.h"

#include "core/base/parallel.h"
#include "core/base/util.h"
#include "core/linalg/product.h"
#include "core/linalg/small.h"
#include "core/linalg/sums.h"

#include <string.h>

enum {
    CHUNK_ROWS = 96, // at a time, so that they stay in the cache
    BLOCK_ROWS = 8 * CHUNK_ROWS,
    BAND = 48, // rows of a symmetric result that stop at the same column
    LINE_FLOATS = 16,
    MAX_SUMS = 64,
    SUMS_BYTES = 8 << 20,
};

typedef struct {
    Run *run;
    TallFactors factors;
    MatrixF spaces; // a row for each slot: its factors' rows, and then its sums
} Crossing;

static void add_chunk(const TallFactors *factors, size_t begin, size_t end, float *space, MatrixF part) {
    MatrixF a, b;
    factors->load(factors->context, begin, end, space, &a, &b);
    size_t band = factors->same ? BAND : part.rows;
    for (size_t first = 0; first < part.rows; first += band) {
        size_t last = MIN(first + band, part.rows), columns = factors->same ? last : part.columns;
        product_cross(matrixf_columns(a, first, last), b, true,
                      matrixf_columns(matrixf_rows(part, first, last), 0, columns));
    }
}

static void cross_block(void *context, size_t begin, size_t end, unsigned slot, Matrix sums) {
    const Crossing *crossing = context;
    float *space = matrixf_row(crossing->spaces, slot);
    MatrixF part = matrixf_of(space + CHUNK_ROWS * crossing->factors.row_floats, sums.rows, sums.columns);
    size_t cells = sums.rows * sums.columns;
    for (size_t first = begin; first < end; first += BLOCK_ROWS) { // few enough rows for a sum in float
        memset(part.data, 0, cells * sizeof(float));
        for (size_t at = first; at < MIN(first + BLOCK_ROWS, end) && run_ok(crossing->run); at += CHUNK_ROWS) {
            add_chunk(&crossing->factors, at, MIN(at + CHUNK_ROWS, end), space, part);
        }
        for (size_t cell = 0; cell < cells; cell++) {
            sums.data[cell] += part.data[cell];
        }
    }
}

bool tall_cross_loaded(Run *run, TallFactors factors, Matrix out) {
    SCOPED(scratch_free) Scratch scratch = {.run = run};
    size_t cells = out.rows * out.columns, blocks = sums_blocks(MAX_SUMS, SUMS_BYTES, cells * sizeof(double));
    size_t grain = MAX(BLOCK_ROWS, parallel_blocks(factors.rows, blocks));
    size_t floats = roundup(CHUNK_ROWS * factors.row_floats + cells, LINE_FLOATS);
    Crossing crossing = {run, factors, matrixf_new(&scratch, factors.rows > grain ? parallel_slots(run) : 1, floats)};
    bool ok = sums_by_block(run, cells ? factors.rows : 0, grain, cross_block, &crossing, out);
    if (ok && factors.same) {
        small_mirror_lower(out);
    }
    return ok;
}

typedef struct {
    MatrixF a, b;
    float *work; // one piece for each slot
} Tall;

// NOLINTNEXTLINE(readability-non-const-parameter): the type is that of any loader
static void load_views(void *context, size_t begin, size_t end, float *space, MatrixF *a, MatrixF *b) {
    (void)space;
    const Tall *tall = context;
    *a = matrixf_rows(tall->a, begin, end);
    *b = matrixf_rows(tall->b, begin, end);
}

bool tall_cross(Run *run, MatrixF a, MatrixF b, Matrix out) {
    bool same = a.data == b.data && a.columns == b.columns && a.stride == b.stride;
    return tall_cross_loaded(run, (TallFactors){a.rows, 0, same, load_views, &(Tall){a, b, NULL}}, out);
}

static void transform_block(void *context, size_t begin, size_t end, unsigned slot) {
    const Tall *tall = context;
    size_t columns = tall->b.columns;
    for (size_t first = begin; first < end; first += CHUNK_ROWS) {
        MatrixF a = matrixf_rows(tall->a, first, MIN(first + CHUNK_ROWS, end));
        MatrixF product = matrixf_of(tall->work + slot * columns * CHUNK_ROWS, a.rows, columns);
        product_multiply(a, tall->b, product);
        for (size_t row = 0; row < a.rows; row++) {
            memcpy(matrixf_row(a, row), matrixf_row(product, row), columns * sizeof(float));
        }
    }
}

bool tall_transform(Run *run, MatrixF a, MatrixF b) {
    SCOPED(scratch_free) Scratch scratch = {.run = run};
    Tall tall = {a, b, .work = scratch_alloc(&scratch, parallel_slots(run), CHUNK_ROWS * b.columns * sizeof(float))};
    return parallel_for(run, a.rows, (size_t)2 * CHUNK_ROWS, transform_block, &tall);
}
