#include "tests/support/features.h"

#include "core/base/random.h"

enum { MOST_ARCS = 20000 };
static Arc arcs[MOST_ARCS];

static MatrixF features_of(Run *run, Graph graph, uint32_t dimensions) {
    FeatureInput input = feature_input(run, graph);
    MatrixF x = checked_features(run, &input, dimensions, 0);
    feature_input_free(&input);
    return x;
}

static MatrixF features_of_arcs(Run *run, uint32_t vertices, size_t count, uint32_t dimensions) {
    return features_of(run, test_graph(run, vertices, arcs, NULL, count, DIRECTION_UNDIRECTED), dimensions);
}

// Between each vertex and the one `step` later.
static double mean_cosine(MatrixF x, size_t first, size_t step, size_t stride) {
    double sum = 0, count = 0;
    for (size_t v = first; v + step < x.rows; v += stride) {
        sum += row_dot(x, v, x, v + step);
        count++;
    }
    return sum / count;
}

static void test_cosine_follows_the_hierarchy(void **state) {
    (void)state;
    Run *run = test_run_new(2);
    const uint32_t dimensions[] = {2, 7, 64, 100};
    for (size_t i = 0; i < COUNT_OF(dimensions); i++) {
        MatrixF x = features_of(run, nested_graph(run, 1200, 0), dimensions[i]);
        double same_leaf = mean_cosine(x, 0, 1, 2), same_branch = mean_cosine(x, 0, 100, 300);
        double apart = mean_cosine(x, 0, 300, 1);
        require(same_leaf > apart + 0.35 && same_branch > apart + 0.05);
        require(dimensions[i] == 2 || same_leaf > same_branch + 0.2);
        memory_free(x.data);
    }
    test_run_free(run);
}

static void test_threads_do_not_matter(void **state) {
    (void)state;
    Run *one = test_run_new(1), *four = test_run_new(4);
    MatrixF a = features_of(one, nested_graph(one, 3000, 1), 8), b = features_of(four, nested_graph(four, 3000, 1), 8);
    assert_memory_equal(a.data, b.data, a.rows * a.columns * sizeof(float));
    memory_free(a.data);
    memory_free(b.data);
    test_run_free(one);
    test_run_free(four);
}

static void test_unit_of_weight_does_not_matter(void **state) {
    (void)state;
    Run *run = test_run_new(2);
    MatrixF a = features_of(run, with_weights(run, nested_graph(run, 600, 2), 1, 1), 32);
    MatrixF b = features_of(run, with_weights(run, nested_graph(run, 600, 2), 1, 3e-25), 32);
    for (size_t v = 0; v < a.rows; v++) {
        assert_near(row_dot(a, v, b, v), 1, 1e-3);
    }
    memory_free(a.data);
    memory_free(b.data);
    test_run_free(run);
}

static void test_extreme_weights_keep_neighbours_close(void **state) {
    (void)state;
    Run *run = test_run_new(2);
    Graph graph = with_weights(run, nested_graph(run, 1200, 3), 30, 1);
    size_t count = 0;
    for (uint32_t v = 0; v < graph.edges.rows; v++) {
        for (uint64_t e = graph.edges.offsets[v]; e < graph.edges.offsets[v + 1]; e++) {
            arcs[count] = (Arc){v, graph.edges.columns[e]};
            count += graph.edges.weights[e] > 1e27;
        }
    }
    MatrixF x = features_of(run, graph, 64);
    double heavy = 0;
    for (size_t i = 0; i < count; i++) {
        heavy += row_dot(x, arcs[i].source, x, arcs[i].target) / (double)count;
    }
    require(heavy > mean_cosine(x, 0, 300, 1) + 0.6);
    memory_free(x.data);
    test_run_free(run);
}

static void test_islands_look_like_nothing_else(void **state) {
    (void)state;
    Run *run = test_run_new(2);
    for (uint32_t i = 0; i < 3000; i++) {
        arcs[i] = (Arc){2 * i, 2 * i + 1};
    }
    MatrixF pairs = features_of_arcs(run, 6000, 3000, 64), alone = features_of_arcs(run, 3000, 0, 64);
    require(mean_cosine(pairs, 0, 1, 2) > 0.95 && mean_cosine(pairs, 0, 2, 1) < 0.05);
    for (size_t v = 0; v + 2 < alone.rows; v++) {
        require(row_dot(pairs, v, pairs, v + 2) < 0.8 && row_dot(alone, v, alone, v + 1) < 0.8);
    }
    memory_free(pairs.data);
    memory_free(alone.data);
    test_run_free(run);
}

