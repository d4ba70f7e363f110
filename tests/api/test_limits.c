#include "tests/support/samples.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static void a_job_that_can_never_fit_is_refused(void **state) {
    (void)state;
    Daemon *daemon = daemon_start(LIST("--memory", "64M"));
    char *path = path_file(199999);
    upload(daemon, "path", path);
    free(path);
    const char *job = "{\"graph\": \"path\", \"type\": \"gne\", \"params\": {\"dimensions\": 512}}";
    const json_t *estimate = expect(200, http_post(daemon, job, "/v1/jobs/estimate"))->json;
    assert_false(json_get_boolean(estimate, "fits"));
    char needed[32];
    snprintf(needed, sizeof needed, "%lld", (long long)json_get_integer(estimate, "memory_bytes"));
    require(strstr(expect_problem(422, "job_too_large", "64 MiB", http_post(daemon, job, "/v1/jobs"))->body, needed));
    expect(200, http_get(daemon, "/livez"));
    daemon_free(daemon);
}

static void uploads_and_generators_obey_the_budget(void **state) {
    (void)state;
    Daemon *daemon = daemon_start(LIST("--memory", "16M"));
    char *path = path_file(1500000);
    expect_problem(413, "out_of_memory", "16 MiB", http_put(daemon, path, "/v1/graphs/g"));
    free(path);
    const char *model = "{\"model\": \"roles\", \"vertices\": 1000000000}";
    expect_problem(413, "out_of_memory", "16 MiB", http_post(daemon, model, "/v1/graphs/g/generate"));
    assert_true(metric(daemon, "orrery_memory_used_bytes") == 0);
    upload(daemon, "g", TWO_TRIANGLES);
    daemon_free(daemon);
}

static void a_job_that_fits_later_waits(void **state) {
    (void)state;
    Daemon *daemon = daemon_start(NULL);
    long first = submit_slow_job(daemon);
    long second = submit_slow_job(daemon);
    char memory[32];
    snprintf(memory, sizeof memory, "%.0f", 1.2 * estimate_of(daemon, get_json(daemon, "/v1/jobs/%ld", first)));
    daemon_stop(daemon);

    daemon_launch(daemon, LIST("--memory", memory));
    await_running(daemon, first);
    assert_string_equal(json_get_string(get_json(daemon, "/v1/jobs/%ld?wait=0.3", second), "status"), "queued");
    expect(200, http_post(daemon, NULL, "/v1/jobs/%ld/cancel", first));
    await_running(daemon, second);
    daemon_stop(daemon);

    daemon_launch(daemon, LIST("--memory", "32M", "--max-queue", "1"));
    expect_waiting(daemon, second, "32 MiB");
    upload(daemon, "g", TWO_TRIANGLES);
    run_job(daemon, "g", "gne", "{}");
    daemon_stop(daemon);

    daemon_launch(daemon, LIST("--memory", memory));
    await_running(daemon, second);
    daemon_free(daemon);
}

static void a_body_past_its_limit_is_refused(void **state) {
    (void)state;
    Daemon *daemon = daemon_start(LIST("--max-upload", "100K"));
    char *path = path_file(300000);
    const char *const *ways[] = {LIST("Expect: 100-continue"), LIST("Expect:"),
                                 LIST("Expect:", "Transfer-Encoding: chunked")};
    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        expect_problem(413, "too_large", "100 KiB", http(daemon, (Call){"PUT", path, 0, ways[i]}, "/v1/graphs/g"));
        expect_problem(413, "too_large", "1 MiB", http(daemon, (Call){"POST", path, 0, ways[i]}, "/v1/jobs"));
    }
    free(path);
    const Reply *packed = shell(daemon, "yes 'a b' | head -n 100000 | gzip");
    expect_problem(413, "too_large", "100 KiB",
                   http(daemon, (Call){"PUT", packed->body, .size = packed->size}, "/v1/graphs/g"));
    const Reply *nested = shell(daemon, "yes '[' | head -n 100000");
    expect_problem(400, "invalid_json", "depth", http_post(daemon, nested->body, "/v1/jobs"));
    daemon_free(daemon);
}

static void a_silent_client_is_dropped_and_a_waiting_one_is_not(void **state) {
    (void)state;
    Daemon *daemon = daemon_start(LIST("--idle-timeout", "1"));
    int silent = raw_connect(daemon);
    raw_send(silent, "PUT /v1/graphs/g HTTP/1.1\r\nHost: localhost\r\nContent-Length: 99\r\n\r\na b\n");
    long slow = submit_slow_job(daemon);
    expect(200, http_get(daemon, "/v1/jobs/%ld?wait=2.5", slow));
    assert_int_equal(raw_receive(daemon, silent)->size, 0);
    expect(404, http_get(daemon, "/v1/graphs/g"));
    daemon_free(daemon);
}

static void connections_have_a_limit(void **state) {
    (void)state;
    Daemon *daemon = daemon_start(LIST("--max-connections", "2"));
    int held[] = {raw_connect(daemon), raw_connect(daemon)};
    int silent[200]; // more than the daemon has to spare
    for (size_t i = 0; i < COUNT_OF(silent); i++) {
        silent[i] = raw_connect(daemon);
        if (i >= 64) {
            assert_int_equal(raw_receive(daemon, silent[i - 64])->size, 0);
        }
    }
    const Reply *refused =
        expect_problem(503, "too_many_connections", "--max-connections", http_get(daemon, "/v1/jobs"));
    assert_string_equal(reply_header(refused, "Retry-After"), "1");
    expect(503, http_put(daemon, TWO_TRIANGLES, "/v1/graphs/g"));
    const char *const vital[] = {"/livez", "/readyz", "/metrics"};
    for (size_t i = 0; i < COUNT_OF(vital); i++) {
        assert_string_equal(reply_header(expect(200, http_get(daemon, "%s", vital[i])), "Connection"), "close");
    }
    expect_problem(404, "not_found", "no job 1", http_post(daemon, NULL, "/v1/jobs/1/cancel"));
    for (size_t i = COUNT_OF(silent) - 64; i < COUNT_OF(silent); i++) {
        close(silent[i]);
    }
    for (size_t i = 0; i < COUNT_OF(held); i++) {
        raw_send(held[i], "GET /livez HTTP/1.0\r\n\r\n");
        expect(200, raw_receive(daemon, held[i]));
    }
    eventually(http_get(daemon, "/v1/jobs")->status == 200);
    daemon_free(daemon);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_job_that_can_never_fit_is_refused),
        cmocka_unit_test(uploads_and_generators_obey_the_budget),
        cmocka_unit_test(a_job_that_fits_later_waits),
        cmocka_unit_test(a_body_past_its_limit_is_refused),
        cmocka_unit_test(a_silent_client_is_dropped_and_a_waiting_one_is_not),
        cmocka_unit_test(connections_have_a_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
