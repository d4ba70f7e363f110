#include "tests/support/features.h"

#include "core/base/random.h"

FeatureInput feature_input(Run *run, Graph graph) {
    FeatureInput input;
    Csr adjacency;
    HierarchyParams params = {.leaf_size = 32, .resolution = 1, .eta = 1.0 / 7};
    require_ok(run, graph_measure(run, &graph, &input.shape));
    require_ok(run, hierarchy_adjacency(run, &graph, true, &adjacency));
    require_ok(run, hierarchy_build(run, &adjacency, &params, &input.tree));
    require_ok(run, csr_permute(run, &adjacency, input.tree.order, adjacency.rows, &input.ordered));
    csr_free(&adjacency);
    graph_free(&graph);
    return input;
}

void feature_input_free(FeatureInput *input) {
    hierarchy_free(&input->tree);
    csr_free(&input->ordered);
}

Graph nested_graph(Run *run, uint32_t vertices, uint64_t seed) {
    HierarchicalModel model = {
        .vertices = vertices, .branching = {4, 3}, .levels = 2, .degree = 12, .mixing = 0.15, .seed = seed};
    Graph graph;
    Attributes truth;
    require_ok(run, generate_hierarchical(run, &model, &graph, &truth));
    attributes_free(&truth);
    return graph;
}

Graph with_weights(Run *run, Graph graph, double decades, double unit) {
    Random random = random_stream(1, 0);
    graph.edges.weights = memory_alloc(run, csr_entries(&graph.edges), sizeof(double));
    require(graph.edges.weights);
    for (size_t e = 0; e < csr_entries(&graph.edges); e++) {
        graph.edges.weights[e] = unit * pow(10, decades * (2 * random_uniform(&random) - 1));
    }
    return graph;
}

MatrixF checked_features(Run *run, const FeatureInput *input, uint32_t dimensions, uint64_t seed) {
    size_t before = run->budget->used;
    run->budget->peak = before;
    MatrixF x = matrixf_of(NULL, input->ordered.rows, dimensions);
    require_ok(run, features_compute(run, &input->ordered, &input->tree, dimensions, seed, &x.data));
    Run dry = rehearsal_of(run);
    features_rehearse(&dry, x.rows, dimensions);
    require(run->budget->peak - before <= rehearsal_peak(&dry));
    for (size_t v = 0; v < x.rows; v++) {
        assert_near(row_dot(x, v, x, v), 1, 1e-5);
    }
    return x;
}

double row_dot(MatrixF a, size_t i, MatrixF b, size_t j) {
    double sum = 0;
    for (size_t k = 0; k < a.columns; k++) {
        sum += (double)matrixf_row(a, i)[k] * matrixf_row(b, j)[k];
    }
    return sum;
}
