// The views on any number of threads, and when memory runs out.
#include "tests/support/daemon.h"

#include "core/community/ties.h"
#include "server/tables/search.h"
#include "server/types/gne/plot.h"
#include "server/types/roles/plot.h"

static void the_thread_count_leaves_no_trace(void **state) {
    (void)state;
    Daemon *daemons[] = {daemon_start(LIST("--threads", "1")), daemon_start(LIST("--threads", "4"))};
    for (size_t i = 0; i < COUNT_OF(daemons); i++) {
        generate(daemons[i], "g", "{\"model\":\"hierarchical\",\"vertices\":9000,\"branching\":[4,3]}");
        run_job(daemons[i], "g", "gne", "{\"outputs\":[\"map\"]}");
        run_job(daemons[i], "g", "roles", "{\"roles\":4,\"rank\":4}");
    }
    for (const char *const *path = LIST("search?q=77", "gne/ties", "gne/plot.svg", "roles/density", "roles/plot.svg");
         *path; path++) {
        const Reply *one = expect(200, http_get(daemons[0], "/v1/graphs/g/%s", *path));
        assert_string_equal(one->body, expect(200, http_get(daemons[1], "/v1/graphs/g/%s", *path))->body);
    }
    daemon_free(daemons[0]);
    daemon_free(daemons[1]);
}

// The path 0-1-2-3, whose halves are its communities and its roles.
static Community COMMUNITIES[] = {{NO_COMMUNITY, 0, 1, 2, 0, 4}, {0, 1, 0, 0, 0, 2}, {0, 1, 0, 0, 2, 2}};
static uint32_t ORDER[] = {0, 1, 2, 3}, LEAVES[] = {1, 1, 2, 2}, DEGREES[] = {1, 2, 2, 1};
static Disc DISCS[] = {{0, 0, 1}, {-0.5, 0, 0.45}, {0.5, 0, 0.45}};
static double POINTS[] = {-0.7, 0, -0.3, 0, 0.3, 0, 0.7, 0};
static uint16_t GROUPS[] = {0, 0, 1, 1}, ROLE_OF_GROUP[] = {0, 1};
static Role ROLES[] = {{2, .typical = {0, 1, NO_VERTEX}}, {2, .typical = {2, 3, NO_VERTEX}}};
static RoleLink LINKS[] = {{1, 1, 1, 2, .present = true},
                           {1, 1, 0.25, 0.5, .present = false},
                           {1, 1, 0.25, 0.5, .present = false},
                           {1, 1, 1, 2, .present = true}};
static uint64_t OFFSETS[] = {0, 1, 2, 3, 3};

static bool view_everything(Run *run, void *context) {
    const Graph *graph = context;
    Hierarchy tree = {4, 3, 1, COMMUNITIES, ORDER, .leaf = LEAVES};
    RoleLevel level = {{.tree = {2, 2, .symmetric = true}, .group = GROUPS}, .graph = {2, ROLE_OF_GROUP, ROLES, LINKS}};
    uint32_t codes[4];
    Categories kinds = {"kind", {4, OFFSETS, "aba"}, .codes = codes, .vertex_count = 4};
    Table table = table_new(run);
    table.total = 4;
    Buffer out = {.run = run};
    Plot plot = {&table.scratch, *graph, DEGREES, .out = &out};
    ChildTies ties;
    const Members *roles = role_members(&table.scratch, &level, DEGREES, 4);
    bool ok = roles && categories_encode(run, &kinds.values, codes, &kinds.distinct, &kinds.missing) &&
              ties_find(&table.scratch, &graph->edges, &tree, 0, &ties) &&
              table_keep_matches(&table, &graph->ids, &(Attributes){&(Attribute){"kind", kinds.values, NULL}, 1},
                                 text_of("A")) &&
              coloring_choose(&table.scratch, &kinds, (Members){ORDER, 4}, &plot.coloring) &&
              plot_galaxy(&plot, &tree, &(Map){DISCS, POINTS}, 0) && plot_roles(&plot, &level, roles);
    assert_true(!ok || (ties.count == 1 && table.total == 2 && plot.coloring));
    buffer_free(&out);
    table_free(&table);
    return ok;
}

static void any_allocation_may_fail(void **state) {
    (void)state;
    Run *run = test_run_new(1);
    Graph graph = test_graph(run, 4, (Arc[]){{0, 1}, {1, 2}, {2, 3}}, NULL, 3, DIRECTION_UNDIRECTED);
    check_allocation_failures(view_everything, &graph);
    graph_free(&graph);
    test_run_free(run);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_thread_count_leaves_no_trace),
        cmocka_unit_test(any_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
