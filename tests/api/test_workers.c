// Jobs on real workers, through a real broker. Every result is compared with that of a daemon without --queue.
#include "tests/support/cluster.h"
#include "tests/support/samples.h"

#include <signal.h>
#include <stdio.h>

#define MODEL "{\"model\": \"hierarchical\", \"vertices\": 300, \"branching\": [3, 2], \"degree\": 8}"
#define LARGER "{\"model\": \"hierarchical\", \"vertices\": 4000, \"branching\": [4, 4], \"degree\": 10}"
#define ONE_THREAD LIST("--threads", "1")

static Daemon *local;

static void add_graphs(Daemon *daemon) {
    generate(daemon, "small", MODEL);
    generate(daemon, "larger", LARGER);
}

static Cluster *start(const char *const *flags, int workers) {
    Cluster *cluster = cluster_start(flags);
    add_graphs(cluster->daemon);
    for (int worker = 0; worker < workers; worker++) {
        cluster_launch_worker(cluster, worker, worker ? ONE_THREAD : NULL);
    }
    return cluster;
}

static void expect_same(Daemon *daemon, long id, long local_id) {
    const json_t *job = await_job(daemon, id);
    const json_t *error = json_object_get(job, "error");
    assert_string_equal(json_is_null(error) ? json_get_string(job, "status") : json_get_string(error, "detail"),
                        "succeeded");
    assert_true(json_equal(json_object_get(job, "summary"), json_object_get(await_job(local, local_id), "summary")));
    const char *name = NULL;
    json_t *link = NULL;
    json_object_foreach(json_object_get(job, "links"), name, link) {
        if (strcmp(name, "self") != 0 && strcmp(name, "events") != 0 && !strchr(name, '.')) { // the tables
            const char *table = strrchr(json_string_value(link), '/');
            const char *form = strcmp(name, "role-graph") == 0 ? "" : ".csv";
            const Reply *ours = expect(200, http_get(daemon, "/v1/jobs/%ld%s%s", id, table, form));
            const Reply *theirs = expect(200, http_get(local, "/v1/jobs/%ld%s%s", local_id, table, form));
            if (ours->size != theirs->size || memcmp(ours->body, theirs->body, ours->size) != 0) {
                test_fail(__FILE__, __LINE__, "%s of job %ld differs from the local one", name, id);
            }
        }
    }
}

static void expect_as_local(Daemon *daemon, long id, const char *graph, const char *type, const char *params) {
    expect_same(daemon, id, run_job(local, graph, type, params));
}

static long logged_by_all(Cluster *cluster, const char *pattern) {
    long lines = 0;
    for (int worker = 0; worker < CLUSTER_WORKERS; worker++) {
        lines += worker_logged(cluster, worker, "%s", pattern);
    }
    return lines;
}

static void results_equal_local_ones_on_every_shape(void **state) {
    (void)state;
    static const struct {
        const char *name, *file;
    } GRAPHS[] = {{"pair", "a b\n"},
                  {"loop", "a a\n"},
                  {"star", "h a\nh b\nh c\nh d\nh e\nh f\nh g\n"},
                  {"pieces", "a b\nb c\nc a\nd e\nf f\n"},
                  {"heavy", "a b 1e308\nb c 1e308\nc a 1e308\nc d 1e-300\nd a 1e308\n"},
                  {"lonely", "*Vertices 4\n*Arcs\n1 2\n"},
                  {"small", NULL}};
    static const char *const JOBS[][2] = {{"gne", "{\"dimensions\": 8}"},
                                          {"gne", "{\"dimensions\": 2, \"outputs\": [\"features\"], \"leaf_size\": 1}"},
                                          {"roles", "{}"},
                                          {"roles", "{\"directed\": false, \"roles\": 2, \"clustering\": \"kmeans\"}"}};
    enum { GRAPH_COUNT = sizeof GRAPHS / sizeof *GRAPHS, JOB_COUNT = sizeof JOBS / sizeof *JOBS };
    Cluster *cluster = start(NULL, CLUSTER_WORKERS);
    Daemon *daemon = cluster->daemon;
    for (size_t graph = 0; graph < GRAPH_COUNT; graph++) {
        const char *name = GRAPHS[graph].name;
        for (int side = 0; GRAPHS[graph].file && side < 2; side++) {
            expect(201, http_put(side ? local : daemon, GRAPHS[graph].file, "/v1/graphs/%s?directed=true", name));
        }
        long ids[JOB_COUNT];
        for (size_t job = 0; job < JOB_COUNT; job++) {
            ids[job] = submit(daemon, name, JOBS[job][0], JOBS[job][1]);
        }
        for (size_t job = 0; job < JOB_COUNT; job++) {
            expect_as_local(daemon, ids[job], name, JOBS[job][0], JOBS[job][1]);
        }
    }
    assert_true(logged_by_all(cluster, "\"fetched\":0") > 0); // four jobs on three workers
    cluster_free(cluster);
}

