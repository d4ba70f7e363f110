// The labels job through HTTP, on a remote worker and from the command line.
#include "tests/support/cluster.h"

#include <stdio.h>

enum { VERTICES = 90, KNOWN = 60, MISLABELLED = 3, CLASSES = 3 };

// One clashes with a column's name, and a spreadsheet would evaluate another.
static const char *const NAMES[CLASSES] = {"id", "=1+1", "网络"};

// Three rings, one to a class, in which each vertex is tied to the next three.
static const char *edges(void) {
    static char text[VERTICES * 32];
    char *end = stpcpy(text, "source,target\n");
    for (int i = 0; i < VERTICES * 3; i++) {
        end += sprintf(end, "%d,%d\n", i / 3, (i / 3 + CLASSES * (1 + i % 3 * 4)) % VERTICES);
    }
    return text;
}

static const char *table(void) {
    static char text[VERTICES * 64];
    char *end = stpcpy(text, "id,topic,size,same,none,hint\n");
    for (int v = 0; v < VERTICES; v++) {
        const char *topic = v >= KNOWN ? (v % 2 ? "NA" : "") : NAMES[(v + (v == MISLABELLED)) % CLASSES];
        end += sprintf(end, "%d,%s,%d.5,x,NA,h%d\n", v, topic, v * 37 % VERTICES, v % CLASSES);
    }
    return text;
}

static void add_graph(Daemon *daemon) {
    upload(daemon, "g", edges());
    expect(200, http_put(daemon, table(), "/v1/graphs/g/attributes"));
}

static int setup(void **state) {
    daemon_setup(state);
    add_graph(*state);
    run_job(*state, "g", "labels", "{\"target\": \"topic\"}");
    return 0;
}

static const json_t *find(const json_t *list, const char *key, const char *value) {
    for (size_t i = 0; i < json_array_size(list); i++) {
        const char *text = json_get_string(json_array_get(list, i), key);
        if (text && strcmp(text, value) == 0) {
            return json_array_get(list, i);
        }
    }
    return NULL;
}

static void fills_in_the_rest_and_finds_the_mistake(void **state) {
    Daemon *daemon = *state;
    const json_t *rows = get_items(daemon, "/v1/graphs/g/labels/labels");
    assert_int_equal(json_array_size(rows), VERTICES);
    for (size_t v = 0; v < VERTICES; v++) {
        assert_string_equal(json_get_string(json_array_get(rows, v), "label"),
                            NAMES[(v + (v == MISLABELLED)) % CLASSES]);
        assert_int_equal(json_get_boolean(json_array_get(rows, v), "known"), v < KNOWN);
    }
    const json_t *least = json_array_get(get_items(daemon, "/v1/jobs/1/labels?order=confidence"), 0);
    assert_string_equal(json_get_string(least, "id"), "3");
    assert_true(json_get_number(least, "confidence") < 0.1);
    rows = get_items(daemon, "/v1/jobs/1/labels?label=id&known=false&order=-confidence");
    assert_int_equal(json_array_size(rows), (VERTICES - KNOWN) / CLASSES);
    assert_true(json_get_number(json_array_get(rows, 0), "confidence") >
                json_get_number(json_array_get(rows, 9), "confidence"));
    expect_problem(404, "not_found", "no class", http_get(daemon, "/v1/jobs/1/labels?label=other"));
}

static void class_names_stay_text(void **state) {
    assert_string_equal(expect(200, http_get(*state, "/v1/jobs/1/probabilities.csv?limit=0"))->body,
                        "id,probability_=1+1,probability_网络,probability_id\n");
    assert_string_equal(
        expect(200, http_get(*state, "/v1/jobs/1/labels.csv?offset=1&limit=1&fields=id,label,known"))->body,
        "id,label,known\n1,'=1+1,true\n");
}

static void a_vertex_shows_its_evidence(void **state) {
    const json_t *vertex = get_json(*state, "/v1/jobs/1/vertex?id=%d", MISLABELLED);
    assert_string_equal(json_get_string(vertex, "predicted"), "id");
    assert_true(json_get_number(vertex, "confidence") ==
                json_get_number(json_object_get(vertex, "probability"), "=1+1"));
    const json_t *around = find(json_object_get(vertex, "neighbors"), "label", "id");
    assert_int_equal(json_get_integer(around, "known") + json_get_integer(around, "predicted"), 6);
    assert_true(json_get_number(find(json_object_get(vertex, "sources"), "source", "nearby_labels"), "support") < 0);
    assert_non_null(find(json_object_get(vertex, "sources"), "attribute", "hint"));
}

