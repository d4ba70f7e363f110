// Each sparse operation against a plain dense one.
#include "tests/support/check.h"

#include "core/base/random.h"
#include "core/linalg/sparse.h"

enum { N = 300, MOST_ARCS = 150000 };

static double dense[N][N];
static Arc arcs[MOST_ARCS];
static double weights[MOST_ARCS];

// Random arcs in three lists, one of them empty, and their sum in `dense`.
static bool random_matrix(Run *run, size_t count, bool weighted, Repeats repeats, Csr *out) {
    Random random = {count};
    memset(dense, 0, sizeof dense);
    for (size_t i = 0; i < count; i++) {
        arcs[i] = (Arc){random_below(&random, N), random_below(&random, N)};
        weights[i] = weighted && i < count / 2 ? 1 + random_below(&random, 8) / 4.0 : 1;
        double *cell = &dense[arcs[i].source][arcs[i].target];
        *cell = repeats == REPEATS_ADD ? *cell + weights[i] : 1;
    }
    ArcList lists[] = {{arcs, weighted ? weights : NULL, count / 2}, {0}, {arcs + count / 2, NULL, count - count / 2}};
    return csr_from_arcs(run, N, lists, COUNT_OF(lists), repeats, out);
}

static double entry_of(const Csr *a, uint32_t row, uint32_t column) {
    uint64_t entry = csr_find(a, row, column);
    return entry == NO_ENTRY ? 0 : csr_weight(a, entry);
}

static void check_rearrangements(Run *run, const Csr *a) {
    uint32_t order[N];
    for (uint32_t i = 0; i < N; i++) {
        order[i] = i * 7 % N;
    }
    Csr transposed, sum, pattern, permuted;
    require_ok(run, csr_transpose(run, a, &transposed) && csr_symmetrize(run, a, true, &sum) &&
                        csr_symmetrize(run, a, false, &pattern) && csr_permute(run, a, order, N, &permuted));
    uint64_t entries = 0;
    for (uint32_t i = 0; i < N; i++) {
        for (uint32_t j = 0; j < N; j++) {
            double both = dense[i][j] + (i != j ? dense[j][i] : 0);
            entries += dense[i][j] != 0;
            require(entry_of(a, i, j) == dense[i][j] && entry_of(&transposed, j, i) == dense[i][j]);
            require(entry_of(&sum, i, j) == both && entry_of(&pattern, i, j) == (both != 0));
            require(entry_of(&permuted, i, j) == dense[order[i]][order[j]]);
        }
    }
    assert_int_equal(csr_entries(a), entries);
    csr_free(&transposed);
    csr_free(&sum);
    csr_free(&pattern);
    csr_free(&permuted);
}

static void building_and_rearranging_match_a_dense_matrix(void **state) {
    (void)state;
    Run *run = test_run_new(4);
    const size_t counts[] = {0, 1, 200, 5000, MOST_ARCS};
    for (size_t i = 0; i < 3 * COUNT_OF(counts); i++) {
        Csr a;
        require_ok(run, random_matrix(run, counts[i / 3], i % 3 == 1, i % 3 == 2 ? REPEATS_ONCE : REPEATS_ADD, &a));
        check_rearrangements(run, &a);
        csr_free(&a);
    }
    test_run_free(run);
}

static void components_are_numbered_by_their_smallest_vertex(void **state) {
    (void)state;
    Run *run = test_run_new(4);
    Graph graph = test_graph(run, 8, (Arc[]){{5, 1}, {3, 5}, {4, 0}, {6, 6}}, NULL, 4, DIRECTION_DIRECTED);
    uint32_t component[8];
    uint32_t count = 0;
    GraphShape shape;
    require_ok(run, csr_components(run, &graph.edges, component, &count) && graph_measure(run, &graph, &shape));
    assert_memory_equal(component, ((uint32_t[]){0, 1, 2, 1, 0, 1, 3, 4}), sizeof component);
    require(count == 5 && shape.components == 5 && shape.isolated == 2 && shape.self_loops == 1 && !shape.weighted);
    require(ids_find(&graph.ids, text_of("7")) == 7 && ids_find(&graph.ids, text_of("07")) == NO_VERTEX);
    graph_free(&graph);
    test_run_free(run);
}

static void check_product(Run *run, const Csr *a, size_t width) {
    Scratch scratch = {.run = run};
    Matrix x = matrix_columns(matrix_new(&scratch, N, width + 3), 1, width + 1);
    Matrix y = matrix_new(&scratch, N, width);
    MatrixF xf = matrixf_new(&scratch, N, width);
    MatrixF yf = matrixf_new(&scratch, N, width);
    Random random = {width};
    for (size_t cell = 0; cell < N * width; cell++) {
        matrix_row(x, cell / width)[cell % width] = xf.data[cell] = (float)random_normal(&random);
    }
    require_ok(run, sparse_multiply(run, a, x, y) && sparse_multiplyf(run, a, xf, yf));
    for (size_t cell = 0; cell < N * width; cell++) {
        double expected = 0;
        for (size_t k = 0; k < N; k++) {
            expected += dense[cell / width][k] * matrix_row(x, k)[cell % width];
        }
        assert_near(y.data[cell], expected, 1e-11);
        assert_near(yf.data[cell], expected, 1e-4);
    }
    scratch_free(&scratch);
}

static void sparse_products_match_dense_ones_at_any_width(void **state) {
    (void)state;
    Run *run = test_run_new(4);
    const size_t widths[] = {1, 2, 3, 7, 8, 13, 16, 24, 36, 50, 64, 131};
    for (int weighted = 0; weighted < 2; weighted++) {
        Csr a;
        require_ok(run, random_matrix(run, 30000, weighted, weighted ? REPEATS_ADD : REPEATS_ONCE, &a));
        for (size_t i = 0; i < COUNT_OF(widths); i++) {
            check_product(run, &a, widths[i]);
        }
        csr_free(&a);
    }
    test_run_free(run);
}

static bool build_and_rearrange(Run *run, void *context) {
    (void)context;
    Graph graph = {0};
    Csr sum = {0};
    GraphShape shape;
    bool ok = random_matrix(run, 2000, false, REPEATS_ADD, &graph.edges) &&
              csr_symmetrize(run, &graph.edges, true, &sum) && graph_measure(run, &graph, &shape) &&
              strings_from_numbers(run, NULL, N, &graph.ids.names);
    graph_free(&graph);
    csr_free(&sum);
    return ok;
}

static void every_allocation_can_fail(void **state) {
    (void)state;
    check_allocation_failures(build_and_rearrange, NULL);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(building_and_rearranging_match_a_dense_matrix),
        cmocka_unit_test(components_are_numbered_by_their_smallest_vertex),
        cmocka_unit_test(sparse_products_match_dense_ones_at_any_width),
        cmocka_unit_test(every_allocation_can_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
