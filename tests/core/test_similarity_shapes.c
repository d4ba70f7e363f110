// Graphs that break eigensolvers.
#include "core/similarity/similarity.h"

#include "core/graph/generate.h"
#include "core/linalg/small.h"
#include "tests/support/similarity.h"

#include <string.h>

typedef struct {
    size_t rank;
    double first, last;  // of the eigenvalues in X₁
    double memory_ratio; // of the bound to the peak
} Outcome;

// Checks what holds for every graph: the result converges, is finite and stays within the memory bound.
static Outcome solve(const Graph *graph, bool directed, SimilarityParams params) {
    Run *maker = test_run_new(1), *run = test_run_new(2);
    FlowParams flow_params = {directed, true, params.normalize};
    GraphShape shape;
    Flow flow;
    require_ok(maker, graph_measure(maker, graph, &shape) && flow_build(maker, graph, &flow_params, &flow));
    Similarity s;
    require_ok(run, similarity_compute(run, &flow, &params, &s));
    assert_true(s.converged);
    assert_int_equal(s.factors.rows, shape.vertices - shape.isolated);
    assert_true(isfinite(small_dot(s.factors, s.factors)) && isfinite(s.objective) && isfinite(s.beta));
    assert_true(isfinite(s.noise_level) && isfinite(s.history[s.iterations].gradient_norm));
    assert_true(s.factors.rows == 0 || (s.objective > 0 && s.spectrum_count >= s.factors.columns));
    Run dry = rehearsal_of(run), flow_dry = rehearsal_of(run);
    Flow planned = flow_rehearse(&(Scratch){.run = &flow_dry}, &shape, &flow_params);
    similarity_compute(&dry, &planned, &params, &(Similarity){0});
    Outcome outcome = {
        .rank = s.factors.columns,
        .first = s.spectrum_count ? s.spectrum[0] : 0,
        .last = s.spectrum_count ? s.spectrum[s.factors.columns - 1] : 0,
        .memory_ratio = (double)rehearsal_peak(&dry) / (double)run->budget->peak,
    };
    assert_true(outcome.memory_ratio >= 1);
    similarity_free(&s);
    flow_free(&flow);
    test_run_free(run);
    test_run_free(maker);
    return outcome;
}

static SimilarityParams with_rank(uint32_t rank) {
    SimilarityParams params = default_similarity();
    params.rank = rank;
    return params;
}

// Every solver, with and without normalize, both ways, at the automatic rank and `rank`. Frees the graph.
static void solve_every_way(Graph graph, uint32_t rank) {
    for (unsigned way = 0; way < 8; way++) {
        for (SimilaritySolver solver = 0; solver <= SOLVER_SUBSPACE; solver++) {
            SimilarityParams params = with_rank(way & 1 ? rank : 0);
            params.solver = solver;
            params.normalize = way & 2;
            solve(&graph, way & 4, params);
        }
    }
    graph_free(&graph);
}

static Graph graph_of(Run *run, uint32_t vertices, uint32_t count, Arc (*arc_at)(uint32_t index)) {
    Arc *arcs = memory_alloc(run, count, sizeof *arcs);
    require(arcs);
    for (uint32_t i = 0; i < count; i++) {
        arcs[i] = arc_at(i);
    }
    Graph graph = test_graph(run, vertices, arcs, NULL, count, DIRECTION_DIRECTED);
    memory_free(arcs);
    return graph;
}

static Arc loop_at(uint32_t i) {
    return (Arc){i, i};
}

static Arc path_at(uint32_t i) {
    return (Arc){i, i + 1};
}

static Arc pair_at(uint32_t i) {
    return (Arc){2 * i, 2 * i + 1};
}

static Arc star_at(uint32_t i) {
    return (Arc){0, i + 1};
}

static void tiny_and_degenerate_graphs(void **state) {
    (void)state;
    Run *run = test_run_new(1);
    solve_every_way(graph_of(run, 0, 0, loop_at), 3);
    solve_every_way(graph_of(run, 5, 0, loop_at), 3);
    solve_every_way(graph_of(run, 1, 1, loop_at), SIMILARITY_MAX_RANK);
    solve_every_way(graph_of(run, 2, 1, path_at), SIMILARITY_MAX_RANK);
    solve_every_way(graph_of(run, 20, 19, path_at), SIMILARITY_MAX_RANK);
    solve_every_way(graph_of(run, 300, 300, loop_at), 10);
    solve_every_way(graph_of(run, 300, 299, path_at), 3);
    solve_every_way(graph_of(run, 300, 299, star_at), 10);
    solve_every_way(random_digraph(run, 40, 1, 0, 0), 10);
    test_run_free(run);
}

static void weights_across_sixty_decades(void **state) {
    (void)state;
    Run *run = test_run_new(1);
    solve_every_way(random_digraph(run, 10, 0.3, 30, 1), 10);
    solve_every_way(random_digraph(run, 300, 0.01, 30, 2), 6);
    static const Arc ARCS[] = {{0, 1}, {1, 2}};
    static const double WEIGHTS[][2] = {{1e-30, 1e-30}, {1e30, 1e30}, {1e-30, 1e30}};
    for (size_t i = 0; i < COUNT_OF(WEIGHTS); i++) {
        solve_every_way(test_graph(run, 3, ARCS, WEIGHTS[i], 2, DIRECTION_DIRECTED), 3);
    }
    test_run_free(run);
}

