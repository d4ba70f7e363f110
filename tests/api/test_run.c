// orrery run, against the daemon's own tables.
#include "tests/support/daemon.h"

#include <stdio.h>

#define MODEL "{\"model\": \"hierarchical\", \"vertices\": 400, \"branching\": [3, 2], \"degree\": 8}"
#define KINDS "id,kind\n0,=a\n1,b\n2,b\nstranger,c\n"

static void save(const Daemon *daemon, const char *name, const char *text) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", daemon->folder, name);
    FILE *file = fopen(path, "we");
    require(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

static int setup(void **state) {
    daemon_setup(state);
    Daemon *daemon = *state;
    generate(daemon, "source", MODEL);
    const char *edges = expect(200, http_get(daemon, "/v1/graphs/source/edges.csv"))->body;
    save(daemon, "edges.csv", edges);
    save(daemon, "kinds.csv", KINDS);
    upload(daemon, "g?directed=true", edges);
    expect(200, http_put(daemon, KINDS, "/v1/graphs/g/attributes"));
    return 0;
}

static const Reply *run(Daemon *daemon, const char *arguments) {
    return shell(daemon, "cd %s && rm -rf out && cat edges.csv | %s run %s 2>&1", daemon->folder, daemon_program(),
                 arguments);
}

static void expect_tables(Daemon *daemon, long job, const char *const *tables, const char *query) {
    for (; *tables; tables++) {
        assert_string_equal(shell(daemon, "cat %s/out/%s.csv", daemon->folder, *tables)->body,
                            expect(200, http_get(daemon, "/v1/jobs/%ld/%s.csv%s", job, *tables, query))->body);
    }
    json_t *written = json_loads(shell(daemon, "cat %s/out/summary.json", daemon->folder)->body, 0, NULL);
    const json_t *served = get_json(daemon, "/v1/jobs/%ld", job);
    assert_true(json_equal(json_object_get(written, "summary"), json_object_get(served, "summary")));
    assert_true(json_equal(json_object_get(written, "params"), json_object_get(served, "params")));
    json_decref(written);
}

static void expect_files(Daemon *daemon, const Reply *ran, const char *files) {
    assert_string_equal(ran->body, "");
    assert_int_equal(ran->status, 0);
    assert_string_equal(shell(daemon, "LC_ALL=C ls -A %s/out | xargs", daemon->folder)->body, files);
}

static void gne_tables_equal_the_daemons(void **state) {
    Daemon *daemon = *state;
    expect_files(daemon, run(daemon, "edges.csv --type gne --out out --directed true --dimensions 8 --seed 3"),
                 "communities.csv embedding.csv features.csv map.csv membership.csv summary.json\n");
    expect_tables(daemon, run_job(daemon, "g", "gne", "{\"dimensions\": 8, \"seed\": 3}"),
                  LIST("embedding", "features", "map", "communities", "membership"), "");
}

static void roles_from_a_pipe_equal_the_daemons(void **state) {
    Daemon *daemon = *state;
    expect_files(daemon, run(daemon, "--type roles --out out --directed true --roles 3 --solver rsd --threads 1 -"),
                 "factors.csv role-counts.csv role-links.csv roles.csv summary.json\n");
    expect_tables(daemon, run_job(daemon, "g", "roles", "{\"roles\": 3, \"solver\": \"rsd\"}"),
                  LIST("roles", "factors", "role-links", "role-counts"), "");
}

static void attributes_give_a_hierarchy_and_columns(void **state) {
    Daemon *daemon = *state;
    expect_files(daemon,
                 run(daemon, "edges.csv --type gne --out out --directed true --attributes kinds.csv --hierarchy kind "
                             "--show kind --outputs map --leaf-size 16"),
                 "communities.csv map.csv membership.csv summary.json\n");
    long job = run_job(daemon, "g", "gne", "{\"hierarchy\": [\"kind\"], \"outputs\": [\"map\"], \"leaf_size\": 16}");
    expect_tables(daemon, job, LIST("map", "membership"), "?attributes=kind");
    expect_tables(daemon, job, LIST("communities"), "");
}

static void mistakes_name_their_cause_and_leave_no_table(void **state) {
    Daemon *daemon = *state;
    save(daemon, "bad.csv", "source,target,weight\na,b,1\nb,c,-2\n");
    static const struct {
        const char *arguments, *words;
        long status;
    } CASES[] = {
        {"edges.csv --out out", "usage: orrery run FILE", 2},
        {"edges.csv more.csv --type gne --out out", "\"more.csv\" is not a flag", 2},
        {"edges.csv --type gne --out out --directed perhaps", "true or false", 2},
        {"edges.csv --type tree --out out", "must be gne, roles", 1},
        {"edges.csv --type gne --out out --rank 3", "\"rank\" is not known here", 1},
        {"edges.csv --type gne --out out --dimensions many", "a whole number from 2", 1},
        {"edges.csv --type gne --out out --hierarchy kind", "no attribute \"kind\"; --attributes", 1},
        {"edges.csv --type gne --out out --attributes none.csv", "none.csv: cannot open it", 1},
        {"edges.csv --type gne --out out --memory 4M", "raise --memory", 1},
        {"edges.csv --type roles --out out", "--directed true", 1},
        {"bad.csv --type gne --out out", "bad.csv, line 3: ", 1},
        {". --type gne --out out", "Is a directory", 1},
    };
    for (size_t i = 0; i < sizeof CASES / sizeof *CASES; i++) {
        const Reply *ran = run(daemon, CASES[i].arguments);
        if (ran->status != CASES[i].status || !strstr(ran->body, CASES[i].words)) {
            test_fail(__FILE__, __LINE__, "%s gave %ld: %s", CASES[i].arguments, ran->status, ran->body);
        }
        assert_string_equal(shell(daemon, "ls -A %s/out 2>/dev/null", daemon->folder)->body, "");
    }
}

// What stands in the place of the last table's draft makes the run fail there, or wait there to be killed.
static void a_run_that_stops_midway_leaves_the_earlier_one_whole(void **state) {
    Daemon *daemon = *state;
    assert_int_equal(run(daemon, "edges.csv --type gne --out out")->status, 0);
#define SUMS "cd %s/out && cksum *.csv summary.json"
#define AGAIN "%s run edges.csv --type gne --out out --dimensions 4 --threads 1"
    const char *before = shell(daemon, SUMS, daemon->folder)->body;
    const Reply *failed =
        shell(daemon, "cd %s && mkdir out/membership.csv.partial && " AGAIN " 2>&1", daemon->folder, daemon_program());
    require(failed->status == 1 && strstr(failed->body, "membership.csv.partial"));
    assert_string_equal(shell(daemon, SUMS, daemon->folder)->body, before);
    assert_string_equal(
        shell(daemon, "cd %s/out && rmdir *.partial && mkfifo membership.csv.partial 2>&1", daemon->folder)->body, "");
    assert_int_equal(
        shell(daemon,
              "cd %s; " AGAIN
              " & while kill -0 $! && [ ! -s out/communities.csv.partial ]; do sleep 0.01; done; kill -9 $!",
              daemon->folder, daemon_program())
            ->status,
        0);
    assert_string_equal(shell(daemon, SUMS, daemon->folder)->body, before);
    expect_files(daemon,
                 shell(daemon, "cd %s && rm out/membership.csv.partial && " AGAIN, daemon->folder, daemon_program()),
                 "communities.csv embedding.csv features.csv map.csv membership.csv summary.json\n");
    assert_string_not_equal(shell(daemon, SUMS, daemon->folder)->body, before);
}

// The graph comes through a pipe that is filled only once the bar has been seen.
static void a_terminal_shows_a_bar(void **state) {
    Daemon *daemon = *state;
    const Reply *ran = shell(daemon,
                             "cd %s && mkfifo slow && { (until grep -qs reading screen; do sleep 0.01; done; cat "
                             "edges.csv >slow) & script -qefc '%s run slow --type gne --out out' screen </dev/null; }",
                             daemon->folder, daemon_program());
    assert_int_equal(ran->status, 0);
    assert_non_null(strstr(ran->body, "\rreading    [...."));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gne_tables_equal_the_daemons),
        cmocka_unit_test(roles_from_a_pipe_equal_the_daemons),
        cmocka_unit_test(attributes_give_a_hierarchy_and_columns),
        cmocka_unit_test(mistakes_name_their_cause_and_leave_no_table),
        cmocka_unit_test(a_run_that_stops_midway_leaves_the_earlier_one_whole),
        cmocka_unit_test(a_terminal_shows_a_bar),
    };
    return cmocka_run_group_tests(tests, setup, daemon_teardown);
}
