#include "server/remote/worker.h"

#include "server/base/log.h"

#include <signal.h>
#include <unistd.h>

static const double PULSE_SECONDS = 0.25, ANSWER_SECONDS = 3;

// Waiting would not cure these.
static const char *const FATAL_CODES[] = {"unauthorized", "forbidden",        "host_not_allowed",
                                          "no_queue",     "version_mismatch", NULL};

static json_t *describe(Worker *worker, Lease *lease) {
    json_t *pulse = json_pack("{so ss sI}", "worker", json_lossy_string(worker->name), "version", ORRERY_VERSION,
                              "memory", (json_int_t)worker->config->memory);
    LOCKED(&worker->lock);
    Attempt *attempt = worker->attempt;
    if (attempt) {
        *lease = attempt->lease;
        offer_hold(attempt->offer);
        json_object_update_new(pulse, progress_json(&attempt->progress, &attempt->run));
        json_object_update_new(
            pulse, json_pack("{sI sI}", "job", (json_int_t)lease->job, "attempt", (json_int_t)lease->attempt));
    }
    return pulse;
}

static void obey(Worker *worker, Lease lease, const Answer *answer) {
    const json_t *channel = answer->status == 200 ? json_object_get(answer->json, "channel") : NULL;
    const char *stream = json_get_string(channel, "stream");
    const char *consumer = json_get_string(channel, "consumer");
    LOCKED(&worker->lock);
    worker->channel = (Channel){0};
    if (stream && consumer) {
        snprintf(worker->channel.stream, CHANNEL_NAME_SIZE, "%s", stream);
        snprintf(worker->channel.consumer, CHANNEL_NAME_SIZE, "%s", consumer);
    }
    Attempt *attempt = worker->attempt;
    if (attempt && attempt->lease.job == lease.job && attempt->lease.attempt == lease.attempt &&
        json_is_false(json_object_get(answer->json, "wanted"))) {
        run_cancel(&attempt->run);
    }
    pthread_cond_broadcast(&worker->changed);
}

static void beat(Worker *worker, Client *client, LogState *health) {
    Lease lease = {0};
    json_auto_t *pulse = describe(worker, &lease);
    Answer answer = client_call(client, worker->run, &(Call){"/v1/worker/pulse", pulse, .seconds = ANSWER_SECONDS});
    const char *detail = json_get_string(answer.json, "detail");
    worker->client.daemon_away = answer.status != 200;
    obey(worker, lease, &answer);
    if (choice_index(FATAL_CODES, json_get_string(answer.json, "code")) >= 0) {
        run_record(worker->run, ERROR_INVALID, 0, "the daemon refuses this worker: %s",
                   answer.status == 401 || answer.status == 403 ? "give it the daemon's full key with --api-key"
                                                                : detail);
        kill(getpid(), SIGTERM);
    } else if (run_ok(worker->run)) {
        Run outcome = {0};
        if (!json_object_get(answer.json, "wanted")) {
            run_record(&outcome, ERROR_IO, 0, "%s", detail ? detail : "what is at --server is not an Orrery daemon");
        }
        log_state(health, "daemon", &outcome);
    }
    json_decref(answer.json);
}

void *worker_pulse(void *argument) {
    Worker *worker = argument;
    Client client = {.config = worker->config};
    LogState health = {0};
    while (run_ok(worker->run)) {
        beat(worker, &client, &health);
        worker_pause(worker, PULSE_SECONDS);
    }
    client_close(&client);
    broker_leave_thread();
    return NULL;
}
