// Views of dense row-major matrices, in double (Matrix) and float (MatrixF). A view owns nothing.
#pragma once

#include "core/base/memory.h"

#include <stddef.h>

#define MATRIX_TYPE(Type, Real, prefix)                                                          \
    typedef struct {                                                                             \
        Real *data; /* NOLINT(bugprone-macro-parentheses): a type */                             \
        size_t rows, columns, stride;                                                            \
    } Type; /* NOLINT(bugprone-macro-parentheses): a type */                                     \
    static inline Type prefix##_of(Real data[], size_t rows, size_t columns) {                   \
        return (Type){data, rows, columns, columns};                                             \
    }                                                                                            \
    /* Not filled. `data` is NULL on failure. */                                                 \
    static inline Type prefix##_new(Scratch *scratch, size_t rows, size_t columns) {             \
        return prefix##_of(scratch_alloc(scratch, rows, columns * sizeof(Real)), rows, columns); \
    }                                                                                            \
    /* NOLINTNEXTLINE(bugprone-macro-parentheses): a type */                                     \
    static inline Real *prefix##_row(Type m, size_t row) {                                       \
        return m.data + row * m.stride;                                                          \
    }                                                                                            \
    static inline Type prefix##_rows(Type m, size_t begin, size_t end) {                         \
        return (Type){m.data + begin * m.stride, end - begin, m.columns, m.stride};              \
    }                                                                                            \
    static inline Type prefix##_columns(Type m, size_t begin, size_t end) {                      \
        return (Type){m.data + begin, m.rows, end - begin, m.stride};                            \
    }

MATRIX_TYPE(Matrix, double, matrix)
MATRIX_TYPE(MatrixF, float, matrixf)
