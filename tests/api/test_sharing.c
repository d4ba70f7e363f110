// No client or job starves the others.
#include "tests/support/samples.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static size_t count_lines(const char *text) {
    size_t count = 0;
    for (; (text = strchr(text, '\n')); text++) {
        count++;
    }
    return count;
}

static void long_listings_are_streamed(void **state) {
    (void)state;
    enum { JOBS = 3000, STALLED = 10 }; // 12 MB of jobs, and more clients than the database has readers
    Daemon *daemon = daemon_start(NULL);
    upload(daemon, "g", TWO_TRIANGLES);
    daemon_stop(daemon);
    edit_database(daemon, "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 3000)"
                          " INSERT INTO jobs (graph, type, status, params, error) SELECT 1, 'gne', 'failed', '{}',"
                          " json_object('code', 'crashed', 'detail', hex(zeroblob(2000))) FROM n;"
                          "INSERT INTO bundles (id, uses) SELECT id + 100, 0 FROM jobs;"
                          "INSERT INTO graphs (id, name, bundle) SELECT id + 1, 'h' || id, id + 100 FROM jobs;"
                          "INSERT INTO versions SELECT id + 100, id + 1, 1, digest, 6, 6, 0, 0, 2, 0, 0, reading, NULL,"
                          " updated_at FROM jobs, versions");
    daemon_launch(daemon, LIST("--memory", "8M"));
    assert_int_equal(count_lines(expect(200, http_get(daemon, "/v1/graphs.csv?offset=2"))->body), JOBS);
    const json_t *page = get_json(daemon, "/v1/jobs?offset=100&limit=70");
    const json_t *items = json_object_get(page, "items");
    require(json_get_integer(page, "total") == JOBS && json_array_size(items) == 70);
    for (size_t i = 0; i < 70; i++) {
        assert_int_equal(json_get_integer(json_array_get(items, i), "id"), 101 + i);
    }
    assert_string_equal(http_get(daemon, "/v1/jobs?limit=0")->body, "{\"total\":3000,\"items\":[\n]}\n");
    assert_string_equal(http_get(daemon, "/v1/jobs?offset=3000")->body, "{\"total\":3000,\"items\":[\n]}\n");

    int stalled[STALLED];
    for (size_t i = 0; i < STALLED; i++) {
        await_first_byte(stalled[i] = request_in_background(daemon, "/v1/jobs"));
    }
    expect(200, http_get(daemon, "/readyz"));
    expect(204, http_delete(daemon, "/v1/jobs/%d", JOBS));
    for (size_t i = 1; i < STALLED; i++) {
        close(stalled[i]);
    }
    const char *body = strstr(raw_receive(daemon, stalled[0])->body, "\r\n\r\n");
    require(count_lines(body) == 2 + 2 + JOBS - 1 && strstr(body, "\"version\":1}\n]}\n"));
    daemon_free(daemon);
}

static void a_repeat_gets_its_job_from_a_full_queue(void **state) {
    (void)state;
    Daemon *daemon = daemon_start(LIST("--workers", "1", "--max-queue", "1"));
    await_running(daemon, submit_slow_job(daemon));
    Call call = {"POST", "{\"graph\": \"large\", \"type\": \"gne\", \"params\": {\"dimensions\": 1024}}", 0,
                 LIST("Idempotency-Key: once")};
    json_int_t id = json_get_integer(expect(202, http(daemon, call, "/v1/jobs"))->json, "id");
    expect_problem(429, "queue_full", "", http_post(daemon, call.body, "/v1/jobs"));
    assert_int_equal(json_get_integer(expect(202, http(daemon, call, "/v1/jobs"))->json, "id"), id);
    daemon_free(daemon);
}

static void a_job_that_needs_all_memory_starves_neither_jobs_nor_reads(void **state) {
    (void)state;
    Daemon *daemon = daemon_start(NULL);
    upload(daemon, "tiny", TWO_TRIANGLES);
    generate(daemon, "g", "{\"model\": \"hierarchical\", \"vertices\": 3000, \"degree\": 4}");
    run_job(daemon, "g", "gne", "{\"dimensions\": 256, \"outputs\": [\"embedding\", \"map\"]}");
    json_t *slow = http_post(daemon, NULL, "/v1/jobs/%ld/cancel", submit_slow_job(daemon))->json;
    char memory[32];
    snprintf(memory, sizeof memory, "%.0f", estimate_of(daemon, slow) + 1000);
    daemon_stop(daemon);
    daemon_launch(daemon, LIST("--memory", memory));

    int unread = request_in_background(daemon, "/v1/jobs/1/embedding");
    await_first_byte(unread);
    long large = submit_slow_job(daemon);
    run_job(daemon, "tiny", "gne", "{}");
    expect_waiting(daemon, large, "downloads");
    close(unread);
    await_running(daemon, large);
    const char *const reads[] = {"vertex?id=1", "ties", "plot.svg", "embedding?limit=9"};
    for (size_t i = 0; i < COUNT_OF(reads); i++) {
        expect(200, http_get(daemon, "/v1/jobs/1/%s", reads[i]));
    }
    assert_string_equal(job_status(daemon, large), "running");
    daemon_free(daemon);
}

static void a_log_that_nobody_reads_stops_nothing(void **state) {
    (void)state;
    Daemon *daemon = daemon_new();
    char log[PATH_MAX];
    snprintf(log, sizeof log, "%s/log", daemon->folder);
    require(mkfifo(log, 0600) == 0);
    int unread = open(log, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    daemon_launch(daemon, NULL);
    for (int round = 0; round < 2; round++) {
        for (int i = 0; i < 400; i++) {
            expect(404, http_get(daemon, "/%03500d", i));
        }
        require(metric(daemon, "orrery_log_lines_dropped_total") > 0);
        if (round == 0) {
            expect(0, shell(daemon, "grep -q '\"log_dropped\",\"lines\":[1-9]' %s", log));
        }
    }
    require(unlink(log) == 0 && shell(daemon, "touch %s", log)->status == 0);
    daemon_free(daemon); // and it stops with the pipe full
    close(unread);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(long_listings_are_streamed),
        cmocka_unit_test(a_job_that_needs_all_memory_starves_neither_jobs_nor_reads),
        cmocka_unit_test(a_log_that_nobody_reads_stops_nothing),
        cmocka_unit_test(a_repeat_gets_its_job_from_a_full_queue),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
