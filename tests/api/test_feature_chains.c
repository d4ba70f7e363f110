// The features of gne jobs that are aligned one to the next.
#include "tests/support/daemon.h"

#include <stdio.h>

enum { VERTICES = 300, GROUP = 30, REACH = 4 };

// Rings of GROUP vertices, joined in a ring, and `extra` edges between far groups.
static void upload_rings(Daemon *daemon, const char *name, int extra) {
    static char file[VERTICES * (REACH + 2) * 12];
    char *end = file + sprintf(file, "source,target,weight\n");
    for (int v = 0; v < VERTICES; v++) {
        for (int step = 1; step <= REACH; step++) {
            end += sprintf(end, "%d,%d,%d\n", v, v - v % GROUP + (v + step) % GROUP, step);
        }
        end += v % GROUP ? 0 : sprintf(end, "%d,%d,1\n", v, (v + GROUP) % VERTICES);
        end += v >= extra ? 0 : sprintf(end, "%d,%d,3\n", v * 7, (v * 7 + VERTICES / 2) % VERTICES);
    }
    upload(daemon, name, file);
}

static long run_aligned(Daemon *daemon, const char *graph, long earlier, const char *more) {
    char params[200];
    snprintf(params, sizeof params, "{\"dimensions\": 16, \"align_to\": %ld%s}", earlier, more);
    return run_job(daemon, graph, "gne", params);
}

static double alignment(Daemon *daemon, long id, const char *member) {
    return json_get_number(json_object_get(json_object_get(await_job(daemon, id), "summary"), "alignment"), member);
}

static const char *features(Daemon *daemon, long id) {
    return expect(200, http_get(daemon, "/v1/jobs/%ld/features.csv", id))->body;
}

static int setup(void **state) {
    daemon_setup(state);
    upload_rings(*state, "first", 0);
    return run_job(*state, "first", "gne", "{\"dimensions\": 16}") != 1;
}

static void an_unchanged_graph_keeps_its_features(void **state) {
    Daemon *daemon = *state;
    long id = run_aligned(daemon, "first", 1, ", \"seed\": 9");
    assert_string_equal(features(daemon, id), features(daemon, 1));
    require(alignment(daemon, id, "renewal") == 0);
}

static void small_changes_add_up_to_a_renewal(void **state) {
    Daemon *daemon = *state;
    long id = 1;
    for (int day = 1; day <= 4; day++) {
        char name[16];
        snprintf(name, sizeof name, "day%d", day);
        upload_rings(daemon, name, 4 * day);
        id = run_aligned(daemon, name, id, "");
        double renewal = alignment(daemon, id, "renewal");
        require(day == 3 ? renewal > 0.2 && renewal < 0.3 : renewal == 0);
        require(alignment(daemon, id, "mean_cosine") > 0.98);
    }
    const json_t *placed = expect(200, http_post(daemon, "{\"neighbors\": [40]}", "/v1/jobs/%ld/infer", id))->json;
    const json_t *row = json_array_get(get_items(daemon, "/v1/jobs/%ld/features", id), 40);
    assert_near(json_number_value(json_array_get(json_object_get(placed, "features"), 0)),
                json_number_value(json_array_get(json_object_get(row, "vector"), 0)), 1e-6);
}

static void other_weights_keep_only_the_axes(void **state) {
    Daemon *daemon = *state;
    long id = run_aligned(daemon, "first", 1, ", \"weights\": false");
    require(alignment(daemon, id, "renewal") == 1 && alignment(daemon, id, "mean_cosine") > 0.8);
    assert_string_equal(features(daemon, run_aligned(daemon, "first", id, ", \"weights\": false")),
                        features(daemon, id));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_unchanged_graph_keeps_its_features),
        cmocka_unit_test(small_changes_add_up_to_a_renewal),
        cmocka_unit_test(other_weights_keep_only_the_axes),
    };
    return cmocka_run_group_tests(tests, setup, daemon_teardown);
}
