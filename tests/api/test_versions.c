// Graphs that change, and the jobs on them. tests/core/test_amend.c has how rows are read and added.
#include "tests/support/cluster.h"
#include "tests/support/samples.h"

#include <unistd.h>

#define BRIDGED TWO_TRIANGLES "c x\n"
#define SMALL_GNE "{\"dimensions\": 4}"
#define ALIGNED "{\"dimensions\": 4, \"align_to\": \"latest\"}"

static json_t *add(Daemon *daemon, const char *graph_and_query, const char *rows) {
    return expect(200, http_post(daemon, rows, "/v1/graphs/%s", graph_and_query))->json;
}

static json_t *replace(Daemon *daemon, const char *graph, const char *rows) {
    return expect(200, http_put(daemon, rows, "/v1/graphs/%s?replace=true&directed=false", graph))->json;
}

#define text_at(daemon, ...) (expect(200, http_get(daemon, __VA_ARGS__))->body)
#define version_of(described) json_get_integer(described, "version")

static const Reply *post_with_key(Daemon *daemon, const char *key, const char *body, const char *path) {
    char header[64];
    snprintf(header, sizeof header, "Idempotency-Key: %s", key);
    return http(daemon, (Call){.method = "POST", .body = body, .headers = LIST(header)}, "%s", path);
}

static void a_graph_is_replaced_only_on_request(void **state) {
    Daemon *daemon = *state;
    assert_int_equal(version_of(expect(201, http_put(daemon, TWO_TRIANGLES, "/v1/graphs/r?replace=true"))->json), 1);
    expect_problem(409, "conflict", "replace=true", http_put(daemon, BRIDGED, "/v1/graphs/r"));
    char etag[128];
    snprintf(etag, sizeof etag, "If-None-Match: %s", reply_header(http_get(daemon, "/v1/graphs/r/edges"), "ETag"));
    Call if_changed = {.method = "GET", .headers = LIST(etag)};

    const json_t *tried = expect(200, http_put(daemon, BRIDGED, "/v1/graphs/r?replace=true&dry_run=true"))->json;
    require(version_of(tried) == 2 && json_get_integer(tried, "edges") == 7);
    tried = add(daemon, "r/edges?dry_run=true", "c x\nx new\n");
    require(version_of(tried) == 2 && json_get_integer(json_object_get(tried, "change"), "vertices") == 1);
    expect(422, http_put(daemon, "a b -1\n", "/v1/graphs/r?replace=true"));
    expect(422, http_post(daemon, "a b 1\nb c -1\n", "/v1/graphs/r/edges"));
    assert_int_equal(version_of(add(daemon, "r/edges", "")), 1);
    assert_int_equal(version_of(add(daemon, "r/edges?remove=true", "a nobody\nb a\n")), 1);
    expect(304, http(daemon, if_changed, "/v1/graphs/r/edges"));

    assert_int_equal(version_of(replace(daemon, "r", BRIDGED)), 2);
    assert_int_equal(version_of(replace(daemon, "r", BRIDGED)), 2);
    assert_int_equal(json_get_integer(expect(200, http(daemon, if_changed, "/v1/graphs/r/edges"))->json, "total"), 7);
    expect_problem(404, "not_found", "newest is 2", http_get(daemon, "/v1/graphs/r/edges?version=1"));
    assert_int_equal(version_of(replace(daemon, "r", "a b 0.1\nb a 0.2\nc b 0.3\nc b 0.4\n")), 3);
    assert_int_equal(version_of(replace(daemon, "r", "c b 0.4\nb a 0.2\nc b 0.3\na b 0.1\n")), 3);
    expect(404, http_post(daemon, "a b\n", "/v1/graphs/absent/edges"));
}

static void attributes_follow_their_ids(void **state) {
    Daemon *daemon = *state;
    upload(daemon, "a", "source,target\n9,10\n10,11\n");
    expect(200, http_put(daemon, "id,name,side\n9,nine,left\n11,eleven,\n", "/v1/graphs/a/attributes"));
    add(daemon, "a/edges", "source,target\n11,x\n");
    assert_string_equal(text_at(daemon, "/v1/graphs/a/vertices.csv"),
                        "id,name,side\n10,,\n11,eleven,\n9,nine,left\nx,,\n");
    add(daemon, "a/edges",
        "{\"nodes\": [{\"id\": \"x\", \"name\": \"ex\", \"age\": 3}, {\"id\": \"9\"}], \"links\": []}");
    assert_string_equal(text_at(daemon, "/v1/graphs/a/vertices.csv?fields=id,attributes&attributes=name,age"),
                        "id,name,age\n10,,\n11,eleven,\n9,nine,\nx,ex,3\n");
    replace(daemon, "a", "user,film\n9,x\n");
    add(daemon, "a/edges", "user,film\nann,x\n");
    assert_string_equal(text_at(daemon, "/v1/graphs/a/vertices.csv"),
                        "id,name,side_2,age,side\n9,nine,left,,a\nann,,,,a\nx,ex,,3,b\n");
    replace(daemon, "a", "9 8\n");
    assert_string_equal(text_at(daemon, "/v1/graphs/a/vertices.csv"), "id,name,side_2,age\n8,,,\n9,nine,left,\n");
}

