#include "tests/support/samples.h"

#define SMALL_JOB "{\"graph\": \"g\", \"type\": \"gne\"}"

static int setup(void **state) {
    *state = daemon_start(LIST("--workers", "1", "--max-queue", "3"));
    upload(*state, "g", TWO_TRIANGLES);
    return 0;
}

static void cancel(Daemon *daemon, long id) {
    const json_t *job = expect(200, http_post(daemon, NULL, "/v1/jobs/%ld/cancel", id))->json;
    assert_string_equal(json_get_string(job, "status"), "cancelled");
}

static void a_job_shows_its_defaults_timings_and_links(void **state) {
    Daemon *daemon = *state;
    const Reply *reply = expect(200, http(daemon, (Call){"POST", SMALL_JOB, 0, LIST("Prefer: wait=600")}, "/v1/jobs"));
    const json_t *job = reply->json;
    assert_string_equal(json_get_string(job, "status"), "succeeded");
    assert_int_equal(json_get_integer(json_object_get(job, "params"), "dimensions"), 64);
    assert_true(json_get_number(json_object_get(job, "timings"), "features") > 0);
    assert_true(strcmp(json_get_string(job, "started_at"), json_get_string(job, "finished_at")) <= 0);
    assert_true(json_equal(get_json(daemon, "%s", reply_header(reply, "Location")), job));
    const char *name = NULL;
    json_t *link = NULL;
    json_object_foreach(json_object_get(job, "links"), name, link) {
        expect(200, http_get(daemon, "%s", json_string_value(link)));
    }
    assert_true(json_equal(json_array_get(get_items(daemon, "/v1/jobs?graph=g&type=gne&status=succeeded"), 0), job));
    assert_int_equal(json_array_size(get_items(daemon, "/v1/jobs?type=roles")), 0);
    expect(422, http_get(daemon, "/v1/jobs?status=done"));
}

static void a_bad_request_makes_no_job(void **state) {
    Daemon *daemon = *state;
    const struct {
        long status;
        const char *code, *words, *body;
    } cases[] = {
        {400, "invalid_json", "line 1", "{\"graph\": "},
        {400, "invalid_json", "duplicate", "{\"graph\": \"g\", \"graph\": \"h\"}"},
        {400, "invalid_json", "object", "[]"},
        {404, "not_found", "\"h\"", "{\"graph\": \"h\", \"type\": \"gne\"}"},
        {422, "invalid_parameter", "roles", "{\"graph\": \"g\", \"type\": \"leiden\"}"},
        {422, "invalid_parameter", "params", "{\"graph\": \"g\", \"type\": \"gne\", \"seed\": 1}"},
        {422, "invalid_parameter", "params.directed", "{\"graph\": \"g\", \"type\": \"roles\"}"},
#define WITH_PARAMS(type, params) "{\"graph\": \"g\", \"type\": \"" type "\", \"params\": " params "}"
        {422, "invalid_parameter", "object", WITH_PARAMS("gne", "3")},
        {422, "invalid_parameter", "dimensions", WITH_PARAMS("gne", "{\"dims\": 8}")},
        {422, "invalid_parameter", "2 to 1024", WITH_PARAMS("gne", "{\"dimensions\": 1}")},
        {422, "invalid_parameter", "8.5", WITH_PARAMS("gne", "{\"dimensions\": 8.5}")},
        {422, "invalid_parameter", "below", WITH_PARAMS("gne", "{\"eta\": 0.17}")},
        {422, "invalid_parameter", "\"year\"", WITH_PARAMS("gne", "{\"hierarchy\": [\"year\"]}")},
        {422, "invalid_parameter", "list", WITH_PARAMS("gne", "{\"outputs\": \"map\"}")},
        {422, "invalid_parameter", "999", WITH_PARAMS("gne", "{\"align_to\": 999}")},
        {422, "invalid_parameter", "\"roles\"",
         WITH_PARAMS("roles", "{\"directed\": true, \"clustering\": \"kmeans\"}")},
        {422, "invalid_parameter", "beta", WITH_PARAMS("roles", "{\"directed\": true, \"beta\": 1}")},
    };
    int64_t before = json_get_integer(get_json(daemon, "/v1/jobs"), "total");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        expect_problem(cases[i].status, cases[i].code, cases[i].words, http_post(daemon, cases[i].body, "/v1/jobs"));
    }
    expect(422, http_post(daemon, SMALL_JOB, "/v1/jobs?wait=soon"));
    assert_int_equal(json_get_integer(get_json(daemon, "/v1/jobs"), "total"), before);
}

static void an_idempotency_key_gives_one_job(void **state) {
    Daemon *daemon = *state;
    Call call = {"POST", SMALL_JOB, 0, LIST("Idempotency-Key: once")};
    int64_t id = json_get_integer(expect(202, http(daemon, call, "/v1/jobs"))->json, "id");
    assert_int_equal(json_get_integer(expect(200, http(daemon, call, "/v1/jobs?wait=600"))->json, "id"), id);
    call.body = "{\"graph\": \"g\", \"type\": \"gne\", \"params\": {\"seed\": 1}}";
    expect_problem(422, "invalid_parameter", "Idempotency-Key", http(daemon, call, "/v1/jobs"));
}

