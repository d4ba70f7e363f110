// A gne job with "align_to", as the API shows it. tests/core/test_follow.c has the hard cases.
#include "tests/support/samples.h"

#include <stdio.h>

#define THREE_TRIANGLES TWO_TRIANGLES "p q\nq r\nr p\n"

static long follow(Daemon *daemon, const char *graph, long earlier, const char *more_params) {
    char params[200];
    snprintf(params, sizeof params, "{\"align_to\": %ld%s}", earlier, more_params);
    return run_job(daemon, graph, "gne", params);
}

static const json_t *changes_of(Daemon *daemon, long job) {
    return json_object_get(json_object_get(await_job(daemon, job), "summary"), "changes");
}

static json_int_t top_lineage(Daemon *daemon, long job, const char *vertex) {
    const json_t *path = json_object_get(get_json(daemon, "/v1/jobs/%ld/vertex?id=%s", job, vertex), "path");
    size_t top = (size_t)json_integer_value(json_array_get(path, 0));
    return json_get_integer(json_array_get(get_items(daemon, "/v1/jobs/%ld/communities", job), top), "lineage");
}

static void an_unchanged_graph_gives_the_same_tables_whatever_the_seed(void **state) {
    Daemon *daemon = *state;
    generate(daemon, "tree", "{\"model\": \"hierarchical\", \"vertices\": 400, \"branching\": [5, 3], \"degree\": 16}");
    long first = run_job(daemon, "tree", "gne", "{\"dimensions\": 8}");
    long second = follow(daemon, "tree", first, ", \"dimensions\": 8, \"seed\": 3");
    for (const char *const *table = LIST("communities", "membership", "embedding", "map"); *table; table++) {
        assert_string_equal(expect(200, http_get(daemon, "/v1/jobs/%ld/%s.csv", first, *table))->body,
                            expect(200, http_get(daemon, "/v1/jobs/%ld/%s.csv", second, *table))->body);
    }
    assert_int_equal(json_array_size(get_items(daemon, "/v1/jobs/%ld/changes?level=2", second)), 0);

    long coarser = follow(daemon, "tree", second, ", \"leaf_size\": 200, \"outputs\": [\"embedding\"]");
    assert_int_equal(json_get_integer(json_object_get(await_job(daemon, coarser), "summary"), "depth"), 1);
    assert_int_equal(json_array_size(get_items(daemon, "/v1/jobs/%ld/changes", coarser)), 0);
    long finer = follow(daemon, "tree", coarser, "");
    assert_int_equal(json_get_integer(json_object_get(await_job(daemon, finer), "summary"), "depth"), 2);
}

static void a_community_keeps_its_lineage_when_its_number_changes(void **state) {
    Daemon *daemon = *state;
    upload(daemon, "monday", THREE_TRIANGLES "m a\nm b\nm c\nold a\n");
    upload(daemon, "tuesday", THREE_TRIANGLES "m x\nm y\nm z\nnew x\n");
    long monday = run_job(daemon, "monday", "gne", "{}"), tuesday = follow(daemon, "tuesday", monday, "");
    for (const char *const *vertex = LIST("a", "x", "p"); *vertex; vertex++) {
        assert_int_equal(top_lineage(daemon, monday, *vertex), top_lineage(daemon, tuesday, *vertex));
    }
    const json_t *rows = get_items(daemon, "/v1/jobs/%ld/changes", tuesday), *moved = item_with_id(rows, "m");
    require(json_array_size(rows) == 3 && json_get_number(moved, "clarity") == 1);
    assert_int_equal(json_get_integer(moved, "from"), top_lineage(daemon, monday, "a"));
    assert_int_equal(json_get_integer(moved, "to"), top_lineage(daemon, monday, "x"));
    const json_t *counts = changes_of(daemon, tuesday);
    require(json_get_integer(counts, "moved") == 1 && json_get_integer(counts, "new") == 1 &&
            json_get_integer(counts, "gone") == 1);
}

static void with_no_id_in_common_everything_is_new(void **state) {
    Daemon *daemon = *state;
    upload(daemon, "letters", TWO_TRIANGLES);
    upload(daemon, "numbers", "1 2\n2 3\n3 1\n4 5\n");
    long job = follow(daemon, "numbers", run_job(daemon, "letters", "gne", "{}"), "");
    const json_t *counts = changes_of(daemon, job);
    require(json_get_integer(counts, "new") == 5 && json_get_integer(counts, "gone") == 6);
    require(json_array_size(json_object_get(counts, "born")) == 2 && top_lineage(daemon, job, "1") > 2);
}

