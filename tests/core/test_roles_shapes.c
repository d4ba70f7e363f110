// Stage 2 on graphs whose roles anyone can see, and on degenerate ones.
#include "core/base/random.h"
#include "tests/support/roles.h"

enum { MOST_ARCS = 1 << 17 };

typedef struct {
    Arc arcs[MOST_ARCS];
    double weights[MOST_ARCS];
    size_t count;
    uint32_t vertices;
} Sketch;
static Sketch sketch;
static Random chance;

static void join(uint32_t source, uint32_t target, double weight) {
    require(sketch.count < MOST_ARCS);
    sketch.weights[sketch.count] = weight;
    sketch.arcs[sketch.count++] = (Arc){source, target};
    sketch.vertices = MAX(sketch.vertices, MAX(source, target) + 1);
}

// Links vertices from [a, a_end) to those in [b, b_end), each pair with the given probability.
static void link_ranges(uint32_t a, uint32_t a_end, uint32_t b, uint32_t b_end, double probability) {
    for (uint32_t source = a; source < a_end; source++) {
        for (uint32_t target = a == b ? source + 1 : b; target < b_end; target++) {
            if (random_uniform(&chance) < probability) {
                join(source, target, 1);
            }
        }
    }
}

static RolesCase finish_sketch(Run *run, Direction direction, bool normalize) {
    Graph graph = test_graph(run, sketch.vertices, sketch.arcs, sketch.weights, sketch.count, direction);
    sketch.count = sketch.vertices = 0;
    chance = random_stream(0, 0);
    return case_of_graph(run, graph, normalize);
}

// The roles must be exactly the runs of vertices that end at `ends`.
static void expect_runs(Direction direction, uint32_t wanted, const uint32_t *ends, uint32_t count) {
    Run *run = test_run_new(2);
    RolesCase c = finish_sketch(run, direction, true);
    Found found = case_solve(run, &c, (RolesParams){.roles = wanted});
    assert_int_equal(found.cut.count, count);
    for (uint32_t role = 0, vertex = 0; role < count; role++) {
        for (; vertex < ends[role]; vertex++) {
            assert_int_equal(found_role(&found, vertex), found_role(&found, ends[role] - 1));
        }
    }
    found_free(&found);
    case_free(&c);
    test_run_free(run);
}

static void a_star_has_a_hub_and_leaves(void **state) {
    (void)state;
    for (uint32_t size = 3; size < 10000; size *= 13) {
        link_ranges(0, 1, 1, size, 1);
        expect_runs(DIRECTION_UNDIRECTED, 0, (uint32_t[]){1, size}, 2);
    }
    link_ranges(0, 1, 1, 200, 1);
    link_ranges(1, 200, 1, 200, 0.004);
    expect_runs(DIRECTION_UNDIRECTED, 0, (uint32_t[]){1, 200}, 2);
}

static void a_core_and_its_periphery_are_two(void **state) {
    (void)state;
    for (uint32_t core = 5; core <= 50; core *= 3) {
        link_ranges(0, core, 0, core, 1);
        for (uint32_t vertex = core; vertex < 10 * core; vertex++) {
            join(vertex, random_below(&chance, core), 1);
        }
        expect_runs(DIRECTION_UNDIRECTED, 0, (uint32_t[]){core, 10 * core}, 2);
    }
}

static void sources_middle_and_sinks_are_three_whatever_the_weights(void **state) {
    (void)state;
    for (int step = 0; step <= 1; step++) {
        join(0, 2, 1);
        join(1, 2, 1 + step);
        join(2, 3, 1 + 2 * step);
        join(2, 4, 1 + 3 * step);
        expect_runs(DIRECTION_DIRECTED, 0, (uint32_t[]){2, 3, 5}, 3);
    }
}

