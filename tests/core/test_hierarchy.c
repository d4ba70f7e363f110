#include "core/base/random.h"
#include "core/graph/generate.h"
#include "tests/support/features.h"
#include "tests/support/trees.h"

#include <math.h>

static void check_specimen(Run *run, Specimen *specimen) {
    specimen_grow(run, specimen);
    const Hierarchy *tree = &specimen->tree;
    check_tree(run, specimen);

    Run *threaded = test_run_new(4);
    Hierarchy again;
    require_ok(threaded, hierarchy_build(threaded, &specimen->adjacency, &specimen->params, &again));
    Run dry = rehearsal_of(threaded);
    hierarchy_rehearse(&dry, shape_of(&specimen->adjacency), tree->community_count, &specimen->params);
    require(threaded->budget->peak <= rehearsal_peak(&dry));
    assert_int_equal(again.community_count, tree->community_count);
    assert_memory_equal(again.communities, tree->communities, tree->community_count * sizeof(Community));
    assert_memory_equal(again.scores, tree->scores, tree->community_count * sizeof(SplitScore));
    assert_memory_equal(again.order, tree->order, tree->vertex_count * sizeof(uint32_t));
    assert_near(again.levels[0].modularity, tree->levels[0].modularity, 0);
    hierarchy_free(&again);
    test_run_free(threaded);
}

static void every_shape_gives_a_sound_tree(void **state) {
    Run *run = *state;
    for (SpecimenKind kind = 0; kind < SPECIMEN_COUNT; kind++) {
        for (int extreme = 0; extreme <= 1; extreme++) {
            Specimen specimen;
            specimen_init(run, kind, &specimen);
            specimen.params.refine = extreme;
            specimen.params.all_splits = extreme && kind % 2;
            specimen.params.leaf_size = extreme ? 1 : 32;
            specimen.params.resolution = extreme ? 3 : 1;
            check_specimen(run, &specimen);
            specimen_free(&specimen);
        }
    }
}

// In a few large and sparse groups, parts get joined or dissolved and members move.
static void regrouped_trees_are_sound(void **state) {
    Run *run = *state;
    for (uint64_t seed = 0; seed < 5; seed++) {
        Random random = random_stream(seed, 0);
        HierarchicalModel model = {600, {2, 1 + seed % 2}, 2, .heavy_tails = seed % 3 == 0, .seed = seed};
        model.degree = 4 + random_below(&random, 10);
        model.mixing = 0.2 * random_uniform(&random);
        Graph graph;
        Attributes truth = {0};
        require_ok(run, generate_hierarchical(run, &model, &graph, &truth));
        Specimen specimen;
        specimen_adopt(run, seed % 4 == 1 ? with_weights(run, graph, 0.5, 1) : graph, &specimen);
        specimen.params.resolution = seed % 5 == 4 ? 1.3 : 1;
        check_specimen(run, &specimen);
        attributes_free(&truth);
        specimen_free(&specimen);
    }
}

static void check_first_level(Run *run, const HierarchicalModel *model) {
    Graph graph;
    Attributes truth = {0};
    require_ok(run, generate_hierarchical(run, model, &graph, &truth));
    Specimen specimen;
    specimen_adopt(run, graph, &specimen);
    specimen.params.leaf_size = model->vertices;
    check_specimen(run, &specimen);
    Hierarchy planted;
    HierarchyParams given = {truth.columns, 2, .eta = 1.0 / 7};
    require_ok(run, hierarchy_build(run, &specimen.adjacency, &given, &planted));
    double best_planted = MAX(planted.levels[0].modularity, planted.levels[1].modularity);
    require(specimen.tree.levels[0].modularity > 0.995 * best_planted);
    hierarchy_free(&planted);
    attributes_free(&truth);
    specimen_free(&specimen);
}

static void a_large_graph_is_shared_among_threads(void **state) {
    HierarchicalModel model = {20000, {6, 5}, 2, .degree = 32, .mixing = 0.2, .heavy_tails = true, .shuffle = true};
    check_first_level(*state, &model);
}

// Half of the edges leave their group, and there are hardly any triangles: greedy moves stall on such a graph.
static void faint_groups_are_found_in_a_sparse_graph(void **state) {
    HierarchicalModel model = {60000, {8, 6}, 2, .degree = 20, .mixing = 0.5, .shuffle = true};
    check_first_level(*state, &model);
}

// With no groups to find, shortcuts cost the most. igraph's Leiden scores about 0.538 on such a graph.
static void a_random_graph_is_searched_with_care(void **state) {
    Graph graph;
    Attributes truth = {0};
    Run *run = *state;
    require_ok(run, generate_hierarchical(run, &(HierarchicalModel){20000, {1}, 1, .degree = 4}, &graph, &truth));
    Specimen specimen;
    specimen_adopt(run, graph, &specimen);
    specimen.params.leaf_size = 20000;
    specimen.params.all_splits = true;
    specimen_grow(run, &specimen);
    require(specimen.tree.levels[0].modularity > 0.535);
    attributes_free(&truth);
    specimen_free(&specimen);
}