static void an_old_job_serves_the_same_bytes(void **state) {
    Daemon *daemon = *state;
    upload(daemon, "old?directed=false", BRIDGED);
    expect(200, http_put(daemon, "id,kind\na,p\nb,p\nz,q\n", "/v1/graphs/old/attributes"));
    long gne = run_job(daemon, "old", "gne", SMALL_GNE), roles = run_job(daemon, "old", "roles", "{\"roles\": 2}");
    static const char *const PATHS[] = {
        "map?by=latest",          "features.csv?attributes=kind",   "vertex?id=z", "graph.gexf",
        "makeup?attributes=kind", "similar?id=a&exclude=neighbors", "plot.svg"};
    const char *before[COUNT_OF(PATHS)];
    for (size_t i = 0; i < COUNT_OF(PATHS); i++) {
        before[i] = text_at(daemon, "/v1/jobs/%ld/%s", gne, PATHS[i]);
    }
    replace(daemon, "old", "0 a\na b\nb c\nc 0\n");
    expect(200, http_put(daemon, "id,kind,more\na,r,1\n", "/v1/graphs/old/attributes"));
    long later = run_job(daemon, "old", "roles", "{\"roles\": 2}");
    for (size_t i = 0; i < COUNT_OF(PATHS); i++) {
        assert_string_equal(text_at(daemon, "/v1/jobs/%ld/%s", gne, PATHS[i]), before[i]);
        assert_string_equal(text_at(daemon, "/v1/graphs/old/gne/%s", PATHS[i]), before[i]);
    }
    require(version_of(await_job(daemon, gne)) == 1 && version_of(await_job(daemon, later)) == 2);
    expect_problem(422, "invalid_parameter", "same version", http_get(daemon, "/v1/jobs/%ld/map?by=%ld", gne, later));
    expect_problem(422, "invalid_parameter", "of version 1",
                   http_get(daemon, "/v1/graphs/old/gne/map?attributes=more"));
    assert_int_equal(json_get_integer(get_json(daemon, "/v1/graphs/old/neighbors?id=x&version=1"), "total"), 3);

    expect(204, http_delete(daemon, "/v1/graphs/old/attributes/kind"));
    expect(422, http_get(daemon, "/v1/jobs/%ld/features?attributes=kind", gne));
    expect(204, http_delete(daemon, "/v1/jobs/%ld", gne));
    assert_int_equal(json_get_integer(get_json(daemon, "/v1/graphs/old?version=1"), "edges"), 7);
    expect(204, http_delete(daemon, "/v1/jobs/%ld", roles));
    expect(404, http_get(daemon, "/v1/graphs/old?version=1"));
}

static void a_repeated_key_adds_nothing(void **state) {
    (void)state;
    Daemon *daemon = daemon_start(NULL);
    upload(daemon, "g", "a b\n");
    const char *first = expect(200, post_with_key(daemon, "day-1", "a b\n", "/v1/graphs/g/edges"))->body;
    add(daemon, "g/edges", "b c\n");
    daemon_kill(daemon);
    daemon_launch(daemon, NULL);
    assert_string_equal(expect(200, post_with_key(daemon, "day-1", "a b\n", "/v1/graphs/g/edges"))->body, first);
    expect_problem(422, "invalid_parameter", "new key", post_with_key(daemon, "day-1", "a c\n", "/v1/graphs/g/edges"));
    expect(422, post_with_key(daemon, "day-1", "a b\n", "/v1/graphs/g/edges?remove=true"));
    expect(422, post_with_key(daemon, "day-2", "c d -1\n", "/v1/graphs/g/edges"));
    expect(200, post_with_key(daemon, "day-2", "c d\n", "/v1/graphs/g/edges?dry_run=true"));
    expect(200, post_with_key(daemon, "day-2", "c d\n", "/v1/graphs/g/edges"));
    int cut_off = raw_connect(daemon);
    raw_send(cut_off, "POST /v1/graphs/g/edges HTTP/1.1\r\nHost: localhost\r\nContent-Length: 100\r\n\r\nd e\n");
    close(cut_off);
    daemon_stop(daemon);
    daemon_launch(daemon, NULL);
    assert_string_equal(text_at(daemon, "/v1/graphs/g/edges.csv"), "source,target,weight\na,b,2\nb,c,1\nc,d,1\n");
    daemon_free(daemon);
}