static void complete_graphs_have_their_parts(void **state) {
    (void)state;
    link_ranges(0, 3, 3, 6, 1);
    expect_runs(DIRECTION_UNDIRECTED, 0, (uint32_t[]){3, 6}, 2);
    link_ranges(0, 8, 0, 8, 1);
    expect_runs(DIRECTION_UNDIRECTED, 0, (uint32_t[]){8}, 1);
    link_ranges(0, 8, 0, 8, 1);
    link_ranges(8, 16, 8, 16, 1);
    join(0, 8, 1);
    expect_runs(DIRECTION_UNDIRECTED, 0, (uint32_t[]){8, 16}, 2);
}

static void a_wheel_has_a_hub_and_a_rim(void **state) {
    (void)state;
    link_ranges(0, 1, 1, 8, 1);
    for (uint32_t vertex = 1; vertex < 8; vertex++) {
        join(vertex, vertex % 7 + 1, 1);
    }
    expect_runs(DIRECTION_UNDIRECTED, 0, (uint32_t[]){1, 8}, 2);
}

static void weights_alone_can_make_roles(void **state) {
    (void)state;
    for (uint32_t source = 0; source < 40; source++) {
        for (uint32_t target = source + 1; target < 40; target++) {
            join(source, target, (source / 20 == target / 20 ? 1 : 4) + random_uniform(&chance));
        }
    }
    expect_runs(DIRECTION_UNDIRECTED, 0, (uint32_t[]){20, 40}, 2);
}

// Two guilds of plants, each with its own herbivores, and carnivores that eat both.
static void a_food_web_with_three_roles_has_its_levels(void **state) {
    (void)state;
    link_ranges(0, 60, 120, 134, 0.4);
    link_ranges(60, 120, 134, 142, 0.6);
    link_ranges(0, 120, 120, 142, 0.05);
    link_ranges(120, 142, 142, 152, 0.5);
    expect_runs(DIRECTION_DIRECTED, 3, (uint32_t[]){120, 142, 152}, 3);
}

static void a_pure_source_and_a_pure_sink_differ(void **state) {
    (void)state;
    Run *run = test_run_new(2);
    link_ranges(0, 30, 30, 60, 0.3);
    link_ranges(30, 60, 60, 90, 0.3);
    link_ranges(60, 90, 0, 30, 0.3);
    link_ranges(90, 91, 0, 90, 1);
    link_ranges(0, 90, 91, 92, 1);
    RolesCase c = finish_sketch(run, DIRECTION_DIRECTED, true);
    for (uint64_t seed = 0; seed < 4; seed++) {
        Found found = case_solve(run, &c, (RolesParams){.roles = seed % 2 ? 4 : 0, .seed = seed});
        assert_int_not_equal(found_role(&found, 90), found_role(&found, 91));
        found_free(&found);
    }
    case_free(&c);
    test_run_free(run);
}

static void more_roles_than_distinct_vertices_gives_fewer(void **state) {
    (void)state;
    link_ranges(0, 1, 1, 30, 1);
    expect_runs(DIRECTION_UNDIRECTED, ROLES_MAX, (uint32_t[]){1, 30}, 2);
}

static void many_separate_arcs_have_two_roles(void **state) {
    (void)state;
    enum { ARCS = 5000 };
    for (uint32_t i = 0; i < ARCS; i++) {
        join(i, ARCS + i, 1);
    }
    expect_runs(DIRECTION_DIRECTED, 0, (uint32_t[]){ARCS, 2 * ARCS}, 2);
}

static void sketch_degenerate(int shape) {
    sketch.vertices = shape == 0 ? 0 : 4;
    for (uint32_t i = 0; i < 40; i++) {
        if (shape == 2 && i == 0) {
            join(1, 2, 1);
        } else if (shape == 3) {
            join(i, i, 1);
        } else if (shape == 4) {
            join(i, i + 1, 1);
        }
        for (int edge = 0; shape == 5 && edge < 3; edge++) {
            join(i, random_below(&chance, 40), pow(10, 60 * random_uniform(&chance) - 30));
        }
    }
}

