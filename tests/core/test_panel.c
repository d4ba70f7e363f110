#include "core/linalg/panel.h"

#include "core/linalg/small.h"
#include "core/linalg/vector.h"
#include "tests/support/similarity.h"

#include <string.h>

enum { PARTS = 3 };

static Matrix joined(Scratch *scratch, Panels panels) {
    Matrix out = matrix_new(scratch, panels.at[0].rows, panels.count * panels.at[0].columns);
    require(out.data);
    for (size_t p = 0; p < panels.count; p++) {
        Panel part = panels.at[p];
        for (size_t i = 0; i < panel_size(part); i++) {
            matrix_row(out, i / part.columns)[p * part.columns + i % part.columns] =
                part.single ? panel_floats(part).data[i] : panel_doubles(part).data[i];
        }
    }
    return out;
}

static void random_panels(Scratch *scratch, size_t rows, size_t columns, bool single, Panel out[PARTS]) {
    for (size_t p = 0; p < PARTS; p++) {
        out[p] = panel_new(scratch, rows, columns, single);
        require(out[p].data && panel_fill_random(scratch->run, out[p], p));
    }
}

static void check_products(Run *run, size_t rows, size_t columns, bool single) {
    Scratch scratch = {.run = run};
    Panel parts[PARTS];
    random_panels(&scratch, rows, columns, single, parts);
    Panels all = {parts, PARTS};
    Matrix whole = joined(&scratch, all), cross = matrix_new(&scratch, whole.columns, columns);
    double tolerance = 100 * panel_epsilon(single);

    require_ok(run, panels_cross(run, all, parts[0], cross));
    Matrix expected = plain_product(&scratch, plain_transpose(&scratch, whole), matrix_columns(whole, 0, columns));
    assert_near(plain_distance(cross, expected), 0, tolerance);

    Matrix weights = random_matrix(&scratch, whole.columns, 2 * columns, 7);
    expected = plain_product(&scratch, whole, weights);
    Panel doubles = panel_new(&scratch, rows, weights.columns, false);
    require_ok(run, panels_combine_into(run, all, weights, doubles));
    assert_near(plain_distance(panel_doubles(doubles), expected), 0, tolerance);
    require_ok(run, panels_combine(run, all, weights, (Panels){parts, 2}));
    assert_near(plain_distance(joined(&scratch, (Panels){parts, 2}), expected), 0, tolerance);
    scratch_free(&scratch);
}

static void products_match_plain_loops(void **state) {
    (void)state;
    static const size_t ROWS[] = {1, 7, 129, 2311}, COLUMNS[] = {1, 3, 4, 6, 8, 9, 16, 21, 37};
    Run *run = test_run_new(3);
    for (size_t i = 0; i < COUNT_OF(ROWS); i++) {
        for (size_t j = 0; j < COUNT_OF(COLUMNS); j++) {
            check_products(run, ROWS[i], COLUMNS[j], false);
            check_products(run, ROWS[i], COLUMNS[j], true);
        }
    }
    test_run_free(run);
}

// The last panel lies within `apart` of the span of the others.
static void check_orthonormal(Run *run, size_t rows, double apart, bool single, size_t expected_rank) {
    enum { WIDTH = 8, WIDE = PARTS * WIDTH };
    Scratch scratch = {.run = run};
    Panel parts[PARTS];
    random_panels(&scratch, rows, WIDTH, single, parts);
    Matrix coefficients = matrix_new(&scratch, WIDE, WIDTH), mix = random_matrix(&scratch, WIDE, WIDTH, 5);
    for (size_t count = 1; count < PARTS; count++) {
        require_ok(run,
                   panels_orthonormalize(run, (Panels){parts, count}, 0, matrix_rows(coefficients, 0, count * WIDTH)));
    }
    small_set_diagonal(matrix_rows(mix, WIDE - WIDTH, WIDE), apart);
    require_ok(run, panels_combine_into(run, (Panels){parts, PARTS}, mix, parts[PARTS - 1]));
    Matrix before = joined(&scratch, (Panels){parts + PARTS - 1, 1});

    require_ok(run, panels_orthonormalize(run, (Panels){parts, PARTS}, 1, coefficients));
    Matrix basis = joined(&scratch, (Panels){parts, PARTS});
    assert_near(plain_distance(plain_product(&scratch, basis, coefficients), before), 0, 200 * panel_epsilon(single));
    Matrix gram = plain_product(&scratch, plain_transpose(&scratch, basis), basis);
    size_t rank = 0;
    for (size_t i = 0; i < WIDE; i++) {
        bool kept = matrix_row(gram, i)[i] != 0;
        rank += kept;
        for (size_t j = 0; j < WIDE; j++) {
            assert_near(matrix_row(gram, i)[j], kept && i == j, 100 * panel_epsilon(single));
        }
    }
    assert_int_equal(rank, expected_rank);
    scratch_free(&scratch);
}

static void orthonormalizes_whatever_the_rank(void **state) {
    (void)state;
    Run *run = test_run_new(2);
    for (int single = 0; single < 2; single++) {
        check_orthonormal(run, 1500, 1, single, 24);
        check_orthonormal(run, 1500, single ? 1e-5 : 1e-13, single, 24);
        check_orthonormal(run, 1500, 0, single, 16);
        check_orthonormal(run, 19, 1, single, 19);
        check_orthonormal(run, 3, 1, single, 3);
    }
    test_run_free(run);
}

static void vector_passes_match_plain_loops(void **state) {
    (void)state;
    enum { SIZE = 100003 };
    Run *run = test_run_new(3);
    Scratch scratch = {.run = run};
    Matrix x = random_matrix(&scratch, 1, SIZE, 1), y = random_matrix(&scratch, 1, SIZE, 2);
    Matrix expected = plain_sum(&scratch, x, -3, y);
    double dot = 0;
    require_ok(run, vector_sum_dot(run, (VectorSum){1, panel_of(x), -3, panel_of(y), panel_of(x)}, panel_of(y), &dot));
    assert_near(plain_distance(x, expected), 0, 1e-15);
    assert_near(dot / small_dot(expected, y), 1, 1e-12);
    require_ok(run, vector_dot(run, panel_of(y), panel_of(y), &dot));
    assert_near(dot / small_dot(y, y), 1, 1e-12);
    scratch_free(&scratch);
    test_run_free(run);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(products_match_plain_loops),
        cmocka_unit_test(orthonormalizes_whatever_the_rank),
        cmocka_unit_test(vector_passes_match_plain_loops),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
