// Each stage against its formula in docs/features.md, by plain loops.
#include "tests/support/features.h"

#include "core/gne/features/principal.h"
#include "core/gne/features/stages.h"
#include "core/gne/features/tables.h"
#include "core/linalg/dense.h"

#include <math.h>

enum { VERTICES = 300, CONTEXTS = 40 };

typedef struct {
    Scratch scratch;
    FeatureInput input;
    FeatureWork work;
    uint32_t context[VERTICES], island[VERTICES];
    Matrix adjacency;
    Packed packed;
    MatrixF lift;
} Stages;

static MatrixF unpacked(Scratch *scratch, Packed table) {
    MatrixF out = matrixf_new(scratch, table.rows, packed_stride(table.columns));
    require_ok(scratch->run, table_unpack(scratch->run, table, NULL, out));
    return matrixf_columns(out, 0, table.columns);
}

static int run_to_walks(void **state) {
    static Stages stages;
    Run *run = test_run_new(2);
    stages = (Stages){.scratch = {.run = run}};
    stages.input = feature_input(run, with_weights(run, nested_graph(run, VERTICES, 0), 0.3, 1));
    const Csr *a = &stages.input.ordered;
    stages.work = (FeatureWork){.run = run, .adjacency = a, .columns_planned = 1};
    stages.work.degree = scratch_alloc(&stages.scratch, VERTICES, sizeof(float));
    stages.work.edge_weight = scratch_alloc(&stages.scratch, VERTICES, sizeof(float));
    stages.packed = packed_new(&stages.scratch, VERTICES, CONTEXTS);
    double *cells = scratch_zeroed(&stages.scratch, VERTICES, VERTICES * sizeof(double));
    stages.adjacency = matrix_of(cells, VERTICES, VERTICES);
    require_ok(run, run_ok(run) && features_measure_degrees(&stages.work));
    require_ok(run, features_contexts(run, a, &stages.input.tree, CONTEXTS, 0, stages.context, stages.island));
    require_ok(run, features_walks(&stages.work, stages.context, stages.packed));
    stages.lift = unpacked(&stages.scratch, stages.packed);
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
            const float *row = matrixf_row(stages->lift, v), *block = row + c / PACKED_BLOCK * PACKED_BLOCK;
            double rounding = PACKED_ROUNDING * block[floats_largest(block, PACKED_BLOCK)];
            assert_near(row[c], log1p(60 * chance[v] / share) * pow(share, 0.35), 1e-5 + rounding);
        }
    }
}

static void test_spectral_finds_the_dense_eigenvectors(void **state) {
    Stages *stages = *state;
    Run *run = stages->work.run;
    Matrix vectors = matrix_new(&stages->scratch, VERTICES, VERTICES);
    MatrixF found = unpacked(&stages->scratch, features_spectral(&stages->scratch, &stages->work, stages->packed));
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
    for (size_t v = 0; v < VERTICES; v++) {
        memcpy(matrixf_row(before, v), matrixf_row(stages->lift, v), sizeof(float[CONTEXTS]));
        require(features_make_unit(matrixf_row(before, v), CONTEXTS));
    }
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
    require(x.data && features_sample_step(ROWS) > 2);
    for (size_t v = 0; v < ROWS; v++) {
        matrixf_row(x, v)[1 + v % 2] = (float)(1 + v % 2);
    }
    require_ok(run, features_principal(run, &x, 3));
    assert_int_equal(x.columns, 2);
    assert_near(matrixf_row(x, ROWS - 1)[0], 2, 1e-5);
    assert_near(matrixf_row(x, ROWS - 2)[1], 1, 1e-5);
}

// Blocks of very different sizes, one too small to keep, and a largest number that rounds up to a power of two.
static void test_packing_rounds_within_each_block(void **state) {
    Stages *stages = *state;
    enum { ROWS = 50, COLUMNS = 3 * PACKED_BLOCK + 5 };
    static const float SIZES[] = {1e30F, 1e-25F, 1e-35F, 1};
    static float given[ROWS][COLUMNS];
    Packed table = packed_new(&stages->scratch, ROWS, COLUMNS);
    MatrixF rows = matrixf_new(&stages->scratch, ROWS, packed_stride(COLUMNS));
    require(rows.data && table.numbers);
    for (size_t cell = 0; cell < (size_t)ROWS * COLUMNS; cell++) {
        size_t i = cell / COLUMNS, j = cell % COLUMNS;
        float value = j % PACKED_BLOCK ? features_seeded_entry(i, j) : (i % 2 ? 1 : -1) * nextafterf(1, 0);
        matrixf_row(rows, i)[j] = given[i][j] = value * SIZES[j / PACKED_BLOCK];
    }
    packed_write(table, 0, rows);
    MatrixF found = unpacked(&stages->scratch, table);
    for (size_t cell = 0; cell < (size_t)ROWS * COLUMNS; cell++) {
        size_t i = cell / COLUMNS, j = cell % COLUMNS;
        float size = SIZES[j / PACKED_BLOCK];
        assert_near(matrixf_row(found, i)[j] / size, size < 1e-30 ? 0 : given[i][j] / size, PACKED_ROUNDING);
        require(matrixf_row(found, i)[COLUMNS] == 0);
    }
}

// Two centred parts side by side, neither of which fills its last block.
static void test_a_view_matches_plain_loops(void **state) {
    Stages *stages = *state;
    Scratch *scratch = &stages->scratch;
    enum { FIRST = 21, WIDTH = FIRST + CONTEXTS };
    Packed narrow = packed_columns(stages->packed, 0, FIRST);
    TableView view = {{table_centered(scratch, narrow, 1), table_centered(scratch, stages->packed, 2)}};
    static double plain[VERTICES][WIDTH];
    for (size_t part = 0; part < 2; part++) {
        size_t columns = part ? CONTEXTS : FIRST;
        double mean[CONTEXTS] = {0};
        for (size_t cell = 0; cell < VERTICES * columns; cell++) {
            mean[cell % columns] += matrixf_row(stages->lift, cell / columns)[cell % columns] / (double)VERTICES;
        }
        for (size_t v = 0; v < VERTICES; v++) {
            double *row = plain[v] + part * FIRST, squares = 0;
            for (size_t j = 0; j < columns; j++) {
                row[j] = matrixf_row(stages->lift, v)[j] - mean[j];
                squares += row[j] * row[j];
            }
            for (size_t j = 0; j < columns; j++) {
                row[j] *= (double)(1 + part) / sqrt(squares);
            }
        }
    }
    Matrix gram = matrix_new(scratch, WIDTH, WIDTH);
    require_ok(scratch->run, table_gram(scratch->run, view, 3, gram));
    for (size_t cell = 0; cell < (size_t)WIDTH * WIDTH; cell++) {
        double sum = 0;
        for (size_t v = 0; v < VERTICES; v += 3) {
            sum += plain[v][cell / WIDTH] * plain[v][cell % WIDTH];
        }
        assert_near(gram.data[cell], sum, 1e-4);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_contexts_are_even_and_follow_the_tree),
        cmocka_unit_test(test_walks_match_dense_powers),
        cmocka_unit_test(test_spectral_finds_the_dense_eigenvectors),
        cmocka_unit_test(test_small_leaves_are_drawn_to_their_means),
        cmocka_unit_test(test_sampled_components_see_every_kind_of_row),
        cmocka_unit_test(test_packing_rounds_within_each_block),
        cmocka_unit_test(test_a_view_matches_plain_loops),
    };
    return cmocka_run_group_tests(tests, run_to_walks, free_stages);
}
