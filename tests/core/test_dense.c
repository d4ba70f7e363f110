#include "core/base/random.h"
#include "core/linalg/dense.h"
#include "core/linalg/product.h"
#include "core/linalg/tall.h"
#include "tests/support/check.h"

// A view with a spare column, so that its rows have gaps.
static MatrixF random_view(Scratch *scratch, size_t rows, size_t columns, Random *random) {
    MatrixF whole = matrixf_new(scratch, rows, columns + 1);
    require(whole.data);
    for (size_t i = 0; i < rows * whole.columns; i++) {
        whole.data[i] = (float)random_uniform(random) - 0.5F;
    }
    return matrixf_columns(whole, 1, columns + 1);
}

static double plain_entry(MatrixF a, bool transposed, MatrixF b, size_t i, size_t j) {
    double sum = 0;
    for (size_t k = 0; k < b.rows; k++) {
        sum += (double)(transposed ? matrixf_row(a, k)[i] : matrixf_row(a, i)[k]) * matrixf_row(b, k)[j];
    }
    return sum;
}

static void products_match_plain_loops_at_every_width(void **state) {
    (void)state;
    Run *run = test_run_new(1);
    Random random = {1};
    for (size_t width = 1; width <= 150; width++) {
        Scratch scratch = {.run = run};
        size_t rows = 1 + width % 14, depth = width % 11;
        MatrixF a = random_view(&scratch, rows, depth, &random), turned = random_view(&scratch, depth, rows, &random);
        MatrixF b = random_view(&scratch, depth, width, &random), c = random_view(&scratch, rows, width, &random);
        product_multiply(a, b, c);
        product_cross(turned, b, true, c);
        for (size_t cell = 0; cell < rows * width; cell++) {
            size_t i = cell / width, j = cell % width;
            assert_near(matrixf_row(c, i)[j], plain_entry(a, false, b, i, j) + plain_entry(turned, true, b, i, j),
                        1e-5);
        }
        scratch_free(&scratch);
    }
    test_run_free(run);
}

static void tall_products_and_eigenvectors_match_plain_loops(void **state) {
    (void)state;
    enum { ROWS = 1700, WIDTH = 53, NARROW = 2 };
    Run *run = test_run_new(4);
    Scratch scratch = {.run = run};
    MatrixF a = random_view(&scratch, ROWS, WIDTH, &(Random){3}), rotation = matrixf_new(&scratch, WIDTH, WIDTH);
    Matrix gram = matrix_new(&scratch, WIDTH, WIDTH), part = matrix_new(&scratch, WIDTH, NARROW);
    double values[WIDTH];
    require_ok(run, tall_cross(run, a, a, gram) && tall_cross(run, a, matrixf_columns(a, 1, 1 + NARROW), part));
    for (size_t cell = 0; cell < (size_t)WIDTH * WIDTH; cell++) {
        size_t i = cell / WIDTH, j = cell % WIDTH;
        assert_near(gram.data[cell], plain_entry(a, true, a, i, j), 1e-3);
        assert_near(matrix_row(part, i)[j % NARROW], plain_entry(a, true, a, i, 1 + j % NARROW), 1e-3);
    }
    require_ok(run, dense_eigen(run, gram, values));
    for (size_t cell = 0; cell < (size_t)WIDTH * WIDTH; cell++) {
        rotation.data[cell] = (float)matrix_row(gram, cell % WIDTH)[cell / WIDTH];
    }
    require_ok(run, tall_transform(run, a, rotation) && tall_cross(run, a, a, gram));
    for (size_t cell = 0; cell < (size_t)WIDTH * WIDTH; cell++) {
        assert_near(gram.data[cell], cell / WIDTH == cell % WIDTH ? values[cell / WIDTH] : 0, 1e-3);
    }
    require(values[0] > values[1] && values[1] > values[WIDTH - 1]);
    scratch_free(&scratch);
    test_run_free(run);
}

// Small whole numbers make every sum exact. The columns past the result must stay as they were.
static void products_of_every_width_are_exact(void **state) {
    (void)state;
    enum { SIDE = 11, WIDEST = 100 };
    static float a[SIDE][SIDE], b[SIDE][WIDEST], c[SIDE][WIDEST];
    Random random = {1};
    for (size_t i = 0; i < (size_t)SIDE * WIDEST; i++) {
        a[i % SIDE][i / SIDE % SIDE] = (float)random_below(&random, 9);
        b[i % SIDE][i / SIDE] = (float)random_below(&random, 9);
    }
    for (size_t width = 1; width <= WIDEST; width++) {
        MatrixF left = matrixf_of(a[0], SIDE, SIDE), right = {b[0], SIDE, width, WIDEST};
        MatrixF out = {c[0], SIDE, width, WIDEST};
        product_multiply(left, right, out);
        product_cross(left, right, true, out);
        for (size_t cell = 0; cell < (size_t)SIDE * WIDEST; cell++) {
            size_t i = cell / WIDEST, j = cell % WIDEST;
            float expected = 0;
            for (size_t k = 0; k < SIDE && j < width; k++) {
                expected += (a[i][k] + a[k][i]) * b[k][j];
            }
            assert_near(c[i][j], expected, 0);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(products_of_every_width_are_exact),
        cmocka_unit_test(products_match_plain_loops_at_every_width),
        cmocka_unit_test(tall_products_and_eigenvectors_match_plain_loops),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
