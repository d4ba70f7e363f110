#include "tests/support/check.h"

#include "core/linalg/dense.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    Run run;
    Budget budget;
} TestRun;

Run *test_run_new(unsigned threads) {
    TestRun *test = malloc(sizeof *test);
    require(test && dense_init());
    budget_init(&test->budget, SIZE_MAX / 4);
    run_init(&test->run, pool_new(threads), &test->budget);
    return &test->run;
}

void test_run_free(Run *run) {
    size_t held = run->budget->used;
    pool_free(run->pool);
    free(run);
    assert_int_equal(held, 0);
}

static CMFixtureFunction unfinished_teardown;

static int tear_down_and_note(void **state) {
    int status = unfinished_teardown(state);
    unfinished_teardown = status == 0 ? NULL : unfinished_teardown;
    return status;
}

int test_run_group(const struct CMUnitTest *tests, size_t count, CMFixtureFunction setup, CMFixtureFunction teardown) {
    unfinished_teardown = teardown;
    int failed = _cmocka_run_group_tests("tests", tests, count, setup, teardown ? tear_down_and_note : NULL);
    return failed + (unfinished_teardown != NULL);
}

void test_fail(const char *file, int line, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vprint_error(format, arguments);
    va_end(arguments);
    print_error("\n");
    _fail(file, line);
    abort();
}

void check_near_at(double actual, double expected, double tolerance, const char *file, int line) {
    if (!(fabs(actual - expected) <= tolerance)) {
        test_fail(file, line, "%.17g is not within %g of %.17g", actual, tolerance, expected);
    }
}

void check_allocation_failures(bool (*work)(Run *run, void *context), void *context) {
    for (long failing = 1;; failing++) {
        Run *run = test_run_new(1);
        run->budget->refuse_in = failing;
        bool succeeded = work(run, context);
        bool refused = run->budget->refuse_in == 0;
        if (succeeded == refused || (refused && run->error.kind != ERROR_MEMORY) || run->budget->used != 0) {
            test_fail(__FILE__, __LINE__, "allocation %ld: succeeded %d, refused %d, %zu bytes held: %s", failing,
                      succeeded, refused, (size_t)run->budget->used, run->error.message);
        }
        test_run_free(run);
        if (succeeded) {
            require(failing > 1);
            return;
        }
    }
}

Graph test_graph(Run *run, uint32_t vertices, const Arc *arcs, const double *weights, size_t count,
                 Direction direction) {
    Arc *held = memory_alloc(run, count, sizeof *held);
    require(held);
    for (size_t i = 0; i < count; i++) {
        bool flip = direction == DIRECTION_UNDIRECTED && arcs[i].source > arcs[i].target;
        held[i] = flip ? (Arc){arcs[i].target, arcs[i].source} : arcs[i];
    }
    Graph graph = {.ids.numeric = true, .direction = direction};
    require_ok(run, strings_from_numbers(run, NULL, vertices, &graph.ids.names));
    require_ok(run, csr_from_arcs(run, vertices, &(ArcList){held, weights, count}, 1, REPEATS_ADD, &graph.edges));
    memory_free(held);
    return graph;
}
