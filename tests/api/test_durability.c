#include "tests/support/samples.h"

#include <stdio.h>

// Everything that the daemon has for a graph with both results.
static const char *contents(Daemon *daemon) {
    return expect(0, shell(daemon,
                           "cd %s && for path in '' /vertices /edges /gne/embedding /gne/features /gne/map"
                           " /gne/communities /roles/roles /roles/factors /roles/role-graph; do"
                           " curl -sf --noproxy '*' %s/v1/graphs/g$path || exit 1; done >all && cksum <all",
                           daemon->folder, daemon->url))
        ->body;
}

static Daemon *start_with_results(void) {
    Daemon *daemon = daemon_start(NULL);
    generate(daemon, "g", SMALL_HIERARCHY);
    run_job(daemon, "g", "gne", "{}");
    run_job(daemon, "g", "roles", "{}");
    return daemon;
}

static void what_was_acknowledged_survives_a_kill(void **state) {
    (void)state;
    Daemon *daemon = start_with_results();
    const char *before = contents(daemon);
    long last = submit(daemon, "g", "gne", "{}");
    daemon_kill(daemon);
    daemon_launch(daemon, NULL);
    assert_string_equal(json_get_string(await_job(daemon, last), "status"), "succeeded");
    assert_string_equal(contents(daemon), before);
    expect(204, http_delete(daemon, "/v1/jobs/%ld", last));
    daemon_kill(daemon);
    daemon_launch(daemon, NULL);
    assert_int_equal(submit(daemon, "g", "gne", "{}"), last + 1);
    daemon_free(daemon);
}

static void a_job_fails_at_its_third_crash_but_not_at_a_stop(void **state) {
    (void)state;
    Daemon *daemon = daemon_start(NULL);
    long id = submit_slow_job(daemon);
    for (int round = 0; round < 5; round++) {
        await_running(daemon, id);
        (round % 2 ? daemon_stop : daemon_kill)(daemon);
        daemon_launch(daemon, NULL);
    }
    const json_t *error = json_object_get(await_job(daemon, id), "error");
    require(error && strstr(json_get_string(error, "detail"), "crashed 3 times"));
    daemon_free(daemon);
}

static void a_stop_answers_those_who_wait(void **state) {
    (void)state;
    Daemon *daemon = daemon_start(NULL);
    await_running(daemon, submit_slow_job(daemon));
    int waiting = request_in_background(daemon, "/v1/jobs/1?wait=600");
    int following = request_in_background(daemon, "/v1/jobs/1/events");
    await_first_byte(following);
    expect(200, http_get(daemon, "/v1/jobs/1?wait=0.5"));
    daemon_stop(daemon);
    assert_non_null(strstr(expect(200, raw_receive(daemon, waiting))->body, "\"status\":\"queued\""));
    assert_non_null(strstr(expect(200, raw_receive(daemon, following))->body, "\"status\":\"queued\""));
    daemon_free(daemon);
}

static void a_download_outlives_its_deletion(void **state) {
    (void)state;
    Daemon *daemon = daemon_start(NULL);
    generate(daemon, "g", "{\"model\": \"hierarchical\", \"vertices\": 5000, \"degree\": 4}");
    run_job(daemon, "g", "gne", "{\"dimensions\": 256, \"outputs\": [\"embedding\"]}");
    const Reply *whole = http_get(daemon, "/v1/jobs/1/embedding.csv");
    double full_size = metric(daemon, "orrery_database_bytes");
    int stalled = request_in_background(daemon, "/v1/jobs/1/embedding.csv");
    await_first_byte(stalled);
    expect(204, http_delete(daemon, "/v1/graphs/g?cascade=true"));
    expect(404, http_get(daemon, "/v1/jobs/1/embedding.csv"));
    assert_true(strcmp(strstr(raw_receive(daemon, stalled)->body, "\r\n\r\n") + 4, whole->body) == 0);
    for (int tries = 0; metric(daemon, "orrery_database_bytes") > full_size / 4; tries++) {
        require(tries < 3000);
        sleep_milliseconds(10);
    }
    daemon_free(daemon);
}

