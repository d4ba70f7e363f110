// Stage 2 on planted graphs.
#include "core/base/random.h"
#include "tests/support/roles.h"

#include <string.h>

static const RolesModel CYCLE = {
    .roles = 4, .pattern = ROLE_PATTERN_CYCLE, .vertices = 1200, .degree = 10, .noise = 0.3, .directed = true};

static void expect_planted(RolesModel model, RolesParams params, uint32_t count, double agreement) {
    Run *run = test_run_new(2);
    RolesCase c = case_of_model(run, model);
    Found found = case_solve(run, &c, params);
    assert_int_equal(found.cut.count, count);
    if (agreement > 0) {
        assert_near(found_agreement(run, &c, &found), 1, 1 - agreement);
    }
    found_free(&found);
    case_free(&c);
    test_run_free(run);
}

static void finds_each_pattern_and_its_count(void **state) {
    (void)state;
    for (RolePattern pattern = ROLE_PATTERN_CYCLE; pattern <= ROLE_PATTERN_MIXED; pattern++) {
        RolesModel model = CYCLE;
        model.pattern = pattern;
        model.degree = 16;
        model.noise = 0.1;
        model.heavy_tails = pattern % 2;
        expect_planted(model, (RolesParams){0}, 4, 0.93);
    }
}

static void dense_graphs_do_not_collapse(void **state) {
    (void)state;
    RolesModel model = {.roles = 3, .vertices = 300, .by_probability = true, .p_in = 0.6, .p_out = 0.4};
    model.directed = true;
    expect_planted(model, (RolesParams){0}, 3, 0.99);
}

static void finds_roles_that_the_spectrum_hides(void **state) {
    (void)state;
    RolesModel model = {.roles = 3, .vertices = 2100, .degree = 5, .noise = 0.57, .directed = true};
    expect_planted(model, (RolesParams){0}, 3, 0.3);
}

static void finds_one_role_in_noise(void **state) {
    (void)state;
    for (int variant = 0; variant < 4; variant++) {
        RolesModel model = {.roles = 1, .vertices = 500, .degree = 4, .noise = 1, .seed = variant};
        model.directed = variant % 2;
        model.heavy_tails = variant / 2;
        expect_planted(model, (RolesParams){0}, 1, 0);
    }
}

static void tells_a_core_from_its_periphery_by_degree_alone(void **state) {
    (void)state;
    // These rates have rank 1, so a degree-corrected model sees no pattern in them.
    RolesModel model = {.roles = 2, .links = (double[]){36, 6, 6, 1}, .sizes = (uint32_t[]){40, 260}, .degree = 9};
    expect_planted(model, (RolesParams){0}, 2, 0.95);
    expect_planted(model, (RolesParams){.roles = 2}, 2, 0.95);
}

static void every_clustering_finds_the_cycle_and_obeys_a_count(void **state) {
    (void)state;
    Run *run = test_run_new(2);
    RolesCase c = case_of_model(run, CYCLE);
    const uint32_t counts[] = {0, 1, 2, 4, 9};
    for (Clustering clustering = CLUSTERING_BLOCKMODEL; clustering <= CLUSTERING_KMEANS; clustering++) {
        for (size_t i = clustering == CLUSTERING_KMEANS; i < COUNT_OF(counts); i++) {
            Found found = case_solve(run, &c, (RolesParams){counts[i], clustering, .seed = 0});
            assert_int_equal(found.cut.count, counts[i] ? counts[i] : CYCLE.roles);
            require(found.cut.count != CYCLE.roles || found_agreement(run, &c, &found) > 0.98);
            found_free(&found);
        }
    }
    case_free(&c);
    test_run_free(run);
}

