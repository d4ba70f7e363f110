// Each stage against its formula in docs/features.md, by plain loops.
#include "tests/support/features.h"

#include "core/gne/features/stages.h"
#include "core/linalg/dense.h"

#include <math.h>

enum { VERTICES = 300, CONTEXTS = 40 };

typedef struct {
    Scratch scratch;
    FeatureInput input;
    FeatureWork work;
    uint32_t context[VERTICES], island[VERTICES];
    Matrix adjacency;
    MatrixF lift;
} Stages;

static int run_to_walks(void **state) {
    static Stages stages;
    Run *run = test_run_new(2);
    stages = (Stages){.scratch = {.run = run}};
    stages.input = feature_input(run, with_weights(run, nested_graph(run, VERTICES, 0), 0.3, 1));
    const Csr *a = &stages.input.ordered;
    stages.work = (FeatureWork){.run = run, .adjacency = a, .columns_planned = 1};
    stages.work.degree = scratch_alloc(&stages.scratch, VERTICES, sizeof(float));
    stages.work.edge_weight = scratch_alloc(&stages.scratch, VERTICES, sizeof(float));
    stages.work.panels[0] = matrixf_new(&stages.scratch, VERTICES, FEATURES_PANEL);
    stages.work.panels[1] = matrixf_new(&stages.scratch, VERTICES, FEATURES_PANEL);
    stages.lift = matrixf_new(&stages.scratch, VERTICES, CONTEXTS);
    double *cells = scratch_zeroed(&stages.scratch, VERTICES, VERTICES * sizeof(double));
    stages.adjacency = matrix_of(cells, VERTICES, VERTICES);
    require_ok(run, run_ok(run) && features_measure_degrees(&stages.work));
    require_ok(run, features_contexts(run, a, &stages.input.tree, CONTEXTS, 0, stages.context, stages.island));
    require_ok(run, features_walks(&stages.work, stages.context, stages.lift));
    for (size_t v = 0; v < VERTICES; v++) {
        for (uint64_t e = a->offsets[v]; e < a->offsets[v + 1]; e++) {
            matrix_row(stages.adjacency, v)[a->columns[e]] = a->weights[e];
        }
    }
    *state = &stages;
    return 0;
}

static int free_stages(void **state) {
    Stages *stages = *state;
    feature_input_free(&stages->input);
    scratch_free(&stages->scratch);
    test_run_free(stages->work.run);
    return 0;
}

// The sum of a vertex's weights, with `extra` effective edges added.
static double padded_degree(const Stages *stages, size_t v, double extra) {
    double sum = 0, squares = 0;
    for (size_t u = 0; u < VERTICES; u++) {
        sum += matrix_row(stages->adjacency, v)[u];
        squares += pow(matrix_row(stages->adjacency, v)[u], 2);
    }
    return sum + extra * squares / sum;
}

static void test_contexts_are_even_and_follow_the_tree(void **state) {
    const Stages *stages = *state;
    const Csr *a = &stages->input.ordered;
    double mass[CONTEXTS] = {0}, even = (double)(csr_entries(a) + VERTICES) / CONTEXTS;
    size_t changes = 0;
    for (uint32_t v = 0; v < VERTICES; v++) {
        require(stages->context[v] < CONTEXTS && stages->island[v] == NO_VERTEX);
        mass[stages->context[v]] += csr_degree(a, v) + 1;
        changes += v > 0 && stages->context[v] != stages->context[v - 1];
    }
    require(changes < CONTEXTS + 10);
    for (size_t c = 0; c < CONTEXTS; c++) {
        require(mass[c] > even / 4 && mass[c] < 2 * even);
    }
}

static void test_walks_match_dense_powers(void **state) {
    const Stages *stages = *state;
    long steps = lround(log(1e5) / log(stages->work.mean_degree));
    double degree[VERTICES], volume = 0;
    for (size_t v = 0; v < VERTICES; v++) {
        degree[v] = padded_degree(stages, v, 0.4);
        volume += degree[v];
    }
    for (size_t c = 0; c < CONTEXTS; c += 3) {
        double at[VERTICES], next[VERTICES], chance[VERTICES] = {0}, share = 0;
        for (size_t v = 0; v < VERTICES; v++) {
            at[v] = stages->context[v] == c;
            share += at[v] * degree[v] / volume;
        }
        for (long step = 0; step < steps; step++) {
            for (size_t v = 0; v < VERTICES; v++) {
                next[v] = at[v];
                for (size_t u = 0; u < VERTICES; u++) {
                    next[v] += matrix_row(stages->adjacency, v)[u] / degree[v] * (at[u] - at[v]);
                }
                chance[v] += next[v] / (double)steps;
            }
            memcpy(at, next, sizeof at);
        }
        for (size_t v = 0; v < VERTICES; v++) {
            assert_near(matrixf_row(stages->lift, v)[c], log1p(60 * chance[v] / share) * pow(share, 0.35), 1e-5);
        }
    }
}

