// Workers behind faulty networks, passwords and TLS.
#include "tests/support/cluster.h"
#include "tests/support/samples.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct {
    FILE *input;
    char url[64];
} Relay;

// See relay.py for `behaviour`.
static Relay relay_start(Daemon *daemon, const char *scheme, const char *behaviour) {
    char command[PATH_MAX];
    shell(daemon, ": >%s/port", daemon->folder);
    snprintf(command, sizeof command, "python3 -B tests/support/relay.py %s/port %d %s", daemon->folder, daemon->port,
             behaviour);
    Relay relay = {.input = popen(command, "we")};
    const Reply *port = NULL;
    require(relay.input);
    await_that((port = shell(daemon, "cat %s/port", daemon->folder))->size);
    snprintf(relay.url, sizeof relay.url, "%s://localhost:%s", scheme, port->body);
    return relay;
}

static void no_stalled_or_broken_transfer_holds_a_job(void **state) {
    (void)state;
    static const char *const FAULTS[CLUSTER_WORKERS][2] = {{"stall /result", "did not take the result.*stalled"},
                                                           {"stall /bundles/", "could not fetch an input.*stalled"},
                                                           {"cut /result", "did not take the result.*cannot reach"}};
    Cluster *cluster = cluster_start(NULL);
    Daemon *daemon = cluster->daemon;
    Relay broker = relay_start(daemon, "tls", "greet 'INFO {\"tls_required\": true}'");
    Daemon *greeted = daemon_start(LIST("--queue", broker.url));
    Relay relays[CLUSTER_WORKERS];
    upload(daemon, "g", TWO_TRIANGLES);
    for (int worker = 0; worker < CLUSTER_WORKERS; worker++) {
        relays[worker] = relay_start(daemon, "http", FAULTS[worker][0]);
        cluster_launch_worker(cluster, worker, LIST("--server", relays[worker].url, "--idle-timeout", "1"));
    }
    enum { JOBS = 20 }; // so that each worker gets one, however late it starts
    for (int job = 0; job < JOBS; job++) {
        submit(daemon, "g", "gne", "{}");
    }
    for (int worker = 0; worker < CLUSTER_WORKERS; worker++) {
        await_that(worker_logged(cluster, worker, "\"lost\".*%s", FAULTS[worker][1]));
    }
    for (int worker = 0; worker < CLUSTER_WORKERS; worker++) {
        cluster_stop_worker(cluster, worker);
        pclose(relays[worker].input);
    }
    cluster_launch_worker(cluster, 0, NULL);
    for (long id = 1; id <= JOBS; id++) {
        const json_t *error = json_object_get(await_job(daemon, id), "error");
        require(json_is_null(error) || strcmp(json_get_string(error, "code"), "crashed") == 0);
    }
    await_that(strstr(daemon_log(greeted), "NATS server: Timeout"));
    pclose(broker.input);
    daemon_free(greeted);
    cluster_free(cluster);
}

// Past 256 MiB the daemon cannot wait for the end of a body to refuse it, and the sender sees only a reset.
static void a_result_that_the_disk_cannot_hold_is_refused_before_it_is_sent(void **state) {
    (void)state;
    Cluster *cluster = cluster_start(LIST("--max-upload", "1000000T", "--worker-timeout", "3600"));
    Daemon *daemon = cluster->daemon;
    upload(daemon, "g", TWO_TRIANGLES);
    submit(daemon, "g", "gne", "{}");
    expect(200, http_post(daemon, "{\"version\": \"" ORRERY_VERSION "\", \"memory\": 1000000000}",
                          "/v1/worker/jobs/1/claim"));
    int socket = raw_connect(daemon);
    raw_send(socket, "PUT /v1/worker/jobs/1/result?attempt=1 HTTP/1.1\r\nHost: localhost\r\nExpect: 100-continue\r\n"
                     "Authorization: Bearer " CLUSTER_KEY "\r\nContent-Length: 1000000000000000000\r\n\r\n");
    const Reply *reply = raw_receive(daemon, socket);
    require(reply->status == 507 && strstr(reply->body, "disk_full"));
    cluster_free(cluster);
}

