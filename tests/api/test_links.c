// The links job through the daemon: its tables, their queries, and the reasons.
#include "tests/support/daemon.h"

#include <string.h>

// ann and dan share bob and cy; eve hangs from dan.
#define FRIENDS "source,target\nann,bob\nann,cy\nbob,cy\nbob,dan\ncy,dan\ndan,eve\n"

static long job_on(Daemon *daemon, const char *name, const char *file, const char *params) {
    char graph[64] = {0};
    memcpy(graph, name, strcspn(name, "?"));
    upload(daemon, name, file);
    return run_job(daemon, graph, "links", params);
}

static void expect_csv(Daemon *daemon, long id, const char *path, const char *wanted) {
    assert_string_equal(expect(200, http_get(daemon, "/v1/jobs/%ld/%s", id, path))->body, wanted);
}

static void the_tables_take_their_queries(void **state) {
    Daemon *daemon = *state;
    long id = job_on(daemon, "friends", FRIENDS, "{\"k\": 2}");
    expect(200, http_put(daemon, "id,rank\nann,major\ndan,private\n", "/v1/graphs/friends/attributes"));
    expect_csv(daemon, id, "links.csv?id=ann&fields=id,rank,other,shared",
               "id,rank,other,shared\nann,1,dan,2\nann,2,eve,0\n");
    expect_csv(daemon, id, "links.csv?id=dan&fields=other&attributes=rank",
               "other,rank,other_attributes_rank\nann,private,major\n");
    expect_csv(daemon, id, "nearest.csv?id=ann&limit=1&fields=other", "other\ndan\n");
    expect_problem(404, "not_found", "zoe", http_get(daemon, "/v1/jobs/%ld/links?id=zoe", id));

    json_t *summary = json_object_get(get_json(daemon, "/v1/jobs/%ld", id), "summary");
    require(json_get_integer(summary, "links") == 7 && !json_has(summary, "predictable"));
    for (const char *const *table = LIST("links", "nearest"); *table; table++) {
        json_t *rows = get_items(daemon, "/v1/graphs/friends/links/%s?order=score&attributes=rank", *table);
        assert_int_equal(json_array_size(rows), json_array_size(get_items(daemon, "/v1/jobs/%ld/%s", id, *table)));
        for (size_t i = 1; i < json_array_size(rows); i++) {
            require(json_get_number(json_array_get(rows, i), "score") <=
                    json_get_number(json_array_get(rows, i - 1), "score"));
        }
    }
}

static void expect_reasons(Daemon *daemon, long id, const char *vertex, size_t rank, const char *wanted) {
    json_t *links = json_object_get(get_json(daemon, "/v1/jobs/%ld/vertex?id=%s", id, vertex), "links");
    json_auto_t *reasons = json_loads(wanted, 0, NULL);
    require(json_equal(json_object_get(json_array_get(links, rank - 1), "reasons"), reasons));
}

static void two_mode_suggestions_cross_and_have_paths_for_reasons(void **state) {
    Daemon *daemon = *state;
    long id = job_on(daemon, "films?two_mode=true", "user,film\nann,up\nbob,up\nbob,jaws\n", "{}");
    expect_csv(daemon, id, "links.csv?fields=id,other,shared", "id,other,shared\nann,jaws,1\njaws,ann,1\n");
    expect_csv(daemon, id, "nearest.csv?fields=id,other", "id,other\nann,bob\nbob,ann\njaws,up\nup,jaws\n");
    expect_reasons(daemon, id, "ann", 1, "[{\"via\": [\"up\", \"bob\"], \"weight\": 0.25}]");
}

static void a_directed_graph_gets_arcs_out(void **state) {
    Daemon *daemon = *state;
    long id = job_on(daemon, "chain?directed=true", "source,target\na,b\nb,c\n", "{}");
    expect_csv(daemon, id, "links.csv?id=b&fields=other", "other\na\n");
    expect_reasons(daemon, id, "a", 1, "[{\"via\": [\"b\"], \"weight\": 0.5}]");
    expect_csv(daemon, run_job(daemon, "chain", "links", "{\"directed\": false}"), "links.csv?id=b&fields=other",
               "other\n");

    upload(daemon, "path?directed=false", "source,target\na,b\nb,c\n");
    expect_problem(
        422, "invalid_parameter", "without directions",
        http_post(daemon, "{\"graph\": \"path\", \"type\": \"links\", \"params\": {\"directed\": true}}", "/v1/jobs"));
}

static void orrery_run_writes_the_same_tables(void **state) {
    Daemon *daemon = *state;
    long id = job_on(daemon, "again", FRIENDS, "{}");
    const Reply *files =
        shell(daemon, "printf '" FRIENDS "' | %s run - --type links --out %s/out && cat %s/out/links.csv",
              daemon_program(), daemon->folder, daemon->folder);
    expect_csv(daemon, id, "links.csv", files->body);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_tables_take_their_queries),
        cmocka_unit_test(two_mode_suggestions_cross_and_have_paths_for_reasons),
        cmocka_unit_test(a_directed_graph_gets_arcs_out),
        cmocka_unit_test(orrery_run_writes_the_same_tables),
    };
    return cmocka_run_group_tests(tests, daemon_setup, daemon_teardown);
}