static void test_spectral_finds_the_dense_eigenvectors(void **state) {
    Stages *stages = *state;
    Run *run = stages->work.run;
    Matrix vectors = matrix_new(&stages->scratch, VERTICES, VERTICES);
    MatrixF block = matrixf_new(&stages->scratch, VERTICES, CONTEXTS), found;
    require_ok(run, run_ok(run) && features_spectral(&stages->work, stages->lift, block, &found));
    double scale[VERTICES], values[VERTICES];
    for (size_t v = 0; v < VERTICES; v++) {
        scale[v] = 1 / sqrt(padded_degree(stages, v, 0.35 * stages->work.mean_degree));
    }
    for (size_t i = 0; i < (size_t)VERTICES * VERTICES; i++) {
        vectors.data[i] = stages->adjacency.data[i] * scale[i / VERTICES] * scale[i % VERTICES];
    }
    require_ok(run, dense_eigen(run, vectors, values));
    require(found.columns >= 12);
    for (size_t k = 0; k < 12; k++) {
        double dot = 0, squares = 0;
        for (size_t v = 0; v < VERTICES; v++) {
            double entry = matrixf_row(found, v)[k] * sqrt((double)stages->work.edge_weight[v]);
            dot += entry * matrix_row(vectors, k)[v];
            squares += entry * entry;
        }
        assert_near(dot * dot / squares, 1, 1e-2);
    }
}

// Three contexts make the leaves small. Every seventh vertex stands for an island.
static void test_small_leaves_are_drawn_to_their_means(void **state) {
    Stages *stages = *state;
    Run *run = stages->work.run;
    const Hierarchy *tree = &stages->input.tree;
    MatrixF before = matrixf_new(&stages->scratch, VERTICES, CONTEXTS);
    MatrixF after = matrixf_new(&stages->scratch, VERTICES, CONTEXTS);
    uint32_t island[VERTICES], moved = 0;
    require(before.data && after.data);
    for (uint32_t v = 0; v < VERTICES; v++) {
        island[v] = v % 7 ? NO_VERTEX : v;
    }
    memcpy(before.data, stages->lift.data, sizeof(float[VERTICES][CONTEXTS]));
    require_ok(run, features_normalize(run, before, true, 1));
    memcpy(after.data, before.data, sizeof(float[VERTICES][CONTEXTS]));
    require_ok(run, features_tighten_leaves(&stages->work, tree, island, 3, after));
    for (uint32_t v = 0; v < VERTICES; v++) {
        Community leaf = tree->communities[tree->leaf[tree->order[v]]];
        double share = 0, members = 0, expected[CONTEXTS] = {0}, squares = 0;
        for (uint32_t u = leaf.begin; u < leaf.begin + leaf.size; u++) {
            share += 3.0 * (csr_degree(&stages->input.ordered, u) + 1) /
                     (double)(csr_entries(&stages->input.ordered) + VERTICES);
            members += island[u] == NO_VERTEX;
            for (size_t j = 0; island[u] == NO_VERTEX && j < CONTEXTS; j++) {
                expected[j] += matrixf_row(before, tree->order[u])[j];
            }
        }
        double weight = island[v] == NO_VERTEX ? fmax(0, 1 - share / 0.4) / members : 0;
        moved += weight > 0;
        for (size_t j = 0; j < CONTEXTS; j++) {
            expected[j] = matrixf_row(before, tree->order[v])[j] + weight * expected[j];
            squares += expected[j] * expected[j];
        }
        for (size_t j = 0; j < CONTEXTS; j++) {
            assert_near(matrixf_row(after, tree->order[v])[j], expected[j] / sqrt(squares), 1e-5);
        }
    }
    require(moved > VERTICES / 2);
}

// Even and odd rows lie on different axes, so a sample with an even step would miss one.
static void test_sampled_components_see_every_kind_of_row(void **state) {
    Stages *stages = *state;
    Run *run = stages->work.run;
    enum { ROWS = 70000 };
    MatrixF x = matrixf_of(scratch_zeroed(&stages->scratch, ROWS, 3 * sizeof(float)), ROWS, 3);
    require(x.data && features_sample(x).rows < ROWS / 2);
    for (size_t v = 0; v < ROWS; v++) {
        matrixf_row(x, v)[1 + v % 2] = (float)(1 + v % 2);
    }
    require_ok(run, features_principal(run, &x, 3, INFINITY));
    assert_int_equal(x.columns, 2);
    assert_near(matrixf_row(x, ROWS - 1)[0], 2, 1e-5);
    assert_near(matrixf_row(x, ROWS - 2)[1], 1, 1e-5);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_contexts_are_even_and_follow_the_tree),
        cmocka_unit_test(test_walks_match_dense_powers),
        cmocka_unit_test(test_spectral_finds_the_dense_eigenvectors),
        cmocka_unit_test(test_small_leaves_are_drawn_to_their_means),
        cmocka_unit_test(test_sampled_components_see_every_kind_of_row),
    };
    return cmocka_run_group_tests(tests, run_to_walks, free_stages);
}