static void a_backup_taken_under_load_restores(void **state) {
    (void)state;
    Daemon *daemon = start_with_results();
    long slow = submit_slow_job(daemon);
    await_running(daemon, slow);
    Daemon *restored = daemon_new();
    expect(0, shell(daemon, "mkdir %s && curl -sf --noproxy '*' -o %s/orrery.db %s/v1/backup", restored->data,
                    restored->data, daemon->url));
    expect(200, http_post(daemon, NULL, "/v1/jobs/%ld/cancel", slow));
    daemon_launch(restored, NULL);
    await_running(restored, slow);
    expect(204, http_delete(restored, "/v1/jobs/%ld", slow));
    assert_string_equal(contents(restored), contents(daemon));
    daemon_free(restored);
    daemon_free(daemon);
}

static void check_refused_untouched(Daemon *daemon, const char *reason) {
    const char *before = shell(daemon, "rm -f %s/log; cksum <%s/orrery.db", daemon->folder, daemon->data)->body;
    assert_false(daemon_try_launch(daemon, NULL));
    if (!strstr(daemon_log(daemon), reason)) {
        test_fail(__FILE__, __LINE__, "wanted \"%s\" in: %s", reason, daemon_log(daemon));
    }
    assert_string_equal(shell(daemon, "cksum <%s/orrery.db", daemon->data)->body, before);
    expect(0, shell(daemon, "rm -f %s/orrery.db-*; cp %s/good.db %s/orrery.db", daemon->data, daemon->folder,
                    daemon->data));
}

static void a_database_that_cannot_be_trusted_is_left_alone(void **state) {
    (void)state;
    Daemon *daemon = start_with_results();
    Daemon *second = daemon_new();
    assert_false(daemon_try_launch(second, LIST("--data", daemon->data)));
    assert_non_null(strstr(daemon_log(second), "locked"));
    daemon_free(second);
    daemon_stop(daemon);
    shell(daemon, "cp %s/orrery.db %s/good.db", daemon->data, daemon->folder);

    edit_database(daemon, "PRAGMA user_version = 999");
    check_refused_untouched(daemon, "newer release");
    edit_database(daemon, "PRAGMA application_id = 0");
    check_refused_untouched(daemon, "not an Orrery database");
    edit_database(daemon, "UPDATE chunks SET data = zeroblob(length(data)) WHERE id = 4");
    check_refused_untouched(daemon, "damaged");
    shell(daemon, "truncate -s 300000 %s/orrery.db", daemon->data);
    check_refused_untouched(daemon, "damaged");
    shell(daemon, "yes | dd of=%s/orrery.db bs=4096 seek=32 count=64 conv=notrunc status=none", daemon->data);
    check_refused_untouched(daemon, "damaged");
    shell(daemon, "cd %s && : >orrery.db && echo kept >orrery.db-wal", daemon->data);
    assert_false(daemon_try_launch(daemon, NULL));
    assert_string_equal(shell(daemon, "cd %s && rm orrery.db && cat orrery.db-wal", daemon->data)->body, "kept\n");
    assert_false(daemon_try_launch(daemon, NULL));
    shell(daemon, "cd %s && rm orrery.db-wal && : >orrery.db", daemon->data);
    check_refused_untouched(daemon, "empty or cut short");
    shell(daemon, "yes | head -n 999 >%s/orrery.db", daemon->data);
    check_refused_untouched(daemon, "damaged");
    daemon_launch(daemon, NULL);
    daemon_free(daemon);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_was_acknowledged_survives_a_kill),
        cmocka_unit_test(a_job_fails_at_its_third_crash_but_not_at_a_stop),
        cmocka_unit_test(a_stop_answers_those_who_wait),
        cmocka_unit_test(a_download_outlives_its_deletion),
        cmocka_unit_test(a_backup_taken_under_load_restores),
        cmocka_unit_test(a_database_that_cannot_be_trusted_is_left_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
