// A database of each released format must still open, whole. bench/make_fixture.py writes them; never rewrite one.
#include "tests/support/daemon.h"

#include <glob.h>
#include <math.h>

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

static void check_fixture(const char *served_path) {
    Daemon *daemon = daemon_new();
    expect(0, shell(daemon, "mkdir %s && gzip -dc %.*s.db.gz >%s/orrery.db", daemon->data,
                    (int)(strlen(served_path) - strlen(".json")), served_path, daemon->data));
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
    assert_int_equal(run_job(daemon, "named", "gne", "{\"align_to\": 1, \"dimensions\": 3}"), 5);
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
        check_fixture(fixtures.gl_pathv[i]);
    }
    globfree(&fixtures);
    globfree(&migrations);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_released_format_opens)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
