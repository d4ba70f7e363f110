#include "core/linalg/dense.h"

#include "core/base/util.h"

#include <cblas.h>
#include <lapacke.h>
#include <math.h>

bool dense_init(void) {
    openblas_set_num_threads(1);
    LAPACKE_set_nancheck(0);
    return openblas_get_parallel() != OPENBLAS_SEQUENTIAL;
}

const char *dense_kernel_name(void) {
    return openblas_get_corename();
}

double dense_row_length(Matrix a, size_t row) {
    return cblas_dnrm2((blasint)a.columns, matrix_row(a, row), 1);
}

void dense_multiply(Product form, double alpha, Matrix a, Matrix b, double beta, Matrix c) {
    if (c.rows == 0 || c.columns == 0) {
        return;
    }
    size_t inner = form == PRODUCT_AT_B ? a.rows : a.columns;
    cblas_dgemm(CblasRowMajor, form == PRODUCT_AT_B ? CblasTrans : CblasNoTrans,
                form == PRODUCT_A_BT ? CblasTrans : CblasNoTrans, (blasint)c.rows, (blasint)c.columns, (blasint)inner,
                alpha, a.data, (blasint)MAX(a.stride, 1), b.data, (blasint)MAX(b.stride, 1), beta, c.data,
                (blasint)c.stride);
}

bool dense_eigen(Run *run, Matrix a, double *values) {
    if (run->rehearsal) { // LAPACK allocates for itself: two matrices, and a few vectors
        SCOPED(scratch_free) Scratch scratch = {.run = run};
        matrix_new(&scratch, 2 * a.rows + 16, a.rows);
        return false;
    }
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

bool dense_polar(Run *run, Matrix a, double *singular_sum) {
    size_t size = a.rows, work_size = 4 * size * size + 7 * size; // dgesdd's least for all vectors
    SCOPED(scratch_free) Scratch scratch = {.run = run};
    Matrix left = matrix_new(&scratch, size, size), right = matrix_new(&scratch, size, size);
    double *values = scratch_alloc(&scratch, size, sizeof(double));
    double *work = scratch_alloc(&scratch, work_size, sizeof(double));
    lapack_int *integers = scratch_alloc(&scratch, 8 * size, sizeof(lapack_int));
    if (!run_ok(run)) {
        return false;
    }
    // LAPACK sees the transpose, so its two factors change places.
    lapack_int n = (lapack_int)size;
    lapack_int status = LAPACKE_dgesdd_work(LAPACK_COL_MAJOR, 'A', n, n, a.data, (lapack_int)a.stride, values,
                                            right.data, n, left.data, n, work, (lapack_int)work_size, integers);
    if (status != 0) {
        return run_fail(run, ERROR_NUMERIC, "a singular value decomposition failed with LAPACK's status %d",
                        (int)status);
    }
    dense_multiply(PRODUCT_AB, 1, left, right, 0, a);
    *singular_sum = 0;
    for (size_t i = 0; i < size; i++) {
        *singular_sum += values[i];
    }
    return run_ok(run);
}

bool dense_invert(Run *run, MatrixF a) {
    lapack_int size = (lapack_int)a.rows, stride = (lapack_int)MAX(a.stride, 1);
    if (LAPACKE_spotrf(LAPACK_COL_MAJOR, 'U', size, a.data, stride) != 0 ||
        LAPACKE_spotri(LAPACK_COL_MAJOR, 'U', size, a.data, stride) != 0) {
        return run_fail(run, ERROR_NUMERIC, "a matrix is not positive definite");
    }
    for (size_t i = 0; i < a.rows; i++) {
        cblas_scopy((blasint)i, matrixf_row(a, i), 1, a.data + i, stride);
    }
    return true;
}
