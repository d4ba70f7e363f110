#include "tests/support/check.h"

#include "core/graph/generate.h"

#include <math.h>

typedef struct {
    Graph graph;
    Attributes truth;
} Planted;

static void planted_free(Planted *planted) {
    graph_free(&planted->graph);
    attributes_free(&planted->truth);
}

static uint32_t group_of(const Planted *planted, size_t column, uint32_t vertex) {
    Text text = strings_at(&planted->truth.columns[column].values, vertex);
    uint32_t group = 0;
    for (size_t i = 0; i < text.size; i++) {
        group = group * 10 + (uint32_t)(text.data[i] - '0');
    }
    return group;
}

// The edges whose target's group is `step` after their source's, around a cycle of `groups`.
static double edges_stepping(const Planted *planted, size_t column, uint32_t step, uint32_t groups) {
    const Csr *edges = &planted->graph.edges;
    double count = 0;
    for (uint32_t v = 0; v < edges->rows; v++) {
        for (uint64_t e = edges->offsets[v]; e < edges->offsets[v + 1]; e++) {
            require(planted->graph.direction == DIRECTION_DIRECTED || v <= edges->columns[e]);
            count += (group_of(planted, column, v) + step) % groups == group_of(planted, column, edges->columns[e]);
        }
    }
    return count;
}

static uint32_t longest_row(const Csr *a) {
    uint32_t longest = 0;
    for (uint32_t v = 0; v < a->rows; v++) {
        longest = MAX(longest, csr_degree(a, v));
    }
    return longest;
}

static const HierarchicalModel NESTED = {
    .vertices = 10007, .branching = {4, 5, 6}, .levels = 3, .degree = 20, .mixing = 0.25, .shuffle = true};
static const RolesModel CYCLE = {
    .roles = 5, .vertices = 10001, .degree = 10, .noise = 0.3, .directed = true, .shuffle = true};

static void test_hierarchy_has_its_degree_and_mixing(void **state) {
    (void)state;
    Run *run = test_run_new(2);
    for (int heavy = 0; heavy < 2; heavy++) {
        HierarchicalModel model = NESTED;
        model.heavy_tails = heavy;
        Planted planted;
        require_ok(run, generate_hierarchical(run, &model, &planted.graph, &planted.truth));
        double inside = (double)csr_entries(&planted.graph.edges);
        assert_near(2 * inside / model.vertices, model.degree, 0.4);
        assert_int_equal(planted.truth.count, 3);
        assert_string_equal(planted.truth.columns[2].name, "level3");
        for (size_t level = 0; level < 3; level++) {
            double deeper = edges_stepping(&planted, level, 0, UINT32_MAX);
            assert_near(1 - deeper / inside, model.mixing, 0.015);
            inside = deeper;
        }
        for (uint32_t v = 0; v < model.vertices; v++) {
            assert_int_equal(group_of(&planted, 2, v) / 6, group_of(&planted, 1, v));
        }
        assert_int_equal(longest_row(&planted.graph.edges) > 100, heavy);
        planted_free(&planted);
    }
    test_run_free(run);
}

static void test_full_communities_pass_edges_to_their_parent(void **state) {
    (void)state;
    Run *run = test_run_new(1);
    HierarchicalModel model = {.vertices = 1000, .branching = {10, 20}, .levels = 2, .degree = 30, .mixing = 0.1};
    Planted planted;
    require_ok(run, generate_hierarchical(run, &model, &planted.graph, &planted.truth));
    assert_near(edges_stepping(&planted, 1, 0, UINT32_MAX), 200 * 10, 0);
    assert_near((double)csr_entries(&planted.graph.edges), 15000, 400);
    planted_free(&planted);
    test_run_free(run);
}

static void test_roles_have_their_degree_and_noise(void **state) {
    (void)state;
    Run *run = test_run_new(2);
    for (int variant = 0; variant < 4; variant++) {
        RolesModel model = CYCLE;
        model.heavy_tails = variant & 1;
        model.directed = variant & 2;
        Planted planted;
        require_ok(run, generate_roles(run, &model, &planted.graph, &planted.truth));
        double edges = (double)csr_entries(&planted.graph.edges);
        assert_near(edges / model.vertices, model.degree, 0.2);
        double along = edges_stepping(&planted, 0, 1, 5) + (model.directed ? 0 : edges_stepping(&planted, 0, 4, 5));
        assert_near(along / edges, 0.7 + 0.3 * (model.directed ? 0.2 : 0.4), 0.015);
        GraphShape shape;
        require_ok(run, graph_measure(run, &planted.graph, &shape));
        assert_int_equal(shape.self_loops, 0);
        planted_free(&planted);
    }
    test_run_free(run);
}

static void test_probabilities_cover_every_pair(void **state) {
    (void)state;
    Run *run = test_run_new(2);
    const uint32_t sizes[] = {100, 200};
    const double links[] = {3, 0, 0, 1};
    RolesModel model = {
        .roles = 2, .links = links, .sizes = sizes, .by_probability = true, .p_in = 1, .p_out = 0.4, .directed = true};
    Planted planted;
    require_ok(run, generate_roles(run, &model, &planted.graph, &planted.truth));
    assert_near(edges_stepping(&planted, 0, 0, 2), 100 * 100 + 200 * 200, 0);
    assert_near(edges_stepping(&planted, 0, 1, 2) / (2 * 100 * 200), 0.4, 0.01);
    planted_free(&planted);
    test_run_free(run);
}