static void the_summary_says_how_far_to_trust_it(void **state) {
    const json_t *job = await_job(*state, 1), *summary = json_object_get(job, "summary");
    assert_int_equal(json_array_size(json_object_get(json_object_get(job, "params"), "attributes")), 4);
    assert_int_equal(json_get_integer(summary, "known"), KNOWN);
    assert_near(json_get_number(summary, "accuracy"), 1, json_get_number(summary, "accuracy_error"));
    assert_near(json_get_number(summary, "baseline"), 21.0 / KNOWN, 1e-6);
    assert_near(json_get_number(find(json_object_get(summary, "classes"), "label", "=1+1"), "recall"), 20.0 / 21, 1e-6);
    assert_near(json_get_number(find(json_object_get(summary, "classes"), "label", "id"), "precision"), 19.0 / 20,
                1e-6);
    assert_non_null(
        strstr(json_get_string(find(json_object_get(summary, "warnings"), "code", "gives_away"), "detail"), "hint"));
    assert_non_null(find(json_object_get(summary, "warnings"), "code", "missing_values"));
}

static void refuses_before_queueing(void **state) {
    static const char *const CASES[][2] = {
        {"\"same\"", "only one class"},
        {"\"none\"", "no vertex is known"},
        {"\"size\"", "measurement"},
        {"\"absent\"", "no attribute"},
        {"\"topic\", \"attributes\": [\"topic\"]", "from itself"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        char body[256];
        snprintf(body, sizeof body, "{\"graph\": \"g\", \"type\": \"labels\", \"params\": {\"target\": %s}}",
                 CASES[i][0]);
        expect_problem(422, "invalid_parameter", CASES[i][1], http_post(*state, body, "/v1/jobs"));
    }
}

static void colours_a_map(void **state) {
    long map = run_job(*state, "g", "gne", "{\"outputs\": [\"map\"]}");
    const json_t *classes = json_object_get(json_object_get(await_job(*state, 1), "summary"), "classes");
    const json_t *last = json_array_get(get_items(*state, "/v1/jobs/%ld/map?by=1", map), VERTICES - 1);
    assert_string_equal(json_get_string(json_array_get(classes, json_get_integer(last, "role")), "label"), "网络");
    expect_problem(422, "invalid_parameter", "has none", http_get(*state, "/v1/jobs/%ld/map?by=1&count=2", map));
}

static void a_worker_and_the_command_line_give_the_same_bytes(void **state) {
    Daemon *daemon = *state;
    const char *expected = expect(200, http_get(daemon, "/v1/jobs/1/probabilities.csv"))->body;
    const Reply *ran = shell(daemon,
                             "cd %s && curl -s --noproxy '*' %s/v1/graphs/g/vertices.csv?raw=true >table.csv && "
                             "curl -s --noproxy '*' %s/v1/graphs/g/edges.csv?fields=source,target | %s run - --type "
                             "labels --attributes table.csv --predict topic "
                             "--out out && cat out/probabilities.csv",
                             daemon->folder, daemon->url, daemon->url, daemon_program());
    assert_string_equal(ran->body, expected);
    Cluster *cluster = cluster_start(NULL);
    add_graph(cluster->daemon);
    cluster_launch_worker(cluster, 0, NULL);
    long id = run_job(cluster->daemon, "g", "labels", "{\"target\": \"topic\"}");
    assert_string_equal(expect(200, http_get(cluster->daemon, "/v1/jobs/%ld/probabilities.csv", id))->body, expected);
    cluster_free(cluster);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fills_in_the_rest_and_finds_the_mistake),
        cmocka_unit_test(class_names_stay_text),
        cmocka_unit_test(a_vertex_shows_its_evidence),
        cmocka_unit_test(the_summary_says_how_far_to_trust_it),
        cmocka_unit_test(refuses_before_queueing),
        cmocka_unit_test(colours_a_map),
        cmocka_unit_test(a_worker_and_the_command_line_give_the_same_bytes),
    };
    return cmocka_run_group_tests(tests, setup, daemon_teardown);
}
