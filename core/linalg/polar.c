#include "core/linalg/polar.h"

#include "core/linalg/dense.h"

#include <lapacke.h>

bool polar_factor(Run *run, Matrix a, double *singular_sum) {
    size_t size = a.rows, work_size = 4 * size * size + 7 * size; // dgesdd's least for all vectors
    Scratch scratch = {.run = run};
    Matrix left = matrix_new(&scratch, size, size), right = matrix_new(&scratch, size, size);
    double *values = scratch_alloc(&scratch, size, sizeof(double));
    double *work = scratch_alloc(&scratch, work_size, sizeof(double));
    lapack_int *integers = scratch_alloc(&scratch, 8 * size, sizeof(lapack_int));
    if (!run_ok(run)) {
        goto cleanup;
    }
    // LAPACK sees the transpose, so its two factors change places.
    lapack_int n = (lapack_int)size;
    lapack_int status = LAPACKE_dgesdd_work(LAPACK_COL_MAJOR, 'A', n, n, a.data, (lapack_int)a.stride, values,
                                            right.data, n, left.data, n, work, (lapack_int)work_size, integers);
    if (status != 0) {
        run_record(run, ERROR_NUMERIC, 0, "a singular value decomposition failed with LAPACK's status %d", (int)status);
        goto cleanup;
    }
    dense_multiply(PRODUCT_AB, 1, left, right, 0, a);
    *singular_sum = 0;
    for (size_t i = 0; i < size; i++) {
        *singular_sum += values[i];
    }
cleanup:
    scratch_free(&scratch);
    return run_ok(run);
}