static long aligned_to(Daemon *daemon, long id) {
    return json_get_integer(json_object_get(get_json(daemon, "/v1/jobs/%ld", id), "params"), "align_to");
}

static long submit_keeping(Daemon *daemon, const char *key, int keep) {
    char path[64];
    snprintf(path, sizeof path, "/v1/jobs?keep=%d", keep);
    const char *body = "{\"graph\": \"g\", \"type\": \"gne\", \"params\": " ALIGNED "}";
    return json_get_integer(expect(202, post_with_key(daemon, key, body, path))->json, "id");
}

static const char *gne_jobs(Daemon *daemon) {
    return text_at(daemon, "/v1/jobs.csv?graph=g&type=gne&fields=id,version");
}

static void latest_and_keep_make_a_chain(void **state) {
    (void)state;
    Daemon *daemon = daemon_start(NULL);
    upload(daemon, "g?directed=false", BRIDGED);
    assert_int_equal(aligned_to(daemon, run_job(daemon, "g", "gne", ALIGNED)), 0);
    long roles = run_job(daemon, "g", "roles", "{\"roles\": 2}");
    add(daemon, "g/edges", "a y\n");
    assert_int_equal(aligned_to(daemon, run_job(daemon, "g", "gne", ALIGNED)), 1);
    await_job(daemon, submit_keeping(daemon, "night-1", 2));
    assert_string_equal(gne_jobs(daemon), "id,version\n3,2\n4,2\n");
    await_job(daemon, submit_keeping(daemon, "night-2", 1));
    assert_int_equal(submit_keeping(daemon, "night-2", 1), 5);
    assert_int_equal(aligned_to(daemon, 5), 4);
    assert_string_equal(gne_jobs(daemon), "id,version\n5,2\n");
    assert_string_equal(job_status(daemon, roles), "succeeded");
    expect(422, http_post(daemon, "{\"graph\": \"g\", \"type\": \"gne\"}", "/v1/jobs?keep=0"));
    daemon_free(daemon);
}

static void a_queued_job_outlives_its_version_and_its_predecessor(void **state) {
    (void)state;
    Cluster *cluster = cluster_start(NULL);
    Daemon *daemon = cluster->daemon;
    upload(daemon, "g?directed=false", BRIDGED);
    cluster_launch_worker(cluster, 0, NULL);
    run_job(daemon, "g", "gne", SMALL_GNE);
    cluster_stop_worker(cluster, 0);
    add(daemon, "g/edges", "z new\n");
    long early = submit_keeping(daemon, "night-1", 1);
    add(daemon, "g/edges", "z newer\n");
    long cancelled = submit_keeping(daemon, "night-2", 1);
    assert_int_equal(aligned_to(daemon, cancelled), 1);
    expect(200, http_post(daemon, NULL, "/v1/jobs/%ld/cancel", cancelled));
    replace(daemon, "g", TWO_TRIANGLES);
    assert_int_equal(json_get_integer(get_json(daemon, "/v1/graphs/g/gne/map"), "total"), 6);
    expect(204, http_delete(daemon, "/v1/jobs/1"));
    daemon_kill(daemon);
    cluster_launch_daemon(cluster, NULL);
    cluster_launch_worker(cluster, 0, NULL);
    assert_string_equal(json_get_string(await_job(daemon, early), "status"), "succeeded");
    assert_int_equal(json_get_integer(get_json(daemon, "/v1/graphs/g/gne/map"), "total"), 7);
    assert_string_equal(gne_jobs(daemon), "id,version\n2,2\n3,3\n");
    expect(404, http_get(daemon, "/v1/graphs/g?version=3"));
    cluster_free(cluster);
}

// Three writers each add eight files of their own, and eight that they share with one key, and submit jobs.
static const char WRITERS[] =
    "post() { curl -sf --noproxy '*' -o /dev/null \"$@\" || echo failed; };"
    " for w in 1 2 3; do for i in 1 2 3 4 5 6 7 8; do"
    "  printf 'a b\\nc new%s%s\\n' $w $i | post --data-binary @- $url/v1/graphs/g/edges;"
    "  post -H \"Idempotency-Key: $i\" -d 'x y' $url/v1/graphs/g/edges;"
    "  post -d '{\"graph\": \"g\", \"type\": \"gne\", \"params\": " ALIGNED "}' \"$url/v1/jobs?keep=1\";"
    " done & done; wait";

