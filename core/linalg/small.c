#include "core/linalg/small.h"

#include <lapacke.h>

Matrix small_zeroed(Scratch *scratch, size_t rows, size_t columns) {
    return matrix_of(scratch_zeroed(scratch, rows, columns * sizeof(double)), rows, columns);
}

void small_set_diagonal(Matrix m, double value) {
    for (size_t i = 0; i < m.rows; i++) {
        for (size_t j = 0; j < m.columns; j++) {
            matrix_row(m, i)[j] = i == j ? value : 0;
        }
    }
}

void small_copy(double alpha, Matrix from, Matrix to) {
    for (size_t i = 0; i < to.rows; i++) {
        for (size_t j = 0; j < to.columns; j++) {
            matrix_row(to, i)[j] = alpha * matrix_row(from, i)[j];
        }
    }
}

void small_transpose(double alpha, Matrix from, Matrix to) {
    small_set_diagonal(to, 0);
    small_add_transpose(alpha, from, to);
}

void small_add(double alpha, Matrix from, Matrix to) {
    for (size_t i = 0; i < to.rows; i++) {
        for (size_t j = 0; j < to.columns; j++) {
            matrix_row(to, i)[j] += alpha * matrix_row(from, i)[j];
        }
    }
}

void small_add_transpose(double alpha, Matrix from, Matrix to) {
    for (size_t i = 0; i < to.rows; i++) {
        for (size_t j = 0; j < to.columns; j++) {
            matrix_row(to, i)[j] += alpha * matrix_row(from, j)[i];
        }
    }
}

void small_mirror_lower(Matrix m) {
    for (size_t i = 0; i < m.rows; i++) {
        small_transpose(1, small_block(m, i, 0, 1, i), small_block(m, 0, i, i, 1));
    }
}

double small_dot(Matrix a, Matrix b) {
    double sum = 0;
    for (size_t i = 0; i < a.rows; i++) {
        for (size_t j = 0; j < a.columns; j++) {
            sum += matrix_row(a, i)[j] * matrix_row(b, i)[j];
        }
    }
    return sum;
}

bool small_inverse_cholesky(Matrix gram, Matrix out) {
    small_set_diagonal(out, 0);
    for (size_t i = 0; i < out.rows; i++) {
        small_copy(1, small_block(gram, i, i, 1, out.rows - i), small_block(out, i, i, 1, out.rows - i));
    }
    // An upper triangle by rows is a lower one by columns.
    lapack_int size = (lapack_int)out.rows, stride = (lapack_int)out.stride;
    return LAPACKE_dpotrf_work(LAPACK_COL_MAJOR, 'L', size, out.data, stride) == 0 &&
           LAPACKE_dtrtri_work(LAPACK_COL_MAJOR, 'L', 'N', size, out.data, stride) == 0;
}