static void test_path_neighbours_are_close(void **state) {
    (void)state;
    Run *run = test_run_new(2);
    for (uint32_t i = 0; i < 2999; i++) {
        arcs[i] = (Arc){i, i + 1};
    }
    MatrixF x = features_of_arcs(run, 3000, 2999, 64);
    require(mean_cosine(x, 0, 1, 1) > 0.9 && mean_cosine(x, 0, 1000, 1) < 0.2);
    memory_free(x.data);
    test_run_free(run);
}

// The first `side` vertices link to all later ones: no edges, a star, two hubs and a clique.
static void test_graphs_without_communities(void **state) {
    (void)state;
    Run *run = test_run_new(2);
    const uint32_t sizes[] = {1, 2, 3, 10, 150}, dimensions[] = {2, 64, 1024};
    for (size_t i = 0; i < COUNT_OF(sizes) * COUNT_OF(dimensions) * 4; i++) {
        uint32_t vertices = sizes[i / 4 % COUNT_OF(sizes)], side = i % 4 == 3 ? vertices : i % 4;
        size_t count = 0;
        for (uint32_t u = 0; u < side; u++) {
            for (uint32_t v = u + 1; v < vertices; v++) {
                arcs[count++] = (Arc){u, v};
            }
        }
        MatrixF x = features_of_arcs(run, vertices, count, dimensions[i / 4 / COUNT_OF(sizes)]);
        require(vertices < 10 || x.columns == 2 || mean_cosine(x, 0, vertices / 2, 1) < 0.9);
        memory_free(x.data);
    }
    test_run_free(run);
}

static void test_random_small_graphs(void **state) {
    (void)state;
    Run *run = test_run_new(1);
    for (uint64_t seed = 0; seed < 40; seed++) {
        Random random = random_stream(seed, 0);
        uint32_t vertices = 1 + random_below(&random, 70), count = random_below(&random, 3 * vertices);
        for (uint32_t i = 0; i < count; i++) {
            uint32_t u = random_below(&random, vertices), v = random_below(&random, vertices);
            arcs[i] = (Arc){u, v};
        }
        Graph graph = test_graph(run, vertices, arcs, NULL, count, DIRECTION_DIRECTED);
        memory_free(graph.edges.weights);
        graph = with_weights(run, graph, (double)(seed % 3) * 20, 1);
        memory_free(features_of(run, graph, 2 + random_below(&random, 70)).data);
    }
    test_run_free(run);
}

static void test_memory_estimate_is_close(void **state) {
    (void)state;
    Run *run = test_run_new(2);
    FeatureInput input = feature_input(run, nested_graph(run, 8000, 4));
    size_t before = run->budget->used;
    memory_free(checked_features(run, &input, 16, 0).data);
    Run dry = rehearsal_of(run);
    features_rehearse(&dry, input.shape.vertices, 16);
    require((double)rehearsal_peak(&dry) < 1.3 * (double)(run->budget->peak - before));
    feature_input_free(&input);
    test_run_free(run);
}

static bool compute(Run *run, void *context) {
    const FeatureInput *input = context;
    float *features = NULL;
    bool ok = features_compute(run, &input->ordered, &input->tree, 8, 0, &features);
    memory_free(features);
    return ok;
}

static void test_allocation_failures(void **state) {
    (void)state;
    Run *run = test_run_new(1);
    FeatureInput input = feature_input(run, nested_graph(run, 120, 6));
    check_allocation_failures(compute, &input);
    feature_input_free(&input);
    test_run_free(run);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_cosine_follows_the_hierarchy),
        cmocka_unit_test(test_threads_do_not_matter),
        cmocka_unit_test(test_unit_of_weight_does_not_matter),
        cmocka_unit_test(test_extreme_weights_keep_neighbours_close),
        cmocka_unit_test(test_islands_look_like_nothing_else),
        cmocka_unit_test(test_path_neighbours_are_close),
        cmocka_unit_test(test_graphs_without_communities),
        cmocka_unit_test(test_random_small_graphs),
        cmocka_unit_test(test_memory_estimate_is_close),
        cmocka_unit_test(test_allocation_failures),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
