// The features of gne jobs that are aligned one to the next, with and without attributes.
#include "tests/support/daemon.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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

// A vertex's colour has nothing to do with its edges. Vertex 0 takes `first`, and every tenth from 9 has none.
static void upload_colours(Daemon *daemon, const char *graph, const char *first) {
    static const char *const COLOURS[] = {"red", "green", "blue"};
    static char file[VERTICES * 32];
    char *end = file + sprintf(file, "id,colour,name\n0,%s,n0\n", first);
    for (int v = 1; v < VERTICES; v++) {
        end += sprintf(end, "%d,%s,n%d\n", v, v % 10 == 9 ? "" : COLOURS[v % 3], v);
    }
    expect(200, http_put(daemon, file, "/v1/graphs/%s/attributes", graph));
}

// How many of a vertex's five most similar are in its ring and have this colour.
static int count_similar(Daemon *daemon, long id, int vertex, int colour) {
    const json_t *items = get_items(daemon, "/v1/jobs/%ld/similar?id=%d&k=5", id, vertex);
    int count = 0;
    for (size_t i = 0; i < json_array_size(items); i++) {
        long other = strtol(json_get_string(json_array_get(items, i), "id"), NULL, 10);
        count += other / GROUP == vertex / GROUP && other % 3 == colour;
    }
    return count;
}

#define COLOURED ", \"attributes\": [\"colour\", \"name\"]"

static void similar_uses_edges_and_attributes_along_a_chain(void **state) {
    Daemon *daemon = *state;
    upload_rings(daemon, "coloured", 0);
    upload_colours(daemon, "coloured", "red");
    long first = run_job(daemon, "coloured", "gne", "{\"dimensions\": 16" COLOURED "}");
    require(count_similar(daemon, 1, 0, 0) < 4 && count_similar(daemon, first, 0, 0) == 5);
    assert_string_equal(features(daemon, run_aligned(daemon, "coloured", first, COLOURED)), features(daemon, first));

    upload_rings(daemon, "recoloured", 2);
    upload_colours(daemon, "recoloured", "blue");
    long id = run_aligned(daemon, "recoloured", first, COLOURED);
    require(alignment(daemon, id, "renewal") == 0 && alignment(daemon, id, "mean_cosine") > 0.99);
    require(count_similar(daemon, id, 0, 2) == 5 && count_similar(daemon, id, 100, 1) == 5);

    id = run_aligned(daemon, "recoloured", id, "");
    require(alignment(daemon, id, "renewal") == 1 && count_similar(daemon, id, 100, 1) < 4);
    id = run_aligned(daemon, "recoloured", id, COLOURED);
    require(alignment(daemon, id, "renewal") == 1 && count_similar(daemon, id, 100, 1) == 5);
}

static void attributes_that_say_nothing_change_nothing(void **state) {
    Daemon *daemon = *state;
    upload_colours(daemon, "first", "red");
    long id = run_job(daemon, "first", "gne", "{\"dimensions\": 16, \"attributes\": [\"name\"]}");
    assert_string_equal(features(daemon, id), features(daemon, 1));
    const char *unused = "{\"graph\": \"first\", \"type\": \"gne\", \"params\": {\"outputs\": []" COLOURED "}}";
    expect_problem(422, "invalid_parameter", "outputs", http_post(daemon, unused, "/v1/jobs"));
}

static void the_command_line_takes_attributes(void **state) {
    Daemon *daemon = *state;
    const Reply *reply = shell(
        daemon,
        "cd %s && printf '1 2\\n2 3\\n3 4\\n' >edges.txt && printf 'id,kind\\n1,a\\n2,b\\n3,a\\n4,b\\n' >kinds.csv && "
        "%s run edges.txt --type gne --attributes kinds.csv --use kind --dimensions 3 --out out >/dev/null 2>&1 && cat "
        "out/summary.json",
        daemon->folder, daemon_program());
    require(reply->status == 0 && strstr(reply->body, "\"kind\""));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_unchanged_graph_keeps_its_features),
        cmocka_unit_test(small_changes_add_up_to_a_renewal),
        cmocka_unit_test(other_weights_keep_only_the_axes),
        cmocka_unit_test(similar_uses_edges_and_attributes_along_a_chain),
        cmocka_unit_test(attributes_that_say_nothing_change_nothing),
        cmocka_unit_test(the_command_line_takes_attributes),
    };
    return cmocka_run_group_tests(tests, setup, daemon_teardown);
}
