#include "core/similarity/similarity.h"

#include "core/graph/generate.h"
#include "core/linalg/small.h"
#include "tests/support/similarity.h"

#include <string.h>

static const uint32_t PAPER_SIZES[] = {300, 400, 500};

static SimilarityParams paper_params(uint32_t rank, SimilaritySolver solver, double tolerance) {
    return (SimilarityParams){rank, solver, sqrt(0.9), false, tolerance, .max_iterations = 2000};
}

// The expected adjacency of the paper's graphs has the same similarity as this 3 × 3 matrix.
static Flow fixture(Run *run, bool cycle, double p_in) {
    Arc arcs[9];
    double weights[9];
    for (uint32_t i = 0; i < 9; i++) {
        uint32_t from = i / 3, to = i % 3;
        arcs[i] = (Arc){from, to};
        weights[i] = (to == (from + cycle) % 3 ? p_in : 1 - p_in) * sqrt(PAPER_SIZES[from] * PAPER_SIZES[to]);
    }
    return flow_from(run, test_graph(run, 3, arcs, weights, 9, DIRECTION_DIRECTED), true, false);
}

static void exact_fixtures_to_eight_digits(void **state) {
    (void)state;
    static const struct {
        bool cycle;
        double p_in, radius, objective[3];
    } FIXTURES[] = {
        {false, 0.9, 960.000000, {1.93033309e11, 2.29811933e11, 2.39544172e11}},
        {false, 0.7, 1058.841748, {2.85674548e11, 2.87817807e11, 2.88442672e11}},
        {true, 0.9, 870.126230, {1.32639366e11, 1.58827259e11, 1.86603875e11}},
        {true, 0.7, 1034.191949, {2.61217074e11, 2.62710950e11, 2.63857346e11}},
    };
    Run *run = test_run_new(1);
    for (size_t i = 0; i < COUNT_OF(FIXTURES); i++) {
        Flow flow = fixture(run, FIXTURES[i].cycle, FIXTURES[i].p_in);
        for (uint32_t rank = 1; rank <= 4; rank++) {
            for (SimilaritySolver solver = 0; solver <= SOLVER_SUBSPACE; solver++) {
                SimilarityParams params = paper_params(rank, solver, 1e-6);
                Similarity s;
                require_ok(run, similarity_compute(run, &flow, &params, &s));
                assert_true(s.converged);
                assert_int_equal(s.factors.columns, MIN(rank, 3));
                assert_near(params.beta / s.beta, FIXTURES[i].radius, 1e-6);
                assert_near(s.objective / FIXTURES[i].objective[s.factors.columns - 1], 1, 5e-9);
                assert_true(s.history[s.iterations].gradient_norm <= 1e-6 * s.history[0].gradient_norm);
                similarity_free(&s);
            }
        }
        flow_free(&flow);
    }
    test_run_free(run);
}

// S = Π[Π[S₁] + β² Γ[S]], which at full rank is the equation that Eq. 4 solves, and has one solution.
static void check_fixed_point(Run *run, const Flow *flow, SimilarityParams params, double tolerance) {
    Scratch scratch = {.run = run};
    Matrix a = plain_adjacency(&scratch, flow, params.normalize);
    Matrix s1 = plain_gamma(&scratch, a, plain_identity(&scratch, a.rows));
    double radius = plain_eigenvalues(&scratch, plain_sum(&scratch, a, 1, plain_transpose(&scratch, a)))[0];
    const double *values = plain_eigenvalues(&scratch, s1);
    size_t rank = MIN(params.rank, a.rows);
    Matrix first = plain_truncation(&scratch, s1, rank);
    for (SimilaritySolver solver = 0; solver <= SOLVER_SUBSPACE; solver++) {
        params.solver = solver;
        Similarity s;
        require_ok(run, similarity_compute(run, flow, &params, &s));
        assert_true(s.converged);
        assert_near(s.beta * radius, params.beta, tolerance);
        for (size_t i = 0; i < s.factors.columns; i++) {
            assert_near(s.spectrum[i], values[i], tolerance * values[0]);
        }
        Matrix found = plain_outer(&scratch, s.factors), moved = plain_gamma(&scratch, a, found);
        Matrix image = plain_sum(&scratch, first, s.beta * s.beta, moved);
        assert_near(plain_distance(found, plain_truncation(&scratch, image, rank)), 0, tolerance);
        double objective = (small_dot(found, first) + small_dot(found, image) - small_dot(found, found)) / 2;
        assert_near(s.objective / objective, 1, tolerance);
        similarity_free(&s);
    }
    scratch_free(&scratch);
}

static void full_rank_gives_the_dense_fixed_point(void **state) {
    (void)state;
    Run *run = test_run_new(1);
    for (uint32_t seed = 0; seed < 30; seed++) {
        bool normalize = seed & 1;
        Graph graph = random_digraph(run, 4 + seed % 23, seed % 3 ? 0.15 : 0.6, seed % 5 < 2, seed);
        Flow flow = flow_from(run, graph, seed & 2, normalize);
        SimilarityParams params = {SIMILARITY_MAX_RANK, 0, seed & 4 ? 0.95 : 0.5, normalize, 1e-10, 2000, .seed = seed};
        check_fixed_point(run, &flow, params, 1e-8);
        flow_free(&flow);
    }
    test_run_free(run);
}

static void low_rank_gives_a_projected_fixed_point(void **state) {
    (void)state;
    Run *run = test_run_new(1);
    for (uint32_t seed = 0; seed < 8; seed++) {
        bool normalize = seed & 1;
        Flow flow = flow_from(run, random_digraph(run, 90, 0.08, 0.5, seed), seed & 2, normalize);
        check_fixed_point(run, &flow, (SimilarityParams){1 + 2 * seed, 0, 0.9, normalize, 1e-10, 2000, .seed = seed},
                          1e-7);
        flow_free(&flow);
    }
    test_run_free(run);
}

