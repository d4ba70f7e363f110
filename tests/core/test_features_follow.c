// Features along a chain of graphs, which begins with planted groups of consecutive vertices.
#include "tests/support/features.h"

#include "core/base/random.h"
#include "core/gne/features/follow.h"
#include "core/lineage/difference.h"

#include <string.h>

enum { GROUP = 40, GROUPS = 12, FIRST = GROUP * GROUPS, ROOM = FIRST + 40, DEGREE = 6, WIDTH = 16 };

typedef struct {
    Run *run;
    Arc arcs[ROOM * DEGREE];
    uint32_t vertices, arc_count;
    Graph graph;
    float rows[ROOM][WIDTH], earlier_rows[ROOM][WIDTH];
    double mean_cosine;
} Chain;

// Replaces a vertex's own arcs, and turns those of others away from it.
static void move_vertex(Chain *chain, uint32_t v, uint32_t group) {
    for (uint32_t i = 0; i < FIRST * DEGREE; i++) {
        chain->arcs[i].target += chain->arcs[i].target == v ? 1 : 0;
    }
    for (uint32_t i = 0; i < DEGREE; i++) {
        chain->arcs[v * DEGREE + i] = (Arc){v, group * GROUP + 1 + i};
    }
}

static Graph graph_of(const Chain *chain) {
    return test_graph(chain->run, chain->vertices, chain->arcs, NULL, chain->arc_count, DIRECTION_UNDIRECTED);
}

static Chain *chain_new(unsigned threads) {
    Run *run = test_run_new(threads);
    Chain *chain = memory_zeroed(run, 1, sizeof *chain);
    require(chain);
    *chain = (Chain){run, .vertices = FIRST, .arc_count = FIRST * DEGREE};
    for (uint32_t i = 0; i < chain->arc_count; i++) {
        uint32_t v = i / DEGREE, draw = (uint32_t)(random_hash(0, i) % FIRST);
        chain->arcs[i] = (Arc){v, i % 25 ? v - v % GROUP + draw % GROUP : draw};
    }
    chain->graph = graph_of(chain);
    FeatureInput input = feature_input(run, graph_of(chain));
    MatrixF x = checked_features(run, &input, WIDTH, 0);
    memcpy(chain->rows, x.data, sizeof(float[FIRST][WIDTH]));
    memory_free(x.data);
    feature_input_free(&input);
    return chain;
}

static void chain_free(Chain *chain) {
    Run *run = chain->run;
    graph_free(&chain->graph);
    memory_free(chain);
    test_run_free(run);
}

static bool follow_again(Run *run, void *context) {
    const FeatureFollowing *job = context;
    static float out[ROOM][WIDTH];
    return features_follow(run, job, matrixf_of(out[0], job->match->count, WIDTH), &(double){0});
}

// Follows the arcs as they now are, with the first `shared` vertices matched. Returns the drift.
static double step(Chain *chain, uint32_t shared, double renewal, bool fail_allocations) {
    Run *run = chain->run;
    Graph graph = graph_of(chain);
    uint32_t earlier[ROOM];
    float shares[ROOM];
    for (uint32_t v = 0; v < chain->vertices; v++) {
        earlier[v] = v < shared ? v : NO_VERTEX;
    }
    VertexMatch match = {chain->vertices, chain->graph.edges.rows, shared, earlier};
    require_ok(run, difference_shares(run, &graph, &chain->graph, &match, true, shares));
    graph_free(&chain->graph);
    chain->graph = graph;
    memcpy(chain->earlier_rows, chain->rows, sizeof chain->rows);

    FeatureInput input = feature_input(run, graph_of(chain));
    FeatureFollowing job = {&input.ordered, &input.tree, &match, shares, .renewal = renewal};
    job.earlier = matrixf_of(chain->earlier_rows[0], match.earlier_count, WIDTH);
    job.fresh = renewal > 0 ? checked_features(run, &input, WIDTH, 0) : (MatrixF){0};
    MatrixF out = matrixf_of(chain->rows[0], chain->vertices, WIDTH);
    require_ok(run, features_follow(run, &job, out, &chain->mean_cosine));
    for (size_t v = 0; v < out.rows; v++) {
        assert_near(row_dot(out, v, out, v), 1, 1e-5);
    }
    if (fail_allocations) {
        check_allocation_failures(follow_again, &job);
    }
    double drift = features_drift(&input.ordered, &input.tree, shares);
    memory_free(job.fresh.data);
    feature_input_free(&input);
    return drift;
}

static double cosine(const float *a, const float *b) {
    double sum = 0;
    for (size_t j = 0; j < WIDTH; j++) {
        sum += (double)a[j] * b[j];
    }
    return sum;
}

// The mean cosine of a vertex with a group's.
static double closeness(const Chain *chain, size_t v, size_t group) {
    double sum = 0;
    for (size_t u = group * GROUP; u < (group + 1) * GROUP; u++) {
        sum += cosine(chain->rows[v], chain->rows[u]) / GROUP;
    }
    return sum;
}

static void add_arc(Chain *chain, uint32_t source, uint32_t target) {
    chain->arcs[chain->arc_count++] = (Arc){source, target};
    chain->vertices = MAX(chain->vertices, MAX(source, target) + 1);
}

static void test_only_vertices_near_a_change_move(void **state) {
    (void)state;
    Chain *chain = chain_new(2);
    require(step(chain, FIRST, 0, false) == 0);
    assert_memory_equal(chain->rows, chain->earlier_rows, sizeof chain->rows);
    assert_near(chain->mean_cosine, 1, 1e-6);

    add_arc(chain, 3, 300);
    double drift = step(chain, FIRST, 0, false);
    require(drift > 0 && features_renewal(drift) == 0);
    for (size_t v = 0; v < FIRST; v++) {
        require((chain->rows[v][0] != chain->earlier_rows[v][0]) == (v == 3 || v == 300));
    }
    chain_free(chain);
}

