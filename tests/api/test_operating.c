// Flags, the log, metrics, the demo and the README's first screen.
#include "tests/support/samples.h"

#include <stdlib.h>

static void flags_are_explained_and_checked(void **state) {
    Daemon *daemon = *state;
    assert_string_equal(expect(0, shell(daemon, "%s --version", daemon_program()))->body,
                        "orrery " ORRERY_VERSION "\n");
    assert_non_null(strstr(expect(0, shell(daemon, "%s serve --help", daemon_program()))->body, "--max-upload SIZE"));
    const char *const wrong[][2] = {
        {"--threads 0", "--threads"},        {"--memory lots", "512M"},     {"--colour=secret", "--colour is not"},
        {"--listen", "needs a value"},       {"extra", "\"extra\""},        {"--allow-origin '*'", "exact"},
        {"--api-key-file /nowhere", "read"}, {"--api-key ''", "--api-key"},
    };
    for (size_t i = 0; i < COUNT_OF(wrong); i++) {
        assert_non_null(
            strstr(expect(2, shell(daemon, "%s serve %s 2>&1", daemon_program(), wrong[i][0]))->body, wrong[i][1]));
    }
    const Reply *taken = shell(daemon, "%s serve --data %s/other --listen 127.0.0.1:%d 2>&1", daemon_program(),
                               daemon->folder, daemon->port);
    assert_non_null(strstr(expect(1, taken)->body, "--listen"));
}

static void a_flag_beats_its_variable(void **state) {
    (void)state;
    setenv("ORRERY_MEMORY", "1.5GiB", 1);
    setenv("ORRERY_MAX_UPLOAD", "1", 1);
    Daemon *daemon = daemon_start(LIST("--max-upload", "1k"));
    unsetenv("ORRERY_MEMORY");
    unsetenv("ORRERY_MAX_UPLOAD");
    assert_true(metric(daemon, "orrery_memory_budget_bytes") == 1.5 * (1 << 30));
    upload(daemon, "g", TWO_TRIANGLES);
    daemon_free(daemon);
}

static void each_request_and_job_is_one_line_of_the_log(void **state) {
    (void)state;
    Daemon *daemon = daemon_start(NULL);
    upload(daemon, "g", TWO_TRIANGLES);
    run_job(daemon, "g", "gne", "{}");
    int connection = raw_connect(daemon);
    raw_send(connection, "GET /\"x\x1b\xff%0A HTTP/1.0\r\n\r\n");
    expect(404, raw_receive(daemon, connection));
    daemon_stop(daemon);
    size_t requests = 0;
    size_t jobs = 0;
    const char *rest = daemon_log(daemon);
    for (Text line; text_next_field(&rest, '\n', &line) && line.size;) {
        json_t *entry = json_loadb(line.data, line.size, 0, NULL);
        require(json_has(entry, "time") && json_has(entry, "level"));
        requests += strcmp(json_get_string(entry, "event"), "request") == 0;
        jobs += strcmp(json_get_string(entry, "event"), "job") == 0;
        json_decref(entry);
    }
    require(requests == 4 && jobs == 1);
    daemon_free(daemon);
}

static void metrics_count_and_pass_promtool(void **state) {
    Daemon *daemon = *state;
    upload(daemon, "counted", TWO_TRIANGLES);
    await_running(daemon, submit_slow_job(daemon));
    assert_true(metric(daemon, "orrery_jobs_running") == 1 && metric(daemon, "orrery_memory_used_bytes") > 1e8);
    expect(204, http_delete(daemon, "/v1/graphs/large?cascade=true"));
    while (metric(daemon, "orrery_jobs_running") > 0) {
        sleep_milliseconds(5);
    }
    assert_true(metric(daemon, "orrery_jobs_total{type=\"gne\",status=\"interrupted\"}") == 1);
    assert_true(
        metric(daemon, "orrery_http_requests_total{method=\"PUT\",route=\"/v1/graphs/{name}\",status=\"201\"}") == 1);
    assert_true(metric(daemon, "orrery_database_bytes") > 0);
    expect(0, shell(daemon, "curl -sf --noproxy '*' %s/metrics | promtool check metrics 2>&1", daemon->url));
}

static void the_demo_is_added_once(void **state) {
    (void)state;
    Daemon *daemon = daemon_start(LIST("--demo"));
    const json_t *jobs = get_items(daemon, "/v1/jobs");
    for (size_t i = 0; i < json_array_size(jobs); i++) {
        await_job(daemon, json_get_integer(json_array_get(jobs, i), "id"));
    }
    expect(200, http_get(daemon, "/v1/graphs/demo/gne/map"));
    expect(200, http_get(daemon, "/v1/graphs/demo/roles/role-graph"));
    expect(204, http_delete(daemon, "/v1/graphs/demo?cascade=true"));
    daemon_stop(daemon);
    daemon_launch(daemon, LIST("--demo"));
    expect(404, http_get(daemon, "/v1/graphs/demo"));
    daemon_free(daemon);
}

// The calls run as printed; curl's own settings file sends their port to the test's daemon.
static void the_readme_s_calls_work_beside_the_demo(void **state) {
    (void)state;
    Daemon *daemon = daemon_start(LIST("--demo"));
    const char *calls =
        expect(0, shell(daemon, "head -n 40 README.md | grep '^curl ' | tee %s/calls", daemon->folder))->body;
    assert_non_null(strstr(calls, "embedding.csv"));
    expect(0, shell(daemon,
                    "ln -s \"$PWD/docs\" %s/docs && cd %s && printf 'connect-to = \"localhost:7447:127.0.0.1:%d\"\\n"
                    "noproxy = \"*\"\\nfail\\nsilent\\n' >.curlrc && CURL_HOME=. sh -e calls",
                    daemon->folder, daemon->folder, daemon->port));
    long lines = strtol(shell(daemon, "wc -l <%s/embedding.csv", daemon->folder)->body, NULL, 10);
    assert_int_equal(lines, 1 + json_get_integer(get_json(daemon, "/v1/graphs/friends"), "vertices"));
    daemon_free(daemon);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(flags_are_explained_and_checked),
        cmocka_unit_test(a_flag_beats_its_variable),
        cmocka_unit_test(each_request_and_job_is_one_line_of_the_log),
        cmocka_unit_test(metrics_count_and_pass_promtool),
        cmocka_unit_test(the_demo_is_added_once),
        cmocka_unit_test(the_readme_s_calls_work_beside_the_demo),
    };
    return cmocka_run_group_tests(tests, daemon_setup, daemon_teardown);
}