static void degenerate_graphs_give_finite_results(void **state) {
    (void)state;
    Run *run = test_run_new(2);
    for (int variant = 0; variant < 6 * 4; variant++) {
        sketch_degenerate(variant / 4);
        RolesCase c = finish_sketch(run, variant % 2 ? DIRECTION_DIRECTED : DIRECTION_UNDIRECTED, variant / 2 % 2);
        const RolesParams params[] = {{0},
                                      {.roles = 3},
                                      {.roles = ROLES_MAX},
                                      {.clustering = CLUSTERING_MODULARITY},
                                      {.roles = 50, .clustering = CLUSTERING_KMEANS}};
        for (size_t i = 0; i < COUNT_OF(params); i++) {
            Found found = case_solve(run, &c, params[i]);
            assert_int_equal(found.cut.count == 0, c.flow.out.rows == 0);
            require(params[i].roles == 0 || found.cut.count <= params[i].roles);
            found_free(&found);
        }
        case_free(&c);
    }
    test_run_free(run);
}

typedef struct {
    const RolesCase *c;
    RolesParams params;
} Job;

static bool solve_and_cut(Run *run, void *context) {
    const Job *job = context;
    Found found = {0};
    bool ok =
        roles_compute(run, &job->c->graph, &job->c->flow, job->c->similarity.factors, &job->params, &found.roles) &&
        role_graph_cut(run, &found.roles.tree, found.roles.tree.count, &found.cut);
    found_free(&found);
    return ok;
}

static void survives_failed_allocations(void **state) {
    (void)state;
    Run *run = test_run_new(1);
    for (int structured = 0; structured <= 1; structured++) {
        link_ranges(0, 12, 0, 12, structured ? 0.1 : 0.4);
        link_ranges(0, 6, 6, 12, structured ? 0.8 : 0);
        link_ranges(6, 12, 12, 15, structured ? 0.8 : 0);
        join(0, 1, 3);
        RolesCase c = finish_sketch(run, structured ? DIRECTION_DIRECTED : DIRECTION_UNDIRECTED, true);
        for (Clustering clustering = CLUSTERING_BLOCKMODEL; clustering <= CLUSTERING_KMEANS; clustering++) {
            uint32_t roles = structured || clustering == CLUSTERING_KMEANS ? 4 : 0;
            check_allocation_failures(solve_and_cut, &(Job){&c, {roles, clustering, .seed = 0}});
        }
        case_free(&c);
    }
    test_run_free(run);
}

static void refuses_kmeans_without_a_count(void **state) {
    (void)state;
    Run *run = test_run_new(1);
    join(0, 1, 1);
    RolesCase c = finish_sketch(run, DIRECTION_DIRECTED, true);
    assert_false(solve_and_cut(run, &(Job){&c, {.clustering = CLUSTERING_KMEANS}}));
    assert_int_equal(run->error.kind, ERROR_INVALID);
    case_free(&c);
    test_run_free(run);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_star_has_a_hub_and_leaves),
        cmocka_unit_test(a_core_and_its_periphery_are_two),
        cmocka_unit_test(sources_middle_and_sinks_are_three_whatever_the_weights),
        cmocka_unit_test(complete_graphs_have_their_parts),
        cmocka_unit_test(a_wheel_has_a_hub_and_a_rim),
        cmocka_unit_test(weights_alone_can_make_roles),
        cmocka_unit_test(a_food_web_with_three_roles_has_its_levels),
        cmocka_unit_test(a_pure_source_and_a_pure_sink_differ),
        cmocka_unit_test(more_roles_than_distinct_vertices_gives_fewer),
        cmocka_unit_test(many_separate_arcs_have_two_roles),
        cmocka_unit_test(degenerate_graphs_give_finite_results),
        cmocka_unit_test(survives_failed_allocations),
        cmocka_unit_test(refuses_kmeans_without_a_count),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