static Flow planted(Run *run, RolePattern pattern, uint32_t roles, uint32_t vertices, double noise) {
    RolesModel model = {roles, pattern, .vertices = vertices, .directed = true, .degree = 12, .noise = noise};
    Graph graph;
    Attributes truth = {0};
    require_ok(run, generate_roles(run, &model, &graph, &truth));
    attributes_free(&truth);
    return flow_from(run, graph, true, true);
}

static void floats_meet_the_default_tolerance(void **state) {
    (void)state;
    Run *run = test_run_new(2);
    Flow flow = planted(run, ROLE_PATTERN_CYCLE, 5, 300, 0.2);
    SimilarityParams params = default_similarity();
    params.rank = 5;
    check_fixed_point(run, &flow, params, params.tolerance);
    flow_free(&flow);
    test_run_free(run);
}

static void automatic_rank_counts_what_is_above_the_noise(void **state) {
    (void)state;
    static const struct {
        RolePattern pattern;
        uint32_t roles;
        double noise;
        uint32_t rank;
    } CASES[] = {
        {ROLE_PATTERN_CYCLE, 6, 0.3, 6},     {ROLE_PATTERN_LAYERS, 4, 0, 4}, {ROLE_PATTERN_COMMUNITY, 21, 0.2, 21},
        {ROLE_PATTERN_COMMUNITY, 50, 0, 32}, {ROLE_PATTERN_CYCLE, 3, 1, 2},
    };
    Run *run = test_run_new(2);
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        Flow flow = planted(run, CASES[i].pattern, CASES[i].roles, 1500, CASES[i].noise);
        SimilarityParams params = default_similarity();
        Similarity s;
        require_ok(run, similarity_compute(run, &flow, &params, &s));
        assert_true(s.converged);
        assert_int_equal(s.factors.columns, CASES[i].rank);
        if (CASES[i].noise == 1) {
            assert_near(s.spectrum[1] / s.noise_level, 1, 0.04);
        }
        similarity_free(&s);
        flow_free(&flow);
    }
    test_run_free(run);
}

static void says_so_when_it_runs_out_of_iterations(void **state) {
    (void)state;
    Run *run = test_run_new(1);
    Flow flow = flow_from(run, random_digraph(run, 60, 0.1, 0, 1), true, false);
    for (SimilaritySolver solver = 0; solver <= SOLVER_SUBSPACE; solver++) {
        SimilarityParams params = paper_params(3, solver, 1e-9);
        params.max_iterations = 2;
        Similarity s;
        require_ok(run, similarity_compute(run, &flow, &params, &s));
        assert_false(s.converged);
        assert_int_equal(s.iterations, 2);
        assert_true(s.history[0].objective < s.history[1].objective && s.history[1].objective < s.objective);
        similarity_free(&s);
    }
    flow_free(&flow);
    test_run_free(run);
}

static void threads_do_not_change_a_byte(void **state) {
    (void)state;
    Run *one = test_run_new(1), *four = test_run_new(4);
    Flow flow = planted(one, ROLE_PATTERN_CYCLE, 5, 2400, 0.1);
    for (SimilaritySolver solver = 0; solver <= SOLVER_SUBSPACE; solver++) {
        SimilarityParams params = default_similarity();
        params.solver = solver;
        params.rank = solver == SOLVER_LRBFGS ? 14 : 0;
        params.normalize = solver != SOLVER_RSD;
        Similarity a, b;
        require_ok(one, similarity_compute(one, &flow, &params, &a));
        require_ok(four, similarity_compute(four, &flow, &params, &b));
        require(a.factors.columns == b.factors.columns && a.iterations == b.iterations);
        assert_memory_equal(a.factors.data, b.factors.data, a.factors.rows * a.factors.columns * sizeof(double));
        assert_memory_equal(a.history, b.history, (a.iterations + 1) * sizeof *a.history);
        assert_true(a.noise_level == b.noise_level && a.beta == b.beta);
        similarity_free(&a);
        similarity_free(&b);
    }
    flow_free(&flow);
    test_run_free(one);
    test_run_free(four);
}

typedef struct {
    Flow flow;
    SimilarityParams params;
} Job;

static bool compute_and_free(Run *run, void *context) {
    const Job *job = context;
    Similarity s;
    bool ok = similarity_compute(run, &job->flow, &job->params, &s);
    similarity_free(&s);
    return ok;
}

static void survives_each_allocation_failing(void **state) {
    (void)state;
    Run *run = test_run_new(1);
    Job job = {flow_from(run, random_digraph(run, 12, 0.3, 0, 1), true, true), {2, 0, 0.9, true, 1e-12, 2, .seed = 0}};
    for (SimilaritySolver solver = 0; solver <= SOLVER_SUBSPACE; solver++) {
        job.params.solver = solver;
        job.params.max_iterations = solver == SOLVER_SUBSPACE ? 5 : 2; // as far as a restart
        check_allocation_failures(compute_and_free, &job);
    }
    flow_free(&job.flow);
    check_allocation_failures(compute_and_free, &job);
    test_run_free(run);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(exact_fixtures_to_eight_digits),
        cmocka_unit_test(full_rank_gives_the_dense_fixed_point),
        cmocka_unit_test(low_rank_gives_a_projected_fixed_point),
        cmocka_unit_test(floats_meet_the_default_tolerance),
        cmocka_unit_test(automatic_rank_counts_what_is_above_the_noise),
        cmocka_unit_test(says_so_when_it_runs_out_of_iterations),
        cmocka_unit_test(threads_do_not_change_a_byte),
        cmocka_unit_test(survives_each_allocation_failing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