static void planted_groups_are_found_level_by_level(void **state) {
    Specimen specimen;
    specimen_init(*state, SPECIMEN_PLANTED, &specimen);
    specimen_grow(*state, &specimen);
    assert_int_equal(specimen.tree.levels[0].communities, 4);
    assert_int_equal(specimen.tree.levels[1].communities, 16);
    for (uint32_t v = 0; v < specimen.tree.vertex_count; v++) {
        assert_int_equal(ancestor(&specimen.tree, v, 1), ancestor(&specimen.tree, v / 100 * 100, 1));
        assert_int_equal(ancestor(&specimen.tree, v, 2), ancestor(&specimen.tree, v / 25 * 25, 2));
    }
    specimen_free(&specimen);
}

// Modularity is small in a dense graph, so the gain at which sweeps stop must be small too. With some seeds, one label
// spreads over two of the groups.
static void faint_groups_are_found_below_the_first_level(void **state) {
    enum { VERTICES = 480, GROUPS = 4 };
    Run *run = *state;
    Arc *arcs = memory_alloc(run, (size_t)VERTICES * VERTICES / 2, sizeof(Arc));
    require(arcs);
    size_t count = 0;
    Random random = {1};
    for (uint32_t u = 0; u < VERTICES; u++) {
        for (uint32_t v = 0; v < u; v++) {
            arcs[count] = (Arc){u, v};
            count += random_uniform(&random) < (u % GROUPS == v % GROUPS ? 0.77 : 0.55);
        }
    }
    Specimen specimen;
    specimen_adopt(run, test_graph(run, VERTICES, arcs, NULL, count, DIRECTION_UNDIRECTED), &specimen);
    memory_free(arcs);
    require(strings_from_numbers(run, (uint32_t[VERTICES]){0}, VERTICES, &specimen.columns[0].values));
    specimen.params.given_count = 1;
    specimen.params.refine = true;
    specimen.params.leaf_size = VERTICES / 2;
    for (; specimen.params.seed < 16; specimen.params.seed++) {
        Hierarchy tree;
        require_ok(run, hierarchy_build(run, &specimen.adjacency, &specimen.params, &tree));
        uint32_t astray = 0;
        for (uint32_t v = 0; v < VERTICES; v++) {
            astray += ancestor(&tree, v, 2) != ancestor(&tree, v % GROUPS, 2);
        }
        require(tree.levels[1].communities == GROUPS && astray < VERTICES / 50);
        hierarchy_free(&tree);
    }
    specimen_free(&specimen);
}

static void graphs_without_communities_stay_whole(void **state) {
    static const SpecimenKind WHOLE[] = {SPECIMEN_STAR, SPECIMEN_CLIQUE, SPECIMEN_BIPARTITE, SPECIMEN_ONE_VERTEX};
    for (size_t i = 0; i < COUNT_OF(WHOLE); i++) {
        Specimen specimen;
        specimen_init(*state, WHOLE[i], &specimen);
        specimen_grow(*state, &specimen);
        assert_int_equal(specimen.tree.community_count, 2);
        specimen_free(&specimen);
    }
}

static void small_components_are_bundled(void **state) {
    Specimen specimen;
    specimen_init(*state, SPECIMEN_PAIRS, &specimen);
    specimen_grow(*state, &specimen);
    for (uint32_t c = 0; c < specimen.tree.community_count; c++) {
        Community own = specimen.tree.communities[c];
        require(own.child_count <= 256 && (own.child_count > 0 || own.size == 2));
    }
    require(specimen.tree.levels[0].modularity > 0.995 * (1 - 1.0 / 300));
    specimen_free(&specimen);
}

static Text cell_at(void *context, uint32_t index) {
    return text_of(((const char *const *)context)[index]);
}

static void given_columns_label_their_groups(void **state) {
    Run *run = *state;
    static const char *cells[2][6] = {{"2024", "2024", "", "2024", "", "2025"},
                                      {"art", "", "art", "art", "art", "law"}};
    Specimen specimen;
    specimen_adopt(run, test_graph(run, 6, (Arc[]){{0, 1}, {2, 5}}, NULL, 2, DIRECTION_UNDIRECTED), &specimen);
    for (size_t level = 0; level < 2; level++) {
        require_ok(run, strings_collect(run, 6, cell_at, cells[level], &specimen.columns[level].values));
    }
    specimen.params.given_count = 2;
    check_specimen(run, &specimen);
    require(specimen.tree.levels[0].communities == 3 && specimen.tree.levels[1].communities == 4);
    for (uint32_t v = 0; v < 6; v++) {
        for (uint32_t level = 1; level <= 2; level++) {
            Text label = strings_at(&specimen.tree.labels, ancestor(&specimen.tree, v, level));
            require(text_equal(label, text_of(cells[level - 1][v])));
        }
    }
    specimen_free(&specimen);
}

