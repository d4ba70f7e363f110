#include "tests/support/check.h"

#include "core/base/random.h"
#include "core/lineage/difference.h"

enum { NAMES = 24, MOST_ARCS = 200 };

// Two graphs over one set of names, as dense tables and as each numbers them.
typedef struct {
    double weights[2][NAMES][NAMES];
    uint32_t vertex[2][NAMES], earlier[NAMES];
    Graph graphs[2];
    VertexMatch match;
} Pair;

static Graph graph_of(Run *run, const Pair *pair, int which, uint32_t vertices, Direction direction) {
    Arc arcs[MOST_ARCS];
    double weights[MOST_ARCS];
    size_t count = 0;
    for (size_t cell = 0; cell < (size_t)NAMES * NAMES; cell++) {
        weights[count] = pair->weights[which][cell / NAMES][cell % NAMES];
        arcs[count] = (Arc){pair->vertex[which][cell / NAMES], pair->vertex[which][cell % NAMES]};
        count += weights[count] > 0;
    }
    return test_graph(run, vertices, arcs, weights, count, direction);
}

// The first name is gone, and the last is new. Odd seeds number the vertices in another order.
static void draw_pair(Run *run, uint64_t seed, Direction direction, Pair *pair) {
    Random random = random_stream(seed, 0);
    *pair = (Pair){.match = {NAMES - 1, NAMES - 1, NAMES - 2, pair->earlier}};
    for (uint32_t name = 0; name < NAMES; name++) {
        pair->vertex[0][name] = name < NAMES - 1 ? name : NO_VERTEX;
        pair->vertex[1][name] = name - 1;
    }
    random_shuffle(&random, pair->vertex[1] + 1, seed % 2 * (NAMES - 1));
    for (uint32_t name = 1; name < NAMES; name++) {
        pair->earlier[pair->vertex[1][name]] = pair->vertex[0][name];
    }
    for (int i = 0; i < 50; i++) {
        uint32_t a = random_below(&random, NAMES), b = random_below(&random, NAMES);
        uint32_t low = MIN(a, b), high = MAX(a, b);
        bool keep = direction == DIRECTION_DIRECTED;
        double before = random_below(&random, 6), after = i % 5 ? before : random_below(&random, 3);
        pair->weights[0][keep ? a : low][keep ? b : high] = high < NAMES - 1 ? before * 3e307 : 0;
        pair->weights[1][keep ? a : low][keep ? b : high] = low > 0 ? after * 3e307 : 0;
    }
    pair->graphs[0] = graph_of(run, pair, 0, NAMES - 1, direction);
    pair->graphs[1] = graph_of(run, pair, 1, NAMES - 1, direction);
}

static double plain_share(const Pair *pair, size_t name, bool weighted) {
    double changed = 0, total = 0;
    for (size_t i = 0; i < 2 * (size_t)NAMES; i++) {
        size_t source = i % 2 ? name : i / 2, target = i % 2 ? i / 2 : name;
        double before = pair->weights[0][source][target] / 1e300, after = pair->weights[1][source][target] / 1e300;
        changed += weighted ? fabs(before - after) : (before > 0) != (after > 0);
        total += weighted ? fmax(before, after) : before > 0 || after > 0;
    }
    return name == NAMES - 1 ? 1 : changed / fmax(total, 1);
}

static void test_shares_match_the_dense_tables(void **state) {
    (void)state;
    Run *run = test_run_new(1);
    for (uint64_t seed = 0; seed < 40; seed++) {
        Pair pair;
        bool weighted = seed / 2 % 2;
        float shares[NAMES];
        draw_pair(run, seed, seed / 4 % 2 ? DIRECTION_DIRECTED : DIRECTION_UNDIRECTED, &pair);
        require_ok(run, difference_shares(run, &pair.graphs[1], &pair.graphs[0], &pair.match, weighted, shares));
        for (size_t name = 1; name < NAMES; name++) {
            double expected = plain_share(&pair, name, weighted);
            assert_near(shares[pair.vertex[1][name]], expected, 1e-6 * expected);
        }
        graph_free(&pair.graphs[0]);
        graph_free(&pair.graphs[1]);
    }
    test_run_free(run);
}

static bool compare(Run *run, void *context) {
    const Pair *pair = context;
    return difference_shares(run, &pair->graphs[1], &pair->graphs[0], &pair->match, true, (float[NAMES]){0});
}

static void test_allocation_failures(void **state) {
    (void)state;
    Run *run = test_run_new(1);
    Pair pair;
    draw_pair(run, 0, DIRECTION_DIRECTED, &pair);
    check_allocation_failures(compare, &pair);
    graph_free(&pair.graphs[0]);
    graph_free(&pair.graphs[1]);
    test_run_free(run);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_shares_match_the_dense_tables),
        cmocka_unit_test(test_allocation_failures),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