static void a_small_job_passes_large_ones(void **state) {
    Daemon *daemon = *state;
    long running = submit_slow_job(daemon);
    long queued = submit_slow_job(daemon);
    await_running(daemon, running);
    run_job(daemon, "g", "gne", "{}");
    assert_string_equal(job_status(daemon, running), "running");
    assert_string_equal(job_status(daemon, queued), "queued");
    assert_string_equal(json_get_string(get_json(daemon, "/v1/jobs/%ld?wait=0.05", queued), "status"), "queued");
    expect_problem(409, "job_not_finished", "wait", http_get(daemon, "/v1/jobs/%ld/embedding", running));

    cancel(daemon, running);
    cancel(daemon, running);
    expect_problem(409, "job_has_no_result", "cancelled", http_get(daemon, "/v1/jobs/%ld/embedding", running));
    await_running(daemon, queued);
    expect(204, http_delete(daemon, "/v1/jobs/%ld", queued));
    expect(404, http_post(daemon, NULL, "/v1/jobs/%ld/cancel", queued));
}

// Cancels ever later, until a job outruns it. Those that stopped halfway must leave nothing behind.
static void every_type_can_be_cancelled_at_any_time(void **state) {
    Daemon *daemon = *state;
    generate(daemon, "halted", SMALL_HIERARCHY);
    expect(200, http_put(daemon, "id,kind\n0,a\n1,a\n2,a\n397,b\n398,b\n399,b\n", "/v1/graphs/halted/attributes"));
    const char *const jobs[][3] = {{"labels", "{\"target\": \"kind\"}", "probabilities.csv"},
                                   {"links", "{}", "links.csv"},
                                   {"gne", "{\"align_to\": \"latest\"}", "map.csv"},
                                   {"roles", "{\"align_to\": \"latest\"}", "roles.csv"}};
    for (size_t i = 0; i < COUNT_OF(jobs); i++) {
        long first = run_job(daemon, "halted", jobs[i][0], jobs[i][1]);
        const char *status = "cancelled";
        long id = 0;
        for (long pause = 0; strcmp(status, "cancelled") == 0; pause = 3 * pause + 1) {
            id = submit(daemon, "halted", jobs[i][0], jobs[i][1]);
            sleep_milliseconds(pause);
            status = json_get_string(expect(200, http_post(daemon, NULL, "/v1/jobs/%ld/cancel", id))->json, "status");
        }
        assert_string_equal(expect(200, http_get(daemon, "/v1/jobs/%ld/%s", id, jobs[i][2]))->body,
                            http_get(daemon, "/v1/jobs/%ld/%s", first, jobs[i][2])->body);
    }
    eventually(metric(daemon, "orrery_memory_used_bytes") == metric(daemon, "orrery_memory_cache_bytes"));
}

static void the_queue_has_a_limit(void **state) {
    Daemon *daemon = *state;
    await_running(daemon, submit_slow_job(daemon));
    for (int i = 0; i < 3; i++) {
        submit_slow_job(daemon);
    }
    assert_string_equal(reply_header(expect(429, http_post(daemon, SMALL_JOB, "/v1/jobs")), "Retry-After"), "5");
    expect(204, http_delete(daemon, "/v1/graphs/large?cascade=true"));
    long id = run_job(daemon, "g", "gne", "{}");
    const json_t *job = expect(200, http_post(daemon, "{}", "/v1/jobs/%ld/cancel", id))->json;
    assert_string_equal(json_get_string(job, "status"), "succeeded");
}

static void events_follow_a_job_to_its_end(void **state) {
    Daemon *daemon = *state;
    generate(daemon, "events", "{\"model\": \"hierarchical\", \"vertices\": 5000}");
    const char *event = http_get(daemon, "/v1/jobs/%ld/events", submit(daemon, "events", "gne", "{}"))->body;
    double fraction = 0;
    bool succeeded = false;
    for (; (event = strstr(event, "data: ")); event++) {
        json_t *job = json_loads(event + strlen("data: "), JSON_DISABLE_EOF_CHECK, NULL);
        double now = json_get_number(json_object_get(job, "progress"), "fraction");
        require(job && !succeeded && now >= fraction);
        fraction = now;
        succeeded = strcmp(json_get_string(job, "status"), "succeeded") == 0;
        json_decref(job);
    }
    require(succeeded && fraction == 1);
    expect(404, http_get(daemon, "/v1/jobs/999/events"));
}

static void a_job_keeps_the_attributes_it_was_submitted_with(void **state) {
    Daemon *daemon = *state;
    long first = submit_slow_job(daemon);
    await_running(daemon, first);
    expect(200, http_put(daemon, "id,side\n0,old\n", "/v1/graphs/large/attributes"));
    long id = submit(daemon, "large", "gne", "{\"hierarchy\": [\"side\"], \"outputs\": []}");
    expect(200, http_put(daemon, "id,side\n0,new\n", "/v1/graphs/large/attributes"));
    cancel(daemon, first);
    await_job(daemon, id);
    const char *labels = http_get(daemon, "/v1/jobs/%ld/communities.csv?fields=label,size&level=1", id)->body;
    require(strstr(labels, "\n1,old\n") && strstr(labels, "\n39999,\n"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_job_shows_its_defaults_timings_and_links),
        cmocka_unit_test(a_bad_request_makes_no_job),
        cmocka_unit_test(an_idempotency_key_gives_one_job),
        cmocka_unit_test(a_small_job_passes_large_ones),
        cmocka_unit_test(every_type_can_be_cancelled_at_any_time),
        cmocka_unit_test(the_queue_has_a_limit),
        cmocka_unit_test(events_follow_a_job_to_its_end),
        cmocka_unit_test(a_job_keeps_the_attributes_it_was_submitted_with),
    };
    return cmocka_run_group_tests(tests, setup, daemon_teardown);
}
