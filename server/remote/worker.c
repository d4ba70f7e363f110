#include "server/remote/worker.h"

#include "core/base/util.h"
#include "core/linalg/dense.h"
#include "server/base/clock.h"
#include "server/base/files.h"
#include "server/base/log.h"
#include "server/base/signals.h"
#include "server/commands/commands.h"
#include "server/remote/input_cache.h"

#include <inttypes.h>
#include <sys/random.h>
#include <unistd.h>

static const double RETRY_SECONDS = 0.25, CLAIM_SECONDS = 30;

// A job that this worker cannot have comes round again, less often each time.
static const double RETURN_STEP_SECONDS = 0.05, LONGEST_RETURN_SECONDS = 2;

// A worker with a bad disk or bad memory must not use up the attempts of every job, so it rests, longer each time.
static const double FIRST_REST_SECONDS = 1, LONGEST_REST_SECONDS = 300;

typedef struct {
    Worker *worker;
    Broker broker;
    Channel channel; // subscribed to
    double rest;
} Station;

void worker_pause(Worker *worker, double seconds) {
    double deadline = clock_now() + seconds;
    LOCKED(&worker->lock);
    while (run_ok(worker->run) && clock_wait(&worker->changed, &worker->lock, deadline)) {
    }
}

// Waits for there to be one, unless the worker stops.
static Channel current_channel(Worker *worker) {
    LOCKED(&worker->lock);
    while (run_ok(worker->run) && !worker->channel.stream[0]) {
        pthread_cond_wait(&worker->changed, &worker->lock);
    }
    return worker->channel;
}

static Answer claim(Worker *worker, int64_t job) {
    char address[64];
    snprintf(address, sizeof address, "/v1/worker/jobs/%lld/claim", (long long)job);
    json_auto_t *body = json_pack("{ss sI}", "version", ORRERY_VERSION, "memory", (json_int_t)worker->config->memory);
    return client_call(&worker->client, worker->run, &(Call){address, body, .seconds = CLAIM_SECONDS});
}

static void take_offer(Station *station, Offer *offer) {
    Worker *worker = station->worker;
    Answer answer = claim(worker, offer->job);
    bool granted = answer.status == 200;
    AttemptOutcome outcome = granted                           ? worker_attempt(worker, offer, answer.json)
                             : answer_is(&answer, "not_found") ? ATTEMPT_ENDED_JOB
                                                               : ATTEMPT_INTERRUPTED;
    json_decref(answer.json);
    if (outcome == ATTEMPT_ENDED_JOB) {
        offer_finish(offer);
    } else {
        offer_return(offer, MIN((double)offer->deliveries * RETURN_STEP_SECONDS, LONGEST_RETURN_SECONDS));
    }
    if (outcome == ATTEMPT_FAULTED) {
        station->rest = MIN(MAX(2 * station->rest, FIRST_REST_SECONDS), LONGEST_REST_SECONDS);
        worker_pause(worker, station->rest);
    } else if (granted) {
        station->rest = 0;
    }
}

static bool tune_in(Station *station, Run *run, const Channel *channel) {
    if (station->broker.subscription && memcmp(channel, &station->channel, sizeof *channel) == 0) {
        return true;
    }
    broker_close(&station->broker);
    station->channel = *channel;
    return broker_connect(&station->broker, run, station->worker->config) &&
           broker_subscribe(&station->broker, run, channel);
}

static void *work(void *argument) {
    Worker *worker = argument;
    Station station = {.worker = worker};
    LogState health = {0};
    for (Channel channel = current_channel(worker); run_ok(worker->run); channel = current_channel(worker)) {
        Run run = {0};
        Offer offer;
        bool offered = tune_in(&station, &run, &channel) && broker_fetch(&station.broker, &run, &offer);
        log_state(&health, "queue", &run);
        if (offered && run_ok(worker->run)) {
            take_offer(&station, &offer);
        } else if (offered) {
            offer_return(&offer, RETURN_STEP_SECONDS);
        } else if (!run_ok(&run)) {
            broker_close(&station.broker);
            worker_pause(worker, RETRY_SECONDS);
        }
    }
    broker_close(&station.broker);
    broker_leave_thread();
    client_close(&worker->client);
    return NULL;
}

// In containers, host names and process ids can both repeat.
static void choose_name(Worker *worker) {
    char host[HOST_NAME_MAX + 1] = "";
    uint32_t random = 0;
    gethostname(host, sizeof host - 1);
    (void)!getrandom(&random, sizeof random, 0);
    snprintf(worker->name, sizeof worker->name, "%s-%08" PRIx32, host, random);
}

static bool prepare_folder(Worker *worker, Run *run) {
    bool made = files_join(run, worker->folder, worker->config->data, "orrery.inputs") &&
                files_make_folder(run, worker->folder, 0700);
    SCOPED(files_close) int trial = made ? files_nameless(run, worker->folder) : -1;
    if (trial >= 0) {
        input_cache_trim(worker->folder, worker->config->max_cache);
    }
    return trial >= 0;
}

static void stop(Worker *worker) {
    LOCKED(&worker->lock);
    run_cancel(worker->run);
    if (worker->attempt) {
        run_cancel(&worker->attempt->run);
    }
    pthread_cond_broadcast(&worker->changed);
}

bool command_worker(Run *run, Config *config) {
    Worker worker = {.config = config,
                     .run = run,
                     .client = {.config = config},
                     .lock = PTHREAD_MUTEX_INITIALIZER,
                     .changed = PTHREAD_COND_INITIALIZER};
    choose_name(&worker);
    if (curl_global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK) {
        return run_fail(run, ERROR_IO, "cannot start libcurl");
    }
    if (!signals_catch(run) || !prepare_folder(&worker, run)) {
        return false;
    }
    log_event("info", "started",
              json_pack("{ss so sI sI ss}", "version", ORRERY_VERSION, "worker", json_lossy_string(worker.name),
                        "threads", (json_int_t)config->threads, "memory_bytes", (json_int_t)config->memory,
                        "blas_kernels", dense_kernel_name()));
    pthread_t threads[2];
    size_t started = 0;
    while (started < COUNT_OF(threads) &&
           pthread_create(&threads[started], NULL, started ? work : worker_pulse, &worker) == 0) {
        started++;
    }
    if (started == COUNT_OF(threads)) {
        signals_await();
        log_event("info", "stopping", json_object());
    } else {
        run_record(run, ERROR_IO, 0, "cannot start a thread");
    }
    stop(&worker);
    while (started > 0) {
        pthread_join(threads[--started], NULL);
    }
    return run->error.kind == ERROR_CANCELLED;
}