static void test_a_moved_vertex_joins_its_new_group_with_its_leaf(void **state) {
    (void)state;
    for (int renewing = 0; renewing < 2; renewing++) {
        Chain *chain = chain_new(2);
        add_arc(chain, 5, FIRST);
        step(chain, FIRST, 0, false);
        require(closeness(chain, FIRST, 0) > 0.8);
        move_vertex(chain, 5, 7);
        step(chain, FIRST + 1, renewing * 0.2, false);
        require(closeness(chain, 5, 7) > 0.8 && closeness(chain, 5, 0) < 0.3 && closeness(chain, FIRST, 7) > 0.8);
        require(chain->mean_cosine > 0.98);
        chain_free(chain);
    }
}

// A path that hangs on group 2, a triangle by itself, and between them an isolated vertex.
static void add_newcomers(Chain *chain) {
    for (uint32_t i = 0; i < 20; i++) {
        add_arc(chain, FIRST + i, i < 19 ? FIRST + i + 1 : 2 * GROUP);
    }
    for (uint32_t i = 0; i < 3; i++) {
        add_arc(chain, FIRST + 21 + i, FIRST + 21 + (i + 1) % 3);
    }
}

static void test_newcomers_are_placed_however_far_they_are(void **state) {
    (void)state;
    Chain *chain = chain_new(2);
    add_newcomers(chain);
    step(chain, FIRST, 0, false);
    require(closeness(chain, FIRST, 2) > 0.8 && cosine(chain->rows[FIRST + 21], chain->rows[FIRST + 23]) > 0.99);
    for (size_t v = 0; v <= FIRST + 20; v++) {
        require(cosine(chain->rows[v], chain->rows[FIRST + 21]) < 0.9);
    }
    chain_free(chain);
}

static void test_a_new_component_shows_its_own_groups(void **state) {
    (void)state;
    Chain *chain = chain_new(2);
    for (uint32_t i = 0; i < 20; i++) {
        for (uint32_t j = i + 2; j < 20; j += 2) {
            add_arc(chain, FIRST + i, FIRST + j);
        }
    }
    add_arc(chain, FIRST, FIRST + 1);
    step(chain, FIRST, 0, false);
    for (size_t v = FIRST + 2; v < FIRST + 18; v++) {
        require(cosine(chain->rows[v], chain->rows[v + 2]) > cosine(chain->rows[v], chain->rows[v + 1]) + 0.02);
    }
    chain_free(chain);
}

// Even one shared vertex, which leaves the rotation open.
static void test_a_full_renewal_is_a_rotation_of_fresh_features(void **state) {
    (void)state;
    Chain *chain = chain_new(2);
    for (size_t v = 0; v < FIRST; v++) {
        float first = chain->rows[v][0];
        chain->rows[v][0] = -chain->rows[v][3];
        chain->rows[v][3] = first;
    }
    step(chain, FIRST - 50, 1, false);
    assert_near(chain->mean_cosine, 1, 1e-5);
    assert_near(cosine(chain->rows[FIRST - 1], chain->earlier_rows[FIRST - 1]), 1, 1e-4);
    require(features_renewal(step(chain, 1, 1, false)) == 1);
    assert_near(chain->mean_cosine, 1, 1e-5);
    assert_near(cosine(chain->rows[1], chain->rows[99]), cosine(chain->earlier_rows[1], chain->earlier_rows[99]), 1e-5);
    chain_free(chain);
}

// Moving rows towards their neighbours cannot tell the halves apart; only renewal can.
static void test_a_group_that_splits_slowly_comes_apart(void **state) {
    (void)state;
    Chain *chain = chain_new(2);
    double drift = 0;
    for (uint32_t i = 0; i < GROUP * DEGREE; i++) {
        Arc *arc = &chain->arcs[i];
        arc->target = arc->target < GROUP ? arc->target - arc->target % 2 + arc->source % 2 : arc->target;
        if (i % 20 == 19) {
            double renewal = features_renewal(drift);
            drift = (renewal > 0 ? 0 : drift) + step(chain, FIRST, renewal, false);
        }
    }
    double within = 0, across = 0;
    for (size_t v = 0; v + 2 < GROUP; v++) {
        within += (1 - cosine(chain->rows[v], chain->rows[v + 2])) / GROUP;
        across += (1 - cosine(chain->rows[v], chain->rows[v + 1])) / GROUP;
    }
    require(across > 2 * within);
    chain_free(chain);
}

static void test_threads_and_allocation_failures(void **state) {
    (void)state;
    Chain *chains[] = {chain_new(1), chain_new(4)};
    for (size_t i = 0; i < COUNT_OF(chains); i++) {
        add_newcomers(chains[i]);
        for (uint32_t v = 0; v < FIRST; v += 3) {
            add_arc(chains[i], v, v + 1);
        }
        step(chains[i], FIRST, 0.5, i == 0);
    }
    assert_memory_equal(chains[0]->rows, chains[1]->rows, sizeof chains[0]->rows);
    chain_free(chains[0]);
    chain_free(chains[1]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_only_vertices_near_a_change_move),
        cmocka_unit_test(test_a_moved_vertex_joins_its_new_group_with_its_leaf),
        cmocka_unit_test(test_newcomers_are_placed_however_far_they_are),
        cmocka_unit_test(test_a_new_component_shows_its_own_groups),
        cmocka_unit_test(test_a_full_renewal_is_a_rotation_of_fresh_features),
        cmocka_unit_test(test_a_group_that_splits_slowly_comes_apart),
        cmocka_unit_test(test_threads_and_allocation_failures),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
