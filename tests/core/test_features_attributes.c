#include "tests/support/features.h"

#include "core/base/scope.h"
#include "core/gne/features/attributes.h"

#include <math.h>

enum { VERTICES = 1200, DIMENSIONS = 17, KINDS = 3 };

// Every `period`th vertex has one of KINDS letters, in turn.
typedef struct {
    FeatureInput input;
    uint64_t offsets[VERTICES + 1];
    char bytes[VERTICES];
    Attribute column;
} Marked;

static void mark(Run *run, Marked *marked, uint32_t period) {
    marked->input = feature_input(run, with_weights(run, nested_graph(run, VERTICES, 0), 0.3, 1));
    marked->offsets[0] = 0;
    for (uint32_t v = 0; v < VERTICES; v++) {
        marked->bytes[marked->offsets[v]] = (char)('a' + v / period % KINDS);
        marked->offsets[v + 1] = marked->offsets[v] + (v % period == 0);
    }
    marked->column =
        (Attribute){"kind", .values = {.count = VERTICES, .offsets = marked->offsets, .bytes = marked->bytes}};
}

static MatrixF describe(Scratch *holder, const Marked *marked) {
    return features_of_attributes(holder, &marked->input.ordered, marked->input.tree.order, &marked->column, 1,
                                  DIMENSIONS, 0);
}

// The centred indicators of each vertex's kind, and their weighted mean over its neighbours.
static void describe_plainly(const FeatureInput *input, double rows[VERTICES][2 * KINDS]) {
    const Csr *a = &input->ordered;
    for (uint32_t v = 0; v < VERTICES; v++) {
        uint32_t id = input->tree.order[v];
        for (uint32_t kind = 0; kind < KINDS; kind++) {
            double alike = 0, total = 0;
            for (uint64_t e = a->offsets[v]; e < a->offsets[v + 1]; e++) {
                alike += a->weights[e] * (input->tree.order[a->columns[e]] % KINDS == kind);
                total += a->weights[e];
            }
            rows[id][kind] = (id % KINDS == kind) - 1.0 / KINDS;
            rows[id][KINDS + kind] = total > 0 ? alike / total - 1.0 / KINDS : 0;
        }
    }
}

static double plain_dot(const double *a, const double *b) {
    double sum = 0;
    for (size_t j = 0; j < 2 * (size_t)KINDS; j++) {
        sum += a[j] * b[j];
    }
    return sum;
}

static void test_products_match_the_plain_table(void **state) {
    (void)state;
    static Marked marked;
    static double plain[VERTICES][2 * KINDS];
    Run *run = test_run_new(2);
    Scratch scratch = {.run = run};
    mark(run, &marked, 1);
    describe_plainly(&marked.input, plain);
    size_t before = run->budget->used;
    run->budget->peak = before;
    MatrixF x = describe(&scratch, &marked);
    require_ok(run, run_ok(run) && x.columns == DIMENSIONS / 2);
    double factor = row_dot(x, 0, x, 0) / plain_dot(plain[0], plain[0]);
    for (size_t v = 0; v < VERTICES; v++) {
        assert_near(row_dot(x, v, x, v / 2), factor * plain_dot(plain[v], plain[v / 2]), 1e-4);
    }
    Run dry = rehearsal_of(run);
    features_rehearse_attributes(&(Scratch){.run = &dry}, VERTICES, &(ColumnShape){VERTICES, VERTICES}, 1, DIMENSIONS);
    require(run->budget->peak - before <= rehearsal_peak(&dry));
    scratch_free(&scratch);
    feature_input_free(&marked.input);
    test_run_free(run);
}

static void test_rare_values_weigh_like_common_ones_on_any_threads(void **state) {
    (void)state;
    static Marked marked;
    Run *one = test_run_new(1), *four = test_run_new(4);
    Scratch first = {.run = one}, second = {.run = four};
    mark(one, &marked, 100);
    MatrixF a = describe(&first, &marked), b = describe(&second, &marked);
    require(run_ok(one) && run_ok(four));
    for (size_t v = 0; v < VERTICES; v++) {
        assert_memory_equal(matrixf_row(a, v), matrixf_row(b, v), a.columns * sizeof(float));
        require(v % 100 != 0 || fabs(row_dot(a, v, a, v) - 1) < 0.3);
    }
    scratch_free(&first);
    scratch_free(&second);
    feature_input_free(&marked.input);
    test_run_free(one);
    test_run_free(four);
}

static bool describe_and_free(Run *run, void *context) {
    SCOPED(scratch_free) Scratch scratch = {.run = run};
    describe(&scratch, context);
    return run_ok(run);
}

static void test_allocation_failures(void **state) {
    (void)state;
    static Marked marked;
    Run *run = test_run_new(1);
    mark(run, &marked, 2);
    check_allocation_failures(describe_and_free, &marked);
    feature_input_free(&marked.input);
    test_run_free(run);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_products_match_the_plain_table),
        cmocka_unit_test(test_rare_values_weigh_like_common_ones_on_any_threads),
        cmocka_unit_test(test_allocation_failures),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
