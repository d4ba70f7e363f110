// The result is made a block at a time: a few rows of a strip of columns, whose sums stay in vector registers.
#include "core/linalg/product.h"

#include "core/base/simd.h"
#include "core/base/util.h"

enum { VECTOR_BYTES = 64, MOST_ROWS = 8, MOST_VECTORS = 4 };

static const char ZEROS[VECTOR_BYTES];

typedef struct {
    size_t rows, vectors, lanes;
} Tile;

// What the terms are added onto: zero; zero, and their sum then to c; or c itself, as if the left factor went on.
typedef enum { ONTO_ZERO, ONTO_RESULT, ONTO_RUNNING_SUM } Onto;

// Entry (i, k) of the left factor is data[i × row_step + k × inner_step].
typedef struct {
    const void *data;
    size_t row_step, inner_step;
    size_t ahead, ahead_step; // step k prefetches data[ahead + k × ahead_step]
} Left;

#define Real double
#define View Matrix
#define NAME(name) name##_doubles
#include "core/linalg/product_template.h"

#define Real float
#define View MatrixF
#define NAME(name) name##_floats
#include "core/linalg/product_template.h"

void product_multiply(MatrixF a, MatrixF b, MatrixF c) {
    multiply_floats((Left){a.data, a.stride, .inner_step = 1}, b, ONTO_ZERO, c);
}

void product_cross(MatrixF a, MatrixF b, bool add, MatrixF c) {
    multiply_floats((Left){a.data, 1, .inner_step = a.stride}, b, add ? ONTO_RESULT : ONTO_ZERO, c);
}

void product_cross_doubles(Matrix a, Matrix b, Matrix c) {
    multiply_doubles((Left){a.data, 1, .inner_step = a.stride}, b, ONTO_RESULT, c);
}

void product_panels(Panel a, Panel b, bool goes_on, Panel c) {
    Left left = {a.data, a.columns, .inner_step = 1};
    Onto onto = goes_on ? ONTO_RUNNING_SUM : ONTO_ZERO;
    if (c.single) {
        multiply_floats(left, panel_floats(b), onto, panel_floats(c));
    } else {
        multiply_doubles(left, panel_doubles(b), onto, panel_doubles(c));
    }
}
