// A program with the type in tests/third_type linked in, and nothing else changed. Its replies are not in the
// repository's description, so curl makes the calls that show them.
#include "tests/support/daemon.h"

#include <stdio.h>

#define EDGES "source,target\na,b\na,c\nb,c\nc,d\n"

static char program[PATH_MAX + 64];

static int setup(void **state) {
    snprintf(program, sizeof program, "%s-third-type", daemon_program());
    Daemon *daemon = *state = daemon_new();
    daemon->program = program;
    daemon_launch(daemon, NULL);
    upload(daemon, "g?directed=true", EDGES);
    upload(daemon, "other", "x y\ny z\n");
    expect(200, http_put(daemon, "id,kind\na,1\nc,2\n", "/v1/graphs/g/attributes"));
    return 0;
}

static const char *curl(Daemon *daemon, const char *path, const char *flags) {
    return shell(daemon, "curl -sS '%s/v1/%s' %s", daemon->url, path, flags)->body;
}

static void it_takes_every_kind_of_input_and_has_its_routes(void **state) {
    Daemon *daemon = *state;
    long gne = run_job(daemon, "g", "gne", "{}");
    long roles = run_job(daemon, "other", "roles", "{\"directed\": true}");
    json_t *jobs = json_array();
    for (int i = 0; i < 20; i++) {
        json_array_append_new(jobs, json_integer(i % 2 ? gne : roles));
    }
    json_t *request = json_pack("{ss ss s{si ss so ss}}", "graph", "g", "type", "census", "params", "scale", 2,
                                "only_with", "kind", "jobs", jobs, "beside", "other");
    char flags[512] = "-d '";
    size_t size = json_dumpb(request, flags + strlen(flags), sizeof flags / 2, 0);
    json_decref(request);
    require(size < sizeof flags / 2);
    flags[strlen(flags)] = '\'';
    json_t *job = json_loads(curl(daemon, "jobs?wait=60", flags), 0, NULL);
    const json_t *summary = json_object_get(job, "summary");
    require(json_get_integer(summary, "vertices_beside") == 3 && json_get_integer(summary, "job_bytes") > 0);
    require(json_has(json_object_get(job, "timings"), "counting") && json_has(json_object_get(job, "links"), "counts"));
    json_decref(job);

    assert_string_equal(curl(daemon, "graphs/g/census/counts.csv?attributes=kind", ""),
                        "id,edges_out,kind\na,4,1\nb,0,\nc,2,2\nd,0,\n");
    assert_string_equal(curl(daemon, "graphs/g/census/vertex?id=a", ""),
                        "{\"id\":\"a\",\"attributes\":{\"kind\":\"1\"},\"edges_out\":4}\n");
    expect_problem(404, "not_found", "only a census job", http_get(daemon, "/v1/graphs/g/gne/counts"));
    expect_problem(404, "not_found", "only a gne or roles job", http_get(daemon, "/v1/graphs/g/census/similar?id=a"));
    expect_problem(
        422, "invalid_parameter", "gne or roles job",
        http_post(daemon, "{\"graph\": \"g\", \"type\": \"census\", \"params\": {\"jobs\": [3]}}", "/v1/jobs"));
}

static void it_runs_from_the_command_line(void **state) {
    Daemon *daemon = *state;
    const Reply *ran =
        shell(daemon,
              "cd %s && printf 'id,kind\\na,1\\n' >kinds.csv && printf '" EDGES "' | %s run - --type census --out out "
              "--directed true --attributes kinds.csv --only-with kind --scale 0.5 2>&1 && cat out/counts.csv",
              daemon->folder, program);
    assert_string_equal(ran->body, "id,edges_out\na,1\nb,0\nc,0\nd,0\n");
    assert_non_null(strstr(shell(daemon, "%s run --help", program)->body, "Multiplies each count."));
}

static void it_is_described(void **state) {
    json_t *document = json_loads(shell(*state, "%s-describe", program)->body, 0, NULL);
    const json_t *schemas = json_object_get(json_object_get(document, "components"), "schemas");
    const json_t *scale =
        json_object_get(json_object_get(json_object_get(schemas, "CensusParams"), "properties"), "scale");
    require(json_get_number(scale, "maximum") == 100 && json_get_number(scale, "x-default") == 1);
    const json_t *vertex = json_object_get(json_object_get(schemas, "CensusVertex"), "properties");
    require(json_has(vertex, "edges_out") && !json_has(vertex, "path") && json_has(schemas, "CensusSummary"));
    require(json_has(json_object_get(document, "paths"), "/v1/jobs/{id}/counts.csv"));
    json_decref(document);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_takes_every_kind_of_input_and_has_its_routes),
        cmocka_unit_test(it_runs_from_the_command_line),
        cmocka_unit_test(it_is_described),
    };
    return cmocka_run_group_tests(tests, setup, daemon_teardown);
}
