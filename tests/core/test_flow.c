#include "core/similarity/flow.h"

#include "tests/support/similarity.h"

#include <math.h>

// Vertices 1 and 5 are isolated.
static const Arc ARCS[] = {{0, 2}, {2, 0}, {2, 3}, {4, 4}};
static const double WEIGHTS[] = {1, 2, 6, 12};

static double entry(const Flow *flow, const Csr *a, uint32_t from, uint32_t to) {
    for (uint32_t row = 0; row < a->rows; row++) {
        for (uint64_t e = a->offsets[row]; flow->vertex[row] == from && e < a->offsets[row + 1]; e++) {
            if (flow->vertex[a->columns[e]] == to) {
                return csr_weight(a, e);
            }
        }
    }
    return 0;
}

static void check_flow(const double *weights, FlowParams params, const double expected[4], double back) {
    Run *run = test_run_new(2);
    Graph graph = test_graph(run, 6, ARCS, weights, COUNT_OF(ARCS), DIRECTION_UNKNOWN);
    Flow flow;
    require_ok(run, flow_build(run, &graph, &params, &flow));
    assert_int_equal(flow.out.rows, 4);
    assert_int_equal(flow.symmetric, !params.directed);
    for (size_t i = 0; i < COUNT_OF(ARCS); i++) {
        assert_near(entry(&flow, &flow.out, ARCS[i].source, ARCS[i].target), expected[i], 1e-14);
        assert_near(entry(&flow, &flow.in, ARCS[i].target, ARCS[i].source), expected[i], 1e-14);
    }
    assert_near(entry(&flow, &flow.out, 3, 2), back, 1e-14);
    flow_free(&flow);
    graph_free(&graph);
    test_run_free(run);
}

static void keeps_arcs_and_drops_isolated_vertices(void **state) {
    (void)state;
    check_flow(WEIGHTS, (FlowParams){.directed = true, .weights = true}, WEIGHTS, 0);
    check_flow(WEIGHTS, (FlowParams){.directed = true, .normalize = true}, (double[]){1, 1, 1, 1}, 0);
}

static void opposite_arcs_add_when_undirected(void **state) {
    (void)state;
    check_flow(WEIGHTS, (FlowParams){.weights = true}, (double[]){3, 3, 6, 12}, 6);
    check_flow(NULL, (FlowParams){.weights = true}, (double[]){2, 2, 1, 1}, 1);
    check_flow(WEIGHTS, (FlowParams){0}, (double[]){1, 1, 1, 1}, 1);
}

static void damps_around_the_median(void **state) {
    (void)state;
    FlowParams params = {.directed = true, .weights = true, .normalize = true};
    check_flow(WEIGHTS, params, (double[]){log2(1.25), log2(1.5), log2(2.5), 2}, 0);
    params.directed = false;
    check_flow(WEIGHTS, params, (double[]){log2(1.5), log2(1.5), 1, log2(3)}, 1);
}

static void damped_weights_stay_positive_and_finite(void **state) {
    (void)state;
    static const double EXTREMES[][4] = {
        {DBL_MAX, DBL_MAX, DBL_TRUE_MIN, 1},
        {DBL_TRUE_MIN, DBL_TRUE_MIN, DBL_TRUE_MIN, DBL_MAX},
        {DBL_MAX, DBL_MAX, DBL_MAX, DBL_TRUE_MIN},
    };
    Run *run = test_run_new(1);
    for (size_t i = 0; i < 2 * COUNT_OF(EXTREMES); i++) {
        Flow flow = flow_from(run, test_graph(run, 6, ARCS, EXTREMES[i / 2], 4, DIRECTION_UNKNOWN), i % 2, true);
        for (uint64_t e = 0; e < csr_entries(&flow.out); e++) {
            assert_true(flow.out.weights[e] > 0 && isfinite(flow.out.weights[e]));
        }
        flow_free(&flow);
    }
    test_run_free(run);
}

static void memory_is_within_the_bounds(void **state) {
    (void)state;
    Run *maker = test_run_new(1);
    for (unsigned kind = 0; kind < 8; kind++) {
        Graph graph = random_digraph(maker, 700, kind & 1 ? 0.3 : 0.001, kind & 2, kind);
        GraphShape shape;
        require_ok(maker, graph_measure(maker, &graph, &shape));
        FlowParams params = {.directed = kind & 4, .weights = true, .normalize = true};
        Run *run = test_run_new(2);
        Flow flow;
        require_ok(run, flow_build(run, &graph, &params, &flow));
        Run dry = rehearsal_of(run);
        flow_rehearse(&(Scratch){.run = &dry}, &shape, &params);
        assert_true(run->budget->used <= dry.held && run->budget->peak <= dry.peak);
        flow_free(&flow);
        test_run_free(run);
        graph_free(&graph);
    }
    test_run_free(maker);
}

static bool build_both_ways(Run *run, void *graph) {
    for (int directed = 0; directed < 2; directed++) {
        Flow flow;
        if (!flow_build(run, graph, &(FlowParams){directed, true, true}, &flow)) {
            return false;
        }
        flow_free(&flow);
    }
    return true;
}

static void survives_each_allocation_failing(void **state) {
    (void)state;
    Run *run = test_run_new(1);
    Graph graph = test_graph(run, 6, ARCS, WEIGHTS, COUNT_OF(ARCS), DIRECTION_UNKNOWN);
    check_allocation_failures(build_both_ways, &graph);
    graph_free(&graph);
    test_run_free(run);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(keeps_arcs_and_drops_isolated_vertices),
        cmocka_unit_test(opposite_arcs_add_when_undirected),
        cmocka_unit_test(damps_around_the_median),
        cmocka_unit_test(damped_weights_stay_positive_and_finite),
        cmocka_unit_test(memory_is_within_the_bounds),
        cmocka_unit_test(survives_each_allocation_failing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