static void refine_goes_on_below_the_given_levels(void **state) {
    Specimen specimen;
    specimen_init(*state, SPECIMEN_ONE_GROUP, &specimen);
    specimen.params.refine = true;
    specimen_grow(*state, &specimen);
    require(specimen.tree.levels[0].communities == 1 && specimen.tree.levels[1].modularity > 0.6);
    require(strings_at(&specimen.tree.labels, 1).size == 1 && strings_at(&specimen.tree.labels, 2).size == 0);
    specimen_free(&specimen);
}

static void too_many_levels_are_refused(void **state) {
    (void)state;
    static const HierarchyParams REFUSED[] = {
        {.given_count = 30, .eta = 1.0 / 7}, {.given_count = 6, .eta = 0.01}, {.eta = 1e-11}};
    for (size_t i = 0; i < COUNT_OF(REFUSED); i++) {
        Run *run = test_run_new(1);
        require(!hierarchy_check(run, &REFUSED[i]) && run->error.kind == ERROR_INVALID);
        require(strstr(run->error.message, "1e-10"));
        test_run_free(run);
    }
}

static void the_unit_of_weight_leaves_no_trace(void **state) {
    Run *run = *state;
    static const Arc ARCS[] = {{0, 1}, {1, 0}, {1, 2}, {2, 2}};
    static const double UNITS[] = {1, 0.37, 1e-300, 1e300};
    for (size_t i = 0; i < COUNT_OF(UNITS); i++) {
        double weights[] = {UNITS[i], 7 * UNITS[i], UNITS[i], 16 * UNITS[i]};
        Graph graph = test_graph(run, 3, ARCS, weights, COUNT_OF(ARCS), DIRECTION_DIRECTED);
        Csr a;
        require_ok(run, hierarchy_adjacency(run, &graph, true, &a));
        assert_memory_equal(a.weights, ((double[]){2, 2, 0.25, 0.25, 4}), 5 * sizeof(double));
        csr_free(&a);
        require_ok(run, hierarchy_adjacency(run, &graph, false, &a));
        assert_null(a.weights);
        csr_free(&a);
        graph_free(&graph);
    }
}

static bool build_and_free(Run *run, void *context) {
    const Specimen *specimen = context;
    Csr adjacency = {0};
    Hierarchy tree = {0};
    bool ok = hierarchy_adjacency(run, &specimen->graph, true, &adjacency) &&
              hierarchy_build(run, &adjacency, &specimen->params, &tree);
    hierarchy_free(&tree);
    csr_free(&adjacency);
    return ok;
}

static void each_allocation_may_fail(void **state) {
    static const Arc ARCS[] = {{0, 1}, {1, 2}, {2, 0}, {2, 3}, {3, 4}, {4, 5}, {5, 3}, {4, 3}};
    static const uint32_t GROUPS[] = {0, 0, 0, 0, 0, 0, 1};
    for (size_t given = 0; given <= 1; given++) {
        Specimen specimen;
        specimen_adopt(*state, test_graph(*state, 7, ARCS, NULL, COUNT_OF(ARCS), DIRECTION_DIRECTED), &specimen);
        require(strings_from_numbers(*state, GROUPS, 7, &specimen.columns[0].values));
        specimen.params.given_count = given;
        specimen.params.refine = true;
        specimen.params.leaf_size = 2;
        check_allocation_failures(build_and_free, &specimen);
        specimen_free(&specimen);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_shape_gives_a_sound_tree),
        cmocka_unit_test(regrouped_trees_are_sound),
        cmocka_unit_test(a_large_graph_is_shared_among_threads),
        cmocka_unit_test(faint_groups_are_found_in_a_sparse_graph),
        cmocka_unit_test(a_random_graph_is_searched_with_care),
        cmocka_unit_test(planted_groups_are_found_level_by_level),
        cmocka_unit_test(faint_groups_are_found_below_the_first_level),
        cmocka_unit_test(graphs_without_communities_stay_whole),
        cmocka_unit_test(small_components_are_bundled),
        cmocka_unit_test(given_columns_label_their_groups),
        cmocka_unit_test(refine_goes_on_below_the_given_levels),
        cmocka_unit_test(too_many_levels_are_refused),
        cmocka_unit_test(the_unit_of_weight_leaves_no_trace),
        cmocka_unit_test(each_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, specimen_open_run, specimen_close_run);
}