static void a_job_that_cannot_be_planned_fails_rather_than_going_round(void **state) {
    (void)state;
    Cluster *cluster = cluster_start(NULL);
    Daemon *daemon = cluster->daemon;
    upload(daemon, "g", TWO_TRIANGLES);
    long id = submit(daemon, "g", "gne", "{}");
    edit_database(daemon, "UPDATE jobs SET params = '{\"dimensions\": -1}'");
    cluster_launch_worker(cluster, 0, NULL);
    await_that(strcmp(job_status(daemon, id), "failed") == 0);
    require(strstr(json_get_string(json_object_get(await_job(daemon, id), "error"), "detail"), "dimensions"));
    cluster_free(cluster);
}

#define PASSWORD "se,cr@t:\"/\\,x"

static void a_private_ca_and_any_password_work(void **state) {
    (void)state;
    Cluster *cluster = cluster_start(NULL);
    Daemon *daemon = cluster->daemon;
    char pem[sizeof daemon->folder + 16];
    char queue[256];
    char behaviour[256];
    snprintf(pem, sizeof pem, "%s/own.pem", daemon->folder);
    require(shell(daemon,
                  "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost "
                  "-addext subjectAltName=DNS:localhost -keyout - 2>/dev/null >%s",
                  pem)
                ->status == 0);
    daemon_stop(daemon);
    cluster_kill(&cluster->broker);
    cluster->broker_flags = LIST("--tls", "--tlscert", pem, "--tlskey", pem, "--user", "u", "--pass", PASSWORD);
    cluster_launch_broker(cluster);
    snprintf(queue, sizeof queue, "tls://u:%s@localhost:%d,tls://u:%s@localhost:%d", PASSWORD, cluster->broker_port,
             PASSWORD, cluster->broker_port);
    require(!daemon_try_launch(daemon, LIST("--queue", queue, "--queue-ca", "missing.pem")));
    require(strstr(daemon_log(daemon), "cannot read the CA in missing.pem"));
    cluster_launch_daemon(cluster, LIST("--queue", queue, "--queue-ca", pem));
    snprintf(behaviour, sizeof behaviour, "tls %s", pem);
    Relay proxy = relay_start(daemon, "https", behaviour);

    cluster_launch_worker(cluster, 0, LIST("--queue", queue, "--queue-ca", pem, "--server", proxy.url));
    cluster_launch_worker(cluster, 1, LIST("--queue", queue));
    await_that(worker_logged(cluster, 0, "self.signed.*--server-ca"));
    await_that(worker_logged(cluster, 1, "self.signed.*--queue-ca"));
    assert_int_equal(worker_logged(cluster, 1, "se,cr"), 0);
    cluster_stop_worker(cluster, 1);
    snprintf(behaviour, sizeof behaviour, "tls://u:%s@127.0.0.1:%d", PASSWORD, cluster->broker_port);
    cluster_launch_worker(cluster, 1, LIST("--queue", behaviour, "--queue-ca", pem));
    await_that(worker_logged(cluster, 1, "mismatch")); // the certificate is for another name

    cluster_launch_worker(cluster, 2,
                          LIST("--queue", queue, "--queue-ca", pem, "--server", proxy.url, "--server-ca", pem));
    upload(daemon, "g", TWO_TRIANGLES);
    run_job(daemon, "g", "gne", "{}");
    pclose(proxy.input);
    cluster_free(cluster);
}

int main(void) {
    setenv("TSAN_OPTIONS", "suppressions=tests/support/libnats.supp", true); // for the programs that it starts
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_stalled_or_broken_transfer_holds_a_job),
        cmocka_unit_test(a_result_that_the_disk_cannot_hold_is_refused_before_it_is_sent),
        cmocka_unit_test(a_job_that_cannot_be_planned_fails_rather_than_going_round),
        cmocka_unit_test(a_private_ca_and_any_password_work),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