static void refuses_raw_weights_that_would_overflow(void **state) {
    (void)state;
    Run *run = test_run_new(1);
    Graph graph = test_graph(run, 2, &(Arc){0, 1}, &(double){1e200}, 1, DIRECTION_DIRECTED);
    SimilarityParams params = default_similarity();
    solve(&graph, true, params);
    params.normalize = false;
    Flow flow = flow_from(run, graph, true, false);
    Similarity s;
    assert_false(similarity_compute(run, &flow, &params, &s));
    assert_int_equal(run->error.kind, ERROR_LIMIT);
    assert_non_null(strstr(run->error.message, "normalize"));
    flow_free(&flow);
    test_run_free(run);
}

static void rank_is_reduced_to_that_of_s1(void **state) {
    (void)state;
    Run *run = test_run_new(1);
    Graph star = graph_of(run, 5000, 4999, star_at), clique = random_digraph(run, 300, 1, 0, 0);
    assert_int_equal(solve(&star, true, with_rank(40)).rank, 2);
    assert_int_equal(solve(&clique, true, with_rank(0)).rank, 1);
    graph_free(&star);
    graph_free(&clique);
    test_run_free(run);
}

static void many_components_and_a_long_path(void **state) {
    (void)state;
    Run *run = test_run_new(1);
    Graph pairs = graph_of(run, 200000, 100000, pair_at), path = graph_of(run, 5000, 4999, path_at);
    assert_int_equal(solve(&pairs, true, with_rank(0)).rank, 2);
    assert_int_equal(solve(&path, true, with_rank(0)).rank, 2);
    graph_free(&pairs);
    graph_free(&path);
    test_run_free(run);
}

enum { CLIQUE = 8, CLIQUES = 27, CLIQUE_ARCS = CLIQUES * CLIQUE * CLIQUE, TAIL = 400 };

// The path gives the Krylov space no end, so a block never sees more copies of the cliques' eigenvalue than its width.
static Arc cliques_and_path_at(uint32_t i) {
    uint32_t from = i / CLIQUE;
    return i < CLIQUE_ARCS ? (Arc){from, from / CLIQUE * CLIQUE + i % CLIQUE}
                           : path_at(i - CLIQUE_ARCS + CLIQUES * CLIQUE);
}

static void finds_every_copy_of_a_repeated_eigenvalue(void **state) {
    (void)state;
    Run *run = test_run_new(1);
    Graph graph = graph_of(run, CLIQUES * CLIQUE + TAIL + 1, CLIQUE_ARCS + TAIL, cliques_and_path_at);
    for (unsigned way = 0; way < 4; way++) {
        SimilarityParams params = with_rank(way & 1 ? CLIQUES : 0);
        params.normalize = way & 2;
        Outcome outcome = solve(&graph, false, params);
        assert_int_equal(outcome.rank, CLIQUES);
        assert_near(outcome.last / outcome.first, 1, 1e-4);
    }
    graph_free(&graph);
    graph = graph_of(run, 400, 400, loop_at);
    assert_int_equal(solve(&graph, true, with_rank(100)).rank, 100);
    graph_free(&graph);
    test_run_free(run);
}

static void automatic_rank_keeps_equal_values_together(void **state) {
    (void)state;
    static const Arc BOW_TIE[] = {{0, 2}, {1, 2}, {2, 3}, {2, 4}};
    Run *run = test_run_new(1);
    Graph graph = test_graph(run, 5, BOW_TIE, NULL, COUNT_OF(BOW_TIE), DIRECTION_DIRECTED);
    assert_int_equal(solve(&graph, true, with_rank(0)).rank, 3);
    graph_free(&graph);
    test_run_free(run);
}

static void memory_bound_is_tight_on_a_large_graph(void **state) {
    (void)state;
    Run *run = test_run_new(2);
    RolesModel model = {8, ROLE_PATTERN_CYCLE, .vertices = 10000, .directed = true, .degree = 6};
    Graph graph;
    Attributes truth = {0};
    require_ok(run, generate_roles(run, &model, &graph, &truth));
    for (SimilaritySolver solver = 0; solver <= SOLVER_SUBSPACE; solver++) {
        SimilarityParams params = with_rank(8);
        params.beta = 0; // a solver allocates everything before its first step
        params.solver = solver;
        assert_near(solve(&graph, solver != SOLVER_RSD, params).memory_ratio, 1.15, 0.15);
    }
    attributes_free(&truth);
    graph_free(&graph);
    test_run_free(run);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tiny_and_degenerate_graphs),
        cmocka_unit_test(weights_across_sixty_decades),
        cmocka_unit_test(refuses_raw_weights_that_would_overflow),
        cmocka_unit_test(rank_is_reduced_to_that_of_s1),
        cmocka_unit_test(many_components_and_a_long_path),
        cmocka_unit_test(finds_every_copy_of_a_repeated_eigenvalue),
        cmocka_unit_test(automatic_rank_keeps_equal_values_together),
        cmocka_unit_test(memory_bound_is_tight_on_a_large_graph),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
