#include "core/similarity/manifold.h"

#include "core/linalg/small.h"
#include "tests/support/similarity.h"

#include <lapacke.h>

static const double BETA = 0.3;

// A random point of a random dense problem.
typedef struct {
    Scratch scratch;
    Matrix a, first, x;
    Panel terms[TERMS];
    Objective f;
    Frame frame;
} Point;

static void point_init(Point *p, size_t n, size_t rank, bool symmetric) {
    Scratch *scratch = &p->scratch;
    *scratch = (Scratch){.run = test_run_new(1)};
    p->a = random_matrix(scratch, n, n, 1);
    p->a = symmetric ? plain_sum(scratch, p->a, 1, plain_transpose(scratch, p->a)) : p->a;
    p->first = random_matrix(scratch, n, rank, 2);
    p->x = random_matrix(scratch, n, rank, 3);
    p->terms[TERM_X] = panel_of(p->x);
    p->terms[TERM_FIRST] = panel_of(p->first);
    p->terms[TERM_FORWARD] = panel_of(plain_product(scratch, p->a, p->x));
    p->terms[TERM_BACKWARD] = panel_of(plain_product(scratch, plain_transpose(scratch, p->a), p->x));
    p->f = objective_new(scratch, rank, BETA, symmetric);
    p->frame = frame_new(scratch, rank);
    require(objective_measure(scratch->run, &p->f, p->terms) && objective_prepare(&p->f));
    frame_set(&p->frame, p->terms[TERM_X], p->f.inverse_root);
}

static void for_each_point(void (*check)(Point *p)) {
    static const size_t SHAPES[][2] = {{1, 1}, {7, 1}, {4, 4}, {9, 3}, {13, 9}};
    for (size_t i = 0; i < 2 * COUNT_OF(SHAPES); i++) {
        Point p;
        point_init(&p, SHAPES[i / 2][0], SHAPES[i / 2][1], i % 2);
        check(&p);
        scratch_free(&p.scratch);
        test_run_free(p.scratch.run);
    }
}

// Eq. 7 at X + t step.
static double plain_objective(Point *p, double t, Matrix step) {
    Scratch *scratch = &p->scratch;
    Matrix s = plain_outer(scratch, plain_sum(scratch, p->x, t, step));
    Matrix moved = plain_product(scratch, plain_product(scratch, p->a, s), plain_transpose(scratch, p->a));
    return small_dot(s, plain_outer(scratch, p->first)) - small_dot(s, s) / 2 + BETA * BETA * small_dot(s, moved);
}

static Matrix tangent(Point *p, Matrix coordinates) {
    Matrix out = matrix_new(&p->scratch, p->x.rows, p->x.columns);
    require(frame_tangent(p->scratch.run, &p->frame, panel_of(coordinates), panel_of(out)));
    return out;
}

// The unit coordinates, of which there are n r - r (r - 1) / 2 (Eq. 17).
static Matrix *unit_coordinates(Point *p, size_t *count) {
    size_t n = p->x.rows, rank = p->x.columns;
    Matrix *units = scratch_alloc(&p->scratch, n * rank, sizeof *units);
    require(units);
    *count = 0;
    for (size_t i = 0; i < n; i++) {
        for (size_t j = 0; j < rank && j <= i; j++) {
            Matrix unit = units[(*count)++] = small_zeroed(&p->scratch, n, rank);
            matrix_row(unit, i)[j] = 1;
            if (j < i && i < rank) {
                matrix_row(unit, i)[j] = matrix_row(unit, j)[i] = M_SQRT1_2;
            }
        }
    }
    assert_int_equal(*count, n * rank - rank * (rank - 1) / 2);
    return units;
}

