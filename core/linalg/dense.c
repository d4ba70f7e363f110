#include "core/linalg/dense.h"

#include "core/base/parallel.h"
#include "core/base/util.h"

#include <cblas.h>
#include <lapacke.h>
#include <math.h>
#include <string.h>

enum { CROSS_ROWS = 1024, MULTIPLY_ROWS = 1024, CROSS_MAX_BLOCKS = 64, CROSS_SUMS_BYTES = 8 << 20 };

bool dense_init(void) {
    openblas_set_num_threads(1);
    LAPACKE_set_nancheck(0);
    return openblas_get_parallel() != OPENBLAS_SEQUENTIAL;
}

const char *dense_kernel_name(void) {
    return openblas_get_corename();
}

// Each block keeps a whole partial sum, so wide products get fewer blocks.
static size_t cross_grain(size_t rows, size_t cells) {
    size_t blocks = MAX(2, MIN(CROSS_MAX_BLOCKS, CROSS_SUMS_BYTES / (sizeof(double) * MAX(cells, 1))));
    return MAX(CROSS_ROWS, parallel_blocks(rows, blocks));
}

size_t tall_memory(size_t rows, size_t columns, size_t number_size, unsigned threads) {
    size_t square = columns * columns * sizeof(double);
    size_t sums = MIN(parallel_blocks(rows, CROSS_ROWS) * square, MAX(CROSS_SUMS_BYTES, 2 * square));
    return sums + threads * MAX(columns, MIN(rows, MULTIPLY_ROWS)) * columns * number_size;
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

#define Real double
#define View Matrix
#define NAME(name) name
#define VIEW(name) matrix_##name
#define BLAS(name) cblas_d##name
#include "core/linalg/dense_template.h"

#define Real float
#define View MatrixF
#define NAME(name) name##f
#define VIEW(name) matrixf_##name
#define BLAS(name) cblas_s##name
#include "core/linalg/dense_template.h"

bool dense_eigen(Run *run, Matrix a, double *values) {
    // LAPACK sorts upwards, so it gets -A. Its columns are our rows, which spares LAPACKE's transposed copy.
    for (size_t i = 0; i < a.rows; i++) {
        double *row = matrix_row(a, i);
        for (size_t j = 0; j < a.rows; j++) {
            if (!isfinite(row[j])) {
                return run_fail(run, ERROR_NUMERIC, "a matrix has a value that is not finite");
            }
            row[j] = -row[j];
        }
    }
    lapack_int status =
        LAPACKE_dsyevd(LAPACK_COL_MAJOR, 'V', 'L', (lapack_int)a.rows, a.data, (lapack_int)MAX(a.stride, 1), values);
    if (status != 0) {
        return run_fail(run, status == LAPACK_WORK_MEMORY_ERROR ? ERROR_MEMORY : ERROR_NUMERIC,
                        "an eigendecomposition failed with LAPACK's status %d", (int)status);
    }
    for (size_t i = 0; i < a.rows; i++) {
        values[i] = -values[i];
    }
    return true;
}
