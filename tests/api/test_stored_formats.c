// A database of each released format must still open, whole. bench/make_fixture.py writes them; never rewrite one.
#include "tests/support/samples.h"

#include <glob.h>
#include <math.h>

#define FORMAT_1 "tests/fixtures/format-1.json"
#define ALIGNED "{\"align_to\": \"latest\", \"dimensions\": 3}"

// Later releases may add members, and the last bit of a composed coordinate depends on the processor.
static bool still_says(const json_t *now, const json_t *then) {
    if (json_is_number(then)) {
        return json_is_number(now) && fabs(json_number_value(now) - json_number_value(then)) <= 1e-14;
    }
    bool same = json_is_array(then)    ? json_array_size(now) == json_array_size(then)
                : json_is_object(then) ? json_is_object(now)
                                       : json_equal(now, then);
    for (size_t i = 0; i < json_array_size(then); i++) {
        same &= still_says(json_array_get(now, i), json_array_get(then, i));
    }
    const char *name = NULL;
    json_t *member = NULL;
    json_object_foreach((json_t *)then, name, member) {
        same &= still_says(json_object_get(now, name), member);
    }
    return same;
}

static Daemon *unpack_fixture(const char *served_path) {
    Daemon *daemon = daemon_new();
    expect(0, shell(daemon, "mkdir %s && gzip -dc %.*s.db.gz >%s/orrery.db", daemon->data,
                    (int)(strlen(served_path) - strlen(".json")), served_path, daemon->data));
    return daemon;
}

// Frees the daemon.
static void check_fixture(Daemon *daemon, const char *served_path) {
    daemon_launch(daemon, NULL);
    json_t *served = json_load_file(served_path, 0, NULL);
    require(json_object_size(served) > 0);
    const char *path = NULL;
    json_t *then = NULL;
    json_object_foreach(served, path, then) {
        if (!still_says(get_json(daemon, "%s", path), then)) {
            test_fail(__FILE__, __LINE__, "%s: %s has changed", served_path, path);
        }
    }
    assert_string_equal(json_get_string(await_job(daemon, 4), "status"), "succeeded");
    long next = 1;
    while (http_get(daemon, "/v1/jobs/%ld", next)->status == 200) {
        next++;
    }
    assert_int_equal(run_job(daemon, "named", "gne", "{\"align_to\": 1, \"dimensions\": 3}"), next);
    expect(200, http_post(daemon, "y z,a,2\n", "/v1/graphs/named/edges"));
    require(json_get_integer(await_job(daemon, run_job(daemon, "named", "gne", ALIGNED)), "version") == 2);
    require(still_says(get_json(daemon, "/v1/graphs/named/vertices"),
                       json_object_get(served, "/v1/graphs/named/vertices")));
    require(still_says(get_json(daemon, "/v1/graphs/named/edges?version=1"),
                       json_object_get(served, "/v1/graphs/named/edges")));
    json_decref(served);
    daemon_free(daemon);
}

static void every_released_format_opens(void **state) {
    (void)state;
    glob_t fixtures;
    glob_t migrations;
    require(glob("tests/fixtures/format-*.json", 0, NULL, &fixtures) == 0);
    require(glob("migrations/*.sql", 0, NULL, &migrations) == 0);
    assert_int_equal(fixtures.gl_pathc, migrations.gl_pathc);
    for (size_t i = 0; i < fixtures.gl_pathc; i++) {
        check_fixture(unpack_fixture(fixtures.gl_pathv[i]), fixtures.gl_pathv[i]);
    }
    globfree(&fixtures);
    globfree(&migrations);
}

// Many more jobs make the migration outgrow SQLite's cache, so that it writes to the log long before it commits.
static void a_migration_that_is_killed_loses_nothing(void **state) {
    (void)state;
    Daemon *daemon = unpack_fixture(FORMAT_1);
    edit_database(daemon,
                  "PRAGMA journal_mode = WAL;"
                  "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 50000)"
                  " INSERT INTO jobs (id, graph, type, status, params) SELECT -i, 2, 'gne', 'succeeded', '{}' FROM n");
    shell(daemon,
          "%s serve --listen 127.0.0.1:0 --data %s >/dev/null 2>&1 &"
          " until [ -s %s/orrery.db-wal ] || ! kill -0 $!; do sleep 0.001; done; kill -9 $!; wait",
          daemon_program(), daemon->data, daemon->data);
    check_fixture(daemon, FORMAT_1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_released_format_opens),
        cmocka_unit_test(a_migration_that_is_killed_loses_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