// With one vertex to a role and certain links, the graph is the role graph.
static void test_mixed_roles_differ(void **state) {
    (void)state;
    Run *run = test_run_new(1);
    for (uint32_t seed = 0; seed < 40; seed++) {
        uint32_t roles = 1 + seed;
        RolesModel model = {.roles = roles, .vertices = roles, .pattern = ROLE_PATTERN_MIXED, .seed = seed};
        model.by_probability = true;
        model.p_in = 1;
        model.directed = seed % 2;
        Planted planted;
        require_ok(run, generate_roles(run, &model, &planted.graph, &planted.truth));
        const Csr *edges = &planted.graph.edges;
        uint64_t targets[40] = {0};
        for (uint32_t v = 0; v < roles; v++) {
            for (uint64_t e = edges->offsets[v]; e < edges->offsets[v + 1]; e++) {
                targets[v] |= UINT64_C(1) << edges->columns[e];
                targets[edges->columns[e]] |= (uint64_t)!model.directed << v;
            }
        }
        for (uint32_t v = 0; v < roles; v++) {
            require(targets[v] != 0);
            for (uint32_t u = 0; u < v; u++) {
                require(targets[u] != targets[v]);
            }
        }
        planted_free(&planted);
    }
    test_run_free(run);
}

static void test_threads_do_not_matter(void **state) {
    (void)state;
    Run *runs[] = {test_run_new(1), test_run_new(4)};
    Planted planted[2][2];
    for (int i = 0; i < 2; i++) {
        require_ok(runs[i], generate_hierarchical(runs[i], &NESTED, &planted[0][i].graph, &planted[0][i].truth));
        require_ok(runs[i], generate_roles(runs[i], &CYCLE, &planted[1][i].graph, &planted[1][i].truth));
    }
    for (int model = 0; model < 2; model++) {
        const Csr *a = &planted[model][0].graph.edges, *b = &planted[model][1].graph.edges;
        assert_memory_equal(a->offsets, b->offsets, (a->rows + 1) * sizeof(uint64_t));
        assert_memory_equal(a->columns, b->columns, csr_entries(a) * sizeof(uint32_t));
        planted_free(&planted[model][0]);
        planted_free(&planted[model][1]);
    }
    test_run_free(runs[0]);
    test_run_free(runs[1]);
}

static void test_contradictions_are_refused(void **state) {
    (void)state;
    const HierarchicalModel nested[] = {
        {.vertices = 10, .branching = {4, 4}, .levels = 2},
        {.vertices = 10, .branching = {0}, .levels = 1},
        {.vertices = 10},
        {.vertices = 10, .branching = {2}, .levels = 1, .degree = 10},
        {.vertices = 10, .branching = {2}, .levels = 1, .mixing = NAN},
    };
    const RolesModel roles[] = {
        {.roles = 0, .vertices = 10},
        {.roles = 11, .vertices = 10},
        {.roles = 2, .vertices = 10, .degree = 6, .directed = true},
        {.roles = 1, .vertices = 10, .degree = 2, .pattern = ROLE_PATTERN_LAYERS},
        {.roles = 2, .vertices = 10, .by_probability = true, .p_in = 2},
    };
    for (size_t i = 0; i < COUNT_OF(nested) + COUNT_OF(roles); i++) {
        Run *run = test_run_new(1);
        Planted planted;
        assert_false(i < COUNT_OF(nested)
                         ? generate_hierarchical(run, &nested[i], &planted.graph, &planted.truth)
                         : generate_roles(run, &roles[i - COUNT_OF(nested)], &planted.graph, &planted.truth));
        assert_int_equal(run->error.kind, ERROR_INVALID);
        test_run_free(run);
    }
}

static bool generate_both(Run *run, void *context) {
    (void)context;
    HierarchicalModel nested = NESTED;
    RolesModel cycle = CYCLE;
    nested.vertices = cycle.vertices = 200;
    Planted a = {0}, b = {0};
    bool ok =
        generate_hierarchical(run, &nested, &a.graph, &a.truth) && generate_roles(run, &cycle, &b.graph, &b.truth);
    planted_free(&a);
    planted_free(&b);
    return ok;
}

static void test_allocation_failures(void **state) {
    (void)state;
    check_allocation_failures(generate_both, NULL);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_hierarchy_has_its_degree_and_mixing),
        cmocka_unit_test(test_full_communities_pass_edges_to_their_parent),
        cmocka_unit_test(test_roles_have_their_degree_and_noise),
        cmocka_unit_test(test_probabilities_cover_every_pair),
        cmocka_unit_test(test_mixed_roles_differ),
        cmocka_unit_test(test_threads_do_not_matter),
        cmocka_unit_test(test_contradictions_are_refused),
        cmocka_unit_test(test_allocation_failures),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