static void attributes_and_earlier_jobs_reach_the_worker(void **state) {
    (void)state;
    Cluster *cluster = start(NULL, 1);
    long ids[2];
    for (int side = 0; side < 2; side++) {
        Daemon *daemon = side ? local : cluster->daemon;
        char params[128];
        generate(daemon, "labelled", MODEL);
        expect(200, http_put(daemon, "id,kind\n0,été\n1,été\n2,b\n", "/v1/graphs/labelled/attributes"));
        snprintf(params, sizeof params, "{\"hierarchy\": [\"kind\"], \"refine\": true, \"align_to\": %ld}",
                 run_job(daemon, "small", "gne", "{}"));
        ids[side] = submit(daemon, "labelled", "gne", params);
    }
    expect_same(cluster->daemon, ids[0], ids[1]);
    cluster_free(cluster);
}

#define SLOW "{\"dimensions\": 16, \"solver\": \"adam\"}"

// Freezes a worker in the middle of a job, however fast the machine is. Returns the job.
static long catch_worker(Cluster *cluster, int *worker) {
    for (;;) {
        long id = submit(cluster->daemon, "larger", "gne", SLOW);
        *worker = 0;
        await_that(worker_logged(cluster, *worker = (*worker + 1) % CLUSTER_WORKERS, "job_started\",\"id\":%ld,", id));
        kill(cluster->workers[*worker], SIGSTOP);
        if (strcmp(job_status(cluster->daemon, id), "running") == 0) {
            return id;
        }
        kill(cluster->workers[*worker], SIGCONT);
    }
}

static void expect_slow_result(Daemon *daemon, long id) {
    static long local_id;
    local_id = local_id ? local_id : run_job(local, "larger", "gne", SLOW);
    expect_same(daemon, id, local_id);
}

static void expect_published_once(Daemon *daemon, long id) {
    const Reply *lines = NULL;
    eventually((lines = shell(daemon, "grep -c '\"job\",\"id\":%ld,.*succeeded' %s/log", id, daemon->folder))->status ==
               0);
    assert_string_equal(lines->body, "1\n");
}

static void a_killed_or_frozen_worker_loses_nothing(void **state) {
    (void)state;
    Cluster *cluster = start(LIST("--worker-timeout", "3"), CLUSTER_WORKERS);
    int killed = 0;
    int frozen = 0;
    long first = catch_worker(cluster, &killed);
    cluster_kill(&cluster->workers[killed]);
    long second = catch_worker(cluster, &frozen);
    expect_slow_result(cluster->daemon, first);
    expect_slow_result(cluster->daemon, second);

    kill(cluster->workers[frozen], SIGCONT);
    await_that(worker_logged(cluster, frozen, "\"job\",\"id\":%ld,", second));
    daemon_stop(cluster->daemon);
    expect_published_once(cluster->daemon, first);
    expect_published_once(cluster->daemon, second);
    cluster_free(cluster);
}

static const char *waiting(Daemon *daemon, long id) {
    const char *why = json_get_string(json_object_get(get_json(daemon, "/v1/jobs/%ld", id), "progress"), "waiting");
    return why ? why : "";
}

static void a_killed_broker_loses_nothing(void **state) {
    (void)state;
    Cluster *cluster = start(NULL, CLUSTER_WORKERS);
    Daemon *daemon = cluster->daemon;
    int worker = 0;
    long running = catch_worker(cluster, &worker);
    long published[6];
    for (size_t i = 0; i < sizeof published / sizeof *published; i++) {
        published[i] = submit(daemon, "small", "gne", "{}");
    }
    cluster_kill(&cluster->broker);
    kill(cluster->workers[worker], SIGCONT);
    long unpublished = submit(daemon, "small", "gne", "{}");
    await_that(strstr(waiting(daemon, unpublished), "NATS"));

    cluster_launch_broker(cluster);
    expect_slow_result(daemon, running);
    long expected = run_job(local, "small", "gne", "{}");
    expect_same(daemon, unpublished, expected);
    for (size_t i = 0; i < sizeof published / sizeof *published; i++) {
        expect_same(daemon, published[i], expected);
    }
    cluster_free(cluster);
}