static void a_given_hierarchy_follows_its_attribute(void **state) {
    Daemon *daemon = *state;
    upload(daemon, "teams", TWO_TRIANGLES);
    expect(200, http_put(daemon, "id,team\na,1\nb,1\nc,1\nx,2\ny,2\nz,2\n", "/v1/graphs/teams/attributes"));
    long before = run_job(daemon, "teams", "gne", "{\"hierarchy\": [\"team\"]}");
    expect(200, http_put(daemon, "id,team\na,2\nb,1\nc,1\nx,2\ny,2\nz,2\n", "/v1/graphs/teams/attributes"));
    // With attributes too, the result has every array that one can have.
    long after = follow(daemon, "teams", before, ", \"hierarchy\": [\"team\"], \"attributes\": [\"team\"]");
    const json_t *rows = get_items(daemon, "/v1/jobs/%ld/changes", after);
    require(json_array_size(rows) == 1 && item_with_id(rows, "a"));
}

static json_int_t top_count(Daemon *daemon, long job) {
    return (json_int_t)json_array_size(get_items(daemon, "/v1/jobs/%ld/communities?level=1", job));
}

static void other_rules_bring_a_search_though_no_edge_changed(void **state) {
    Daemon *daemon = *state;
    upload(daemon, "triangles", THREE_TRIANGLES "a x\nx p\n");
    expect(200, http_put(daemon, "id,all\na,1\nb,1\nc,1\nx,1\ny,1\nz,1\np,1\nq,1\nr,1\n",
                         "/v1/graphs/triangles/attributes"));
    long given = run_job(daemon, "triangles", "gne", "{\"hierarchy\": [\"all\"]}");
    assert_int_equal(top_count(daemon, follow(daemon, "triangles", given, "")), 3);

    generate(daemon, "noise", "{\"model\": \"roles\", \"vertices\": 200, \"degree\": 8, \"noise\": 1}");
    long whole = run_job(daemon, "noise", "gne", "{\"outputs\": []}");
    long cut = follow(daemon, "noise", whole, ", \"splits\": \"all\", \"outputs\": []");
    require(top_count(daemon, whole) == 1 && top_count(daemon, cut) > 3);
    assert_int_equal(top_count(daemon, follow(daemon, "noise", cut, ", \"outputs\": []")), 1);
}

static void a_two_mode_graph_is_followed_by_id(void **state) {
    Daemon *daemon = *state;
    upload(daemon, "shop?two_mode=true", "1 1\n1 2\n2 1\n2 2\n3 3\n3 4\n4 3\n4 4\n");
    run_job(daemon, "shop", "gne", "{}");
    expect(200, http_post(daemon, "0 3\n", "/v1/graphs/shop/edges"));
    long job = run_job(daemon, "shop", "gne", "{\"align_to\": \"latest\"}");
    const json_t *rows = get_items(daemon, "/v1/jobs/%ld/changes", job);
    require(json_array_size(rows) == 1);
    assert_int_equal(json_get_integer(item_with_id(rows, "a:0"), "to"), top_lineage(daemon, job, "b:3"));
}

static void a_format_1_job_lends_its_map(void **state) {
    (void)state;
    Daemon *daemon = start_on_format_1();
    long job = follow(daemon, "named", 1, ", \"dimensions\": 3, \"hierarchy\": [\"side\"]");
    assert_true(json_equal(get_items(daemon, "/v1/jobs/1/map"), get_items(daemon, "/v1/jobs/%ld/map", job)));
    assert_int_equal(json_array_size(get_items(daemon, "/v1/jobs/%ld/changes", job)), 0);
    require(changes_of(daemon, follow(daemon, "numbered", 3, "")));
    daemon_free(daemon);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_unchanged_graph_gives_the_same_tables_whatever_the_seed),
        cmocka_unit_test(a_community_keeps_its_lineage_when_its_number_changes),
        cmocka_unit_test(with_no_id_in_common_everything_is_new),
        cmocka_unit_test(a_given_hierarchy_follows_its_attribute),
        cmocka_unit_test(other_rules_bring_a_search_though_no_edge_changed),
        cmocka_unit_test(a_two_mode_graph_is_followed_by_id),
        cmocka_unit_test(a_format_1_job_lends_its_map),
    };
    return cmocka_run_group_tests(tests, daemon_setup, daemon_teardown);
}