static void changes_at_once_all_count_and_readers_see_no_gap(void **state) {
    (void)state;
    Daemon *daemon = daemon_start(NULL);
    upload(daemon, "g", BRIDGED);
    expect(200, http_put(daemon, "id,kind\nz,q\n", "/v1/graphs/g/attributes"));
    run_job(daemon, "g", "gne", SMALL_GNE);
    shell(daemon, "cd %s; url=%s; (%s; touch over) >failures 2>&1 &", daemon->folder, daemon->url, WRITERS);
    char over[PATH_MAX];
    snprintf(over, sizeof over, "%s/over", daemon->folder);
    for (; access(over, F_OK) != 0; sleep_milliseconds(1)) {
        require(strstr(text_at(daemon, "/v1/graphs/g/vertices.csv"), "\nz,q\n"));
        require(strstr(text_at(daemon, "/v1/graphs/g/gne/vertex?id=z"), "\"kind\":\"q\""));
    }
    assert_string_equal(shell(daemon, "cat %s/failures", daemon->folder)->body, "");
    assert_int_equal(version_of(get_json(daemon, "/v1/graphs/g")), 1 + 3 * 8 + 8);
    const char *edges = text_at(daemon, "/v1/graphs/g/edges.csv");
    require(strstr(edges, "\na,b,25\n") && strstr(edges, "\nx,y,9\n"));
    daemon_free(daemon);
}

static void versions_that_no_job_needs_are_freed(void **state) {
    (void)state;
    Daemon *daemon = daemon_start(NULL);
    generate(daemon, "g", "{\"model\": \"roles\", \"vertices\": 5000, \"degree\": 20}");
    for (int i = 0; i < 20; i++) {
        char row[32];
        snprintf(row, sizeof row, "1 %d\n", 5000 + i);
        add(daemon, "g/edges", row);
    }
    for (int tries = 0; expect(200, http_get(daemon, "/v1/backup"))->size > 4e6; tries++) { // of 11 MB in all
        require(tries < 100);
        sleep_milliseconds(10L * tries);
    }
    daemon_free(daemon);
}

static int count_bundles(const Daemon *daemon) {
    sqlite3 *database = connect_database(daemon);
    sqlite3_stmt *query = NULL;
    require(sqlite3_prepare_v2(database, "SELECT count(*) FROM bundles", -1, &query, NULL) == SQLITE_OK);
    require(sqlite3_step(query) == SQLITE_ROW);
    int count = sqlite3_column_int(query, 0);
    sqlite3_finalize(query);
    sqlite3_close(database);
    return count;
}

// The janitor queues for the database like any client, and must still free as much as all of them write.
static void versions_are_freed_as_fast_as_a_crowd_adds_them(void **state) {
    (void)state;
    enum { CLIENTS = 24, ROUNDS = 20 };
    Daemon *daemon = daemon_start(NULL);
    for (int client = 1; client <= CLIENTS; client++) {
        char name[16];
        snprintf(name, sizeof name, "g%d", client);
        upload(daemon, name, BRIDGED);
    }
    shell(daemon,
          "cd %s; (yes 'url = %s/v1/graphs/g[1-%d]/edges' | head -n %d | curl -sZ --parallel-immediate"
          " --parallel-max %d --noproxy '*' -d 'a b' -K -; touch over) >/dev/null 2>&1 &",
          daemon->folder, daemon->url, CLIENTS, ROUNDS, CLIENTS);
    char over[PATH_MAX];
    snprintf(over, sizeof over, "%s/over", daemon->folder);
    for (; access(over, F_OK) != 0; sleep_milliseconds(10)) {
        assert_in_range(count_bundles(daemon), 0, CLIENTS * ROUNDS / 2);
    }
    assert_int_equal(version_of(get_json(daemon, "/v1/graphs/g1")), 1 + ROUNDS);
    daemon_free(daemon);
}

static void a_change_beyond_the_memory_is_refused(void **state) {
    (void)state;
    Daemon *daemon = daemon_start(NULL);
    generate(daemon, "g", "{\"model\": \"roles\", \"vertices\": 20000, \"degree\": 50}");
    daemon_stop(daemon);
    daemon_launch(daemon, LIST("--memory", "8M"));
    expect_problem(413, "out_of_memory", "--memory", http_post(daemon, "1 2\n", "/v1/graphs/g/edges"));
    assert_int_equal(version_of(get_json(daemon, "/v1/graphs/g")), 1);
    daemon_free(daemon);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_graph_is_replaced_only_on_request),
        cmocka_unit_test(attributes_follow_their_ids),
        cmocka_unit_test(an_old_job_serves_the_same_bytes),
        cmocka_unit_test(a_repeated_key_adds_nothing),
        cmocka_unit_test(latest_and_keep_make_a_chain),
        cmocka_unit_test(a_queued_job_outlives_its_version_and_its_predecessor),
        cmocka_unit_test(changes_at_once_all_count_and_readers_see_no_gap),
        cmocka_unit_test(versions_that_no_job_needs_are_freed),
        cmocka_unit_test(versions_are_freed_as_fast_as_a_crowd_adds_them),
        cmocka_unit_test(a_change_beyond_the_memory_is_refused),
    };
    return cmocka_run_group_tests(tests, daemon_setup, daemon_teardown);
}