static void confidence_matches_accuracy(void **state) {
    (void)state;
    Run *run = test_run_new(2);
    RolesCase c =
        case_of_model(run, (RolesModel){.roles = 3, .vertices = 2400, .degree = 5, .noise = 0.45, .directed = true});
    Found found = case_solve(run, &c, (RolesParams){0});
    assert_int_equal(found.cut.count, 3);
    double right = 0, confidence = 0;
    for (uint32_t row = 0; row < c.flow.out.rows; row++) {
        uint32_t vertex = c.flow.vertex[row];
        right += c.truth[vertex] == c.truth[found.cut.roles[found_role(&found, vertex)].typical[0]];
        confidence += found.roles.confidence[vertex];
    }
    require(right < 0.98 * c.flow.out.rows);
    assert_near(confidence / c.flow.out.rows, right / c.flow.out.rows, 0.03);
    found_free(&found);
    case_free(&c);
    test_run_free(run);
}

static RolesCase with_random_weights(Run *run, RolesModel model) {
    RolesCase plain = case_of_model(run, model);
    Graph graph = plain.graph;
    graph.edges.weights = memory_alloc(run, csr_entries(&graph.edges), sizeof(double));
    require(graph.edges.weights);
    Random random = random_stream(model.seed, 0);
    for (uint64_t e = 0; e < csr_entries(&graph.edges); e++) {
        graph.edges.weights[e] = exp(2.5 * random_normal(&random));
    }
    RolesCase weighted = case_of_graph(run, graph, true);
    weighted.truth = plain.truth;
    flow_free(&plain.flow);
    similarity_free(&plain.similarity);
    return weighted;
}

static void random_weights_neither_hide_roles_nor_make_them(void **state) {
    (void)state;
    Run *run = test_run_new(2);
    for (uint64_t seed = 0; seed < 3; seed++) {
        RolesModel noise = {.roles = 1, .vertices = 2000, .degree = 4, .noise = 1, .seed = seed};
        RolesCase c = with_random_weights(run, seed ? noise : CYCLE);
        Found found = case_solve(run, &c, (RolesParams){0});
        require(seed ? found.cut.count == 1 : found_agreement(run, &c, &found) > 0.99);
        found_free(&found);
        case_free(&c);
    }
    test_run_free(run);
}

static void ignores_the_thread_count(void **state) {
    (void)state;
    Run *one = test_run_new(1), *four = test_run_new(4);
    RolesModel model = {.roles = 6, .pattern = ROLE_PATTERN_MIXED, .vertices = 4200, .degree = 5, .noise = 0.3};
    model.directed = model.heavy_tails = true;
    RolesCase c = case_of_model(four, model);
    for (Clustering clustering = CLUSTERING_BLOCKMODEL; clustering <= CLUSTERING_KMEANS; clustering++) {
        RolesParams params = {clustering == CLUSTERING_KMEANS ? 6 : 0, clustering, .seed = 5};
        Found a = case_solve(one, &c, params), b = case_solve(four, &c, params);
        assert_memory_equal(a.roles.group, b.roles.group, model.vertices * sizeof(uint16_t));
        assert_memory_equal(a.roles.confidence, b.roles.confidence, model.vertices * sizeof(float));
        assert_memory_equal(a.roles.tree.merges, b.roles.tree.merges, 2 * sizeof(uint32_t) * (a.roles.tree.groups - 1));
        found_free(&a);
        found_free(&b);
    }
    case_free(&c);
    test_run_free(one);
    test_run_free(four);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(finds_each_pattern_and_its_count),
        cmocka_unit_test(dense_graphs_do_not_collapse),
        cmocka_unit_test(finds_roles_that_the_spectrum_hides),
        cmocka_unit_test(finds_one_role_in_noise),
        cmocka_unit_test(tells_a_core_from_its_periphery_by_degree_alone),
        cmocka_unit_test(every_clustering_finds_the_cycle_and_obeys_a_count),
        cmocka_unit_test(confidence_matches_accuracy),
        cmocka_unit_test(random_weights_neither_hide_roles_nor_make_them),
        cmocka_unit_test(ignores_the_thread_count),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
