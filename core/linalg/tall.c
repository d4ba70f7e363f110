#include "core/linalg/tall.h"

#include "core/base/parallel.h"
#include "core/base/util.h"
#include "core/linalg/product.h"

#include <string.h>

enum {
    CHUNK_ROWS = 96, // at a time, so that they stay in the cache
    BLOCK_ROWS = 8 * CHUNK_ROWS,
    BAND = 48, // rows of a symmetric result that stop at the same column
    MAX_SUMS = 64,
    SUMS_BYTES = 8 << 20,
};

typedef struct {
    Run *run;
    MatrixF a, b;
    size_t grain;
    bool lower_only;
    double *sums; // one matrix for each block
    float *work;  // one piece for each slot
} Tall;

// Each block keeps a whole partial sum, so wide products get fewer blocks.
static size_t cross_grain(size_t rows, size_t cells) {
    size_t blocks = MAX(2, MIN(MAX_SUMS, SUMS_BYTES / (sizeof(double) * MAX(cells, 1))));
    return MAX(BLOCK_ROWS, parallel_blocks(rows, blocks));
}

static void add_chunk(const Tall *tall, size_t begin, size_t end, MatrixF part) {
    MatrixF a = matrixf_rows(tall->a, begin, end), b = matrixf_rows(tall->b, begin, end);
    size_t band = tall->lower_only ? BAND : part.rows;
    for (size_t first = 0; first < part.rows; first += band) {
        size_t last = MIN(first + band, part.rows), columns = tall->lower_only ? last : part.columns;
        product_cross(matrixf_columns(a, first, last), b, true,
                      matrixf_columns(matrixf_rows(part, first, last), 0, columns));
    }
}

static void cross_block(void *context, size_t begin, size_t end, unsigned slot) {
    const Tall *tall = context;
    size_t cells = tall->a.columns * tall->b.columns;
    double *sum = tall->sums + begin / tall->grain * cells;
    MatrixF part = matrixf_of(tall->work + slot * cells, tall->a.columns, tall->b.columns);
    for (size_t first = begin; first < end; first += BLOCK_ROWS) { // few enough rows for a sum in float
        memset(part.data, 0, cells * sizeof(float));
        for (size_t at = first; at < MIN(first + BLOCK_ROWS, end) && run_ok(tall->run); at += CHUNK_ROWS) {
            add_chunk(tall, at, MIN(at + CHUNK_ROWS, end), part);
        }
        for (size_t cell = 0; cell < cells; cell++) {
            sum[cell] += part.data[cell];
        }
    }
}

static void add_blocks(double *sums, size_t blocks, bool lower_only, Matrix out) {
    size_t cells = out.rows * out.columns;
    for (size_t block = 1; block < blocks; block++) {
        for (size_t cell = 0; cell < cells; cell++) {
            sums[cell] += sums[block * cells + cell];
        }
    }
    for (size_t i = 0; i < out.rows; i++) {
        for (size_t j = 0; j < out.columns; j++) {
            matrix_row(out, i)[j] = lower_only && j > i ? sums[j * out.columns + i] : sums[i * out.columns + j];
        }
    }
}

bool tall_cross(Run *run, MatrixF a, MatrixF b, Matrix out) {
    size_t cells = a.columns * b.columns;
    Scratch scratch = {.run = run};
    Tall tall = {run, a, b, .grain = cross_grain(a.rows, cells)};
    size_t blocks = parallel_blocks(a.rows, tall.grain);
    tall.lower_only = a.data == b.data && a.columns == b.columns && a.stride == b.stride;
    tall.sums = scratch_zeroed(&scratch, MAX(blocks, 1), cells * sizeof(double));
    tall.work = scratch_alloc(&scratch, blocks > 1 ? parallel_slots(run) : 1, cells * sizeof(float));
    bool ok = parallel_for(run, cells ? a.rows : 0, tall.grain, cross_block, &tall);
    if (ok) {
        add_blocks(tall.sums, blocks, tall.lower_only, out);
    }
    scratch_free(&scratch);
    return ok;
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
    Tall tall = {run, a, b, .work = memory_alloc(run, parallel_slots(run), CHUNK_ROWS * b.columns * sizeof(float))};
    bool ok = parallel_for(run, a.rows, (size_t)2 * CHUNK_ROWS, transform_block, &tall);
    memory_free(tall.work);
    return ok;
}

size_t tall_memory(size_t rows, size_t columns, unsigned threads) {
    size_t square = columns * columns * sizeof(double);
    size_t sums = MIN(parallel_blocks(rows, BLOCK_ROWS) * square, MAX(SUMS_BYTES, 2 * square));
    return sums + threads * MAX(columns, CHUNK_ROWS) * columns * sizeof(float);
}