static void check_basis(Point *p) {
    Scratch *scratch = &p->scratch;
    size_t count;
    Matrix *basis = unit_coordinates(p, &count), xt = plain_transpose(scratch, p->x);
    Matrix gram = plain_product(scratch, xt, p->x);
    for (size_t i = 0; i < count; i++) {
        basis[i] = tangent(p, basis[i]);
        Matrix weighted = plain_product(scratch, basis[i], gram);
        for (size_t j = 0; j <= i; j++) {
            assert_near(small_dot(weighted, basis[j]), i == j, 1e-11);
        }
        // Orthogonal to every vertical X Ω, that is, Xᵀ η Xᵀ X is symmetric.
        Matrix along = plain_product(scratch, xt, weighted);
        Matrix skew = plain_sum(scratch, along, -1, plain_transpose(scratch, along));
        assert_near(sqrt(small_dot(skew, skew)), 0, 1e-10);
    }
}

static void basis_is_horizontal_and_orthonormal(void **state) {
    (void)state;
    for_each_point(check_basis);
}

static void check_reflectors(Point *p) {
    Scratch *scratch = &p->scratch;
    size_t n = p->x.rows, rank = p->x.columns;
    Matrix q = small_zeroed(scratch, n, n), k = random_matrix(scratch, n, rank, 4);
    double *tau = small_zeroed(scratch, 1, rank).data;
    small_copy(1, p->x, matrix_columns(q, 0, rank));
    require(LAPACKE_dgeqrf(LAPACK_ROW_MAJOR, n, rank, q.data, n, tau) == 0);
    require(LAPACKE_dorgqr(LAPACK_ROW_MAJOR, n, n, rank, q.data, n, tau) == 0);
    small_set_diagonal(matrix_rows(k, 0, rank), 0);
    Matrix expected = plain_product(scratch, plain_product(scratch, q, k), plain_transpose(scratch, p->f.inverse_root));
    assert_near(plain_distance(tangent(p, k), expected), 0, 1e-12);
}

static void complement_is_that_of_householder_qr(void **state) {
    (void)state;
    for_each_point(check_reflectors);
}

static void check_gradient(Point *p) {
    static const double STEP = 1e-6;
    size_t count;
    const Matrix *units = unit_coordinates(p, &count);
    Matrix gradient = matrix_new(&p->scratch, p->x.rows, p->x.columns);
    require(frame_gradient(p->scratch.run, &p->frame, &p->f, p->terms, panel_of(gradient)));
    double square = 0, norm = sqrt(small_dot(gradient, gradient));
    for (size_t i = 0; i < count; i++) {
        Matrix direction = tangent(p, units[i]);
        double slope = (plain_objective(p, STEP, direction) - plain_objective(p, -STEP, direction)) / (2 * STEP);
        assert_near(small_dot(gradient, units[i]), slope, 1e-7 * norm);
        square += slope * slope;
    }
    assert_near(sqrt(square), norm, 1e-7 * norm);
}

static void gradient_matches_finite_differences(void **state) {
    (void)state;
    for_each_point(check_gradient);
}

static void check_line(Point *p) {
    Scratch *scratch = &p->scratch;
    Matrix gradient = matrix_new(scratch, p->x.rows, p->x.columns);
    require(frame_gradient(scratch->run, &p->frame, &p->f, p->terms, panel_of(gradient)));
    Matrix step = tangent(p, gradient);
    ObjectiveLine line = objective_line_new(scratch, p->x.columns);
    require(objective_line_measure(scratch->run, &p->f, p->terms, panel_of(step),
                                   panel_of(plain_product(scratch, p->a, step)), &line));
    double start = plain_objective(p, 0, step), end = 0;
    assert_near(objective_value(&p->f) / start, 1, 1e-12);
    for (int quarters = 1; quarters <= 3; quarters++) {
        end = plain_objective(p, quarters / 4.0, step);
        assert_near(objective_line_gain(&line, small_dot(gradient, gradient), quarters / 4.0) / (end - start), 1,
                    1e-10);
    }
    objective_advance(&p->f, &line, 0.75);
    assert_near(objective_value(&p->f) / end, 1, 1e-10);
}

static void line_matches_the_objective(void **state) {
    (void)state;
    for_each_point(check_line);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(basis_is_horizontal_and_orthonormal),
        cmocka_unit_test(complement_is_that_of_householder_qr),
        cmocka_unit_test(gradient_matches_finite_differences),
        cmocka_unit_test(line_matches_the_objective),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