static void signal_workers(const Cluster *cluster, int number) {
    for (int worker = 0; worker < CLUSTER_WORKERS; worker++) {
        kill(cluster->workers[worker], number);
    }
}

static void a_killed_daemon_loses_not_even_the_work_done(void **state) {
    (void)state;
    const char *const *patient = LIST("--worker-timeout", "120");
    Cluster *cluster = start(patient, CLUSTER_WORKERS);
    Daemon *daemon = cluster->daemon;
    int worker = 0;
    long running = catch_worker(cluster, &worker);
    signal_workers(cluster, SIGSTOP);
    long other = submit(daemon, "small", "roles", "{}");
    daemon_kill(daemon);
    signal_workers(cluster, SIGCONT);
    await_that(worker_logged(cluster, worker, "daemon_unavailable"));

    cluster_launch_daemon(cluster, patient);
    expect_slow_result(daemon, running);
    char again[64];
    snprintf(again, sizeof again, "\"id\":%ld,\"attempt\":2", running);
    assert_int_equal(logged_by_all(cluster, again), 0);
    expect_as_local(daemon, other, "small", "roles", "{}");
    cluster_free(cluster);
}

static void cancelling_and_stopping_reach_the_worker(void **state) {
    (void)state;
    Cluster *cluster = start(LIST("--worker-timeout", "3600"), 1);
    Daemon *daemon = cluster->daemon;
    long id = submit_slow_job(daemon);
    await_that(json_get_number(json_object_get(get_json(daemon, "/v1/jobs/%ld", id), "progress"), "fraction") > 0);
    cluster_stop_worker(cluster, 0);
    assert_string_equal(job_status(daemon, id), "queued");

    cluster_launch_worker(cluster, 0, NULL);
    await_that(worker_logged(cluster, 0, "job_started"));
    expect(200, http_post(daemon, "", "/v1/jobs/%ld/cancel", id));
    await_that(worker_logged(cluster, 0, "\"job\",\"id\":%ld,.*interrupted", id));
    assert_string_equal(job_status(daemon, id), "cancelled");

    id = submit_slow_job(daemon);
    await_that(worker_logged(cluster, 0, "job_started\",\"id\":%ld,", id));
    expect(204, http_delete(daemon, "/v1/graphs/large?cascade=true"));
    await_that(worker_logged(cluster, 0, "\"job\",\"id\":%ld,", id));
    run_job(daemon, "small", "gne", "{}");
    cluster_free(cluster);
}

static void a_job_goes_to_a_worker_that_has_the_memory(void **state) {
    (void)state;
    static const char WIDE[] = "{\"dimensions\": 128, \"outputs\": [\"features\"]}";
    static const char REQUEST[] = "{\"graph\": \"larger\", \"type\": \"gne\", \"params\": "
                                  "{\"dimensions\": 128, \"outputs\": [\"features\"]}}";
    Cluster *cluster = start(LIST("--worker-wait", "3600", "--memory", "8M"), 0);
    Daemon *daemon = cluster->daemon;
    long long needed =
        json_get_integer(expect(200, http_post(daemon, REQUEST, "/v1/jobs/estimate"))->json, "memory_bytes");
    char less[32];
    char enough[32];
    snprintf(less, sizeof less, "%lld", needed - 1);
    snprintf(enough, sizeof enough, "%lld", needed);

    long id = submit(daemon, "larger", "gne", WIDE);
    await_that(strstr(waiting(daemon, id), "no worker is connected"));
    cluster_launch_worker(cluster, 0, LIST("--memory", less));
    await_that(strstr(waiting(daemon, id), "no worker can take the job"));
    run_job(daemon, "small", "gne", "{}");
    cluster_launch_worker(cluster, 1, LIST("--memory", enough, "--threads", "8"));
    expect_as_local(daemon, id, "larger", "gne", WIDE);
    assert_int_equal(worker_logged(cluster, 0, "\"id\":%ld,", id), 0);

    cluster_stop_worker(cluster, 1);
    daemon_stop(daemon);
    cluster_launch_daemon(cluster, LIST("--worker-wait", "1"));
    const json_t *error = json_object_get(await_job(daemon, submit(daemon, "larger", "gne", WIDE)), "error");
    assert_string_equal(json_get_string(error, "code"), "out_of_memory");
    assert_non_null(strstr(json_get_string(error, "detail"), "more --memory"));
    cluster_free(cluster);
}

static void a_damaged_cache_is_fetched_again_and_a_full_one_trimmed(void **state) {
    (void)state;
    Cluster *cluster = start(NULL, 1);
    Daemon *daemon = cluster->daemon;
    long expected = run_job(local, "small", "gne", "{}");
    run_job(daemon, "small", "gne", "{}");
    shell(daemon, "truncate -s 1000 %s/worker0/*/*", daemon->folder);
    expect_same(daemon, submit(daemon, "small", "gne", "{}"), expected);
    shell(daemon, "printf damage | dd bs=1 seek=1000 conv=notrunc status=none of=$(ls %s/worker0/*/*)", daemon->folder);
    expect_same(daemon, submit(daemon, "small", "gne", "{}"), expected);
    assert_int_equal(worker_logged(cluster, 0, "fails its checksum"), 1);

    cluster_stop_worker(cluster, 0);
    cluster_launch_worker(cluster, 0, LIST("--max-cache", "1K"));
    run_job(daemon, "small", "roles", "{}");
    cluster_stop_worker(cluster, 0);
    assert_string_equal(shell(daemon, "find %s/worker0 -type f", daemon->folder)->body, "");
    cluster_free(cluster);
}

static const Reply *try_worker(Cluster *cluster, const char *server, const char *flags) {
    return shell(local, "%s worker --queue %s --server %s --data %s/cache %s 2>&1", daemon_program(), cluster->queue,
                 server, local->folder, flags);
}

static void refusals_say_what_to_change(void **state) {
    (void)state;
    Cluster *cluster = start(LIST("--max-upload", "10K"), 1);
    Daemon *daemon = cluster->daemon;
    const json_t *error = json_object_get(await_job(daemon, submit(daemon, "small", "gne", "{}")), "error");
    assert_string_equal(json_get_string(error, "code"), "too_large");
    assert_non_null(strstr(json_get_string(error, "detail"), "--max-upload"));

    const Reply *refused = try_worker(cluster, daemon->url, "--api-key " CLUSTER_READ_KEY);
    assert_true(refused->status == 1 && strstr(refused->body, "full key"));
    refused = try_worker(cluster, local->url, "");
    assert_true(refused->status == 1 && strstr(refused->body, "start it with --queue"));
    refused = try_worker(cluster, "127.0.0.1", "");
    assert_true(refused->status == 2 && strstr(refused->body, "--server must be"));
    expect_problem(409, "version_mismatch", "same release",
                   http_post(daemon, "{\"worker\": \"w\", \"version\": \"0\"}", "/v1/worker/pulse"));

    daemon->key = CLUSTER_READ_KEY;
    expect(403, http_post(daemon, "{}", "/v1/worker/pulse"));
    expect(403, http_post(daemon, "{}", "/v1/worker/jobs/1/claim"));
    expect(403, http_get(daemon, "/v1/worker/bundles/1?token=0"));
    expect(403, http_put(daemon, "x", "/v1/worker/jobs/1/result?attempt=1"));
    expect(403, http_post(daemon, "{}", "/v1/worker/jobs/1/end?attempt=1"));
    cluster_free(cluster);
}

static int setup(void **state) {
    daemon_setup(state);
    local = *state;
    add_graphs(local);
    return 0;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(results_equal_local_ones_on_every_shape),
        cmocka_unit_test(attributes_and_earlier_jobs_reach_the_worker),
        cmocka_unit_test(a_killed_or_frozen_worker_loses_nothing),
        cmocka_unit_test(a_killed_broker_loses_nothing),
        cmocka_unit_test(a_killed_daemon_loses_not_even_the_work_done),
        cmocka_unit_test(cancelling_and_stopping_reach_the_worker),
        cmocka_unit_test(a_job_goes_to_a_worker_that_has_the_memory),
        cmocka_unit_test(a_damaged_cache_is_fetched_again_and_a_full_one_trimmed),
        cmocka_unit_test(refusals_say_what_to_change),
    };
    return cmocka_run_group_tests(tests, setup, daemon_teardown);
}
