#include "server/remote/worker.h"

#include "core/base/parallel.h"
#include "server/base/files.h"
#include "server/base/log.h"
#include "server/data/file_bundle.h"
#include "server/remote/input_cache.h"

enum { ADDRESS_SIZE = 128 };

static const double FAREWELL_SECONDS = 2;

static const char *address_of(Lease lease, const char *what, char out[ADDRESS_SIZE]) {
    snprintf(out, ADDRESS_SIZE, "/v1/worker/jobs/%lld/%s?attempt=%lld", (long long)lease.job, what,
             (long long)lease.attempt);
    return out;
}

// The daemon grants a job that fits with one thread. Each further thread needs memory, and changes no result.
static void start_threads(Run *run, Plan *plan, unsigned most) {
    for (unsigned threads = most; threads > 1; threads = threads * 3 / 4) {
        run->pool = pool_new(threads);
        if (run->pool && plan_memory(plan, run) <= run->budget->limit) {
            return;
        }
        pool_free(run->pool);
        run->pool = NULL;
    }
}

static bool compute(Worker *worker, Attempt *attempt, CachedInputs *inputs, int file) {
    Run *run = &attempt->run;
    FileSink sink = file_sink(run, file);
    SCOPED(plan_free) Plan plan = {0};
    bool ok = plan_from_order(run, inputs->order, input_cache_open, inputs, &plan);
    if (ok) {
        start_threads(run, &plan, (unsigned)worker->config->threads);
        ok = lease_run(&plan, &sink.sink, &attempt->progress, inputs->order) && file_sink_finish(&sink);
        pool_free(run->pool);
    }
    return ok;
}

// The daemon's own shortage of memory or disk, and its limit on uploads, fail the job as they would fail a local one.
static bool deliver(Worker *worker, Attempt *attempt, int file, bool *daemon_failed) {
    char address[ADDRESS_SIZE];
    Answer answer = client_insist(&worker->client, &attempt->run,
                                  &(Call){address_of(attempt->lease, "result", address), .put = &file});
    if (answer_is(&answer, "conflict") || answer_is(&answer, "not_found")) {
        run_cancel(&attempt->run);
    } else if (answer.status != 204 && run_ok(&attempt->run)) {
        Error error = error_from_json(answer.json);
        *daemon_failed = answer_is(&answer, error_code(error.kind)) && error.kind != ERROR_MALFORMED;
        run_record(&attempt->run, error.kind, 0, "the daemon did not take the result: %s", error.message);
    }
    json_decref(answer.json);
    return answer.status == 204;
}

static LeaseEnd classify(const Error *error, bool daemon_failed) {
    bool own_disk = error->kind == ERROR_IO || error->kind == ERROR_DISK_FULL || error->kind == ERROR_MALFORMED;
    return error->kind == ERROR_CANCELLED ? LEASE_INTERRUPTED : own_disk && !daemon_failed ? LEASE_LOST : LEASE_FAILED;
}

// One try is enough: without it the lease lapses, and the job runs again.
static bool report_end(Worker *worker, Attempt *attempt, LeaseEnd end) {
    char address[ADDRESS_SIZE];
    json_auto_t *body = json_pack("{ss so so}", "outcome", LEASE_END_NAMES[end], "error",
                                  error_json(&attempt->run.error), "timings", progress_timings(&attempt->progress));
    Answer answer = client_call(&worker->client, &(Run){0},
                                &(Call){address_of(attempt->lease, "end", address), body, .seconds = FAREWELL_SECONDS});
    json_decref(answer.json);
    return answer.status == 204;
}

static void show_to_pulse(Worker *worker, Attempt *attempt) {
    LOCKED(&worker->lock);
    worker->attempt = attempt;
    if (attempt && !run_ok(worker->run)) {
        run_cancel(&attempt->run);
    }
}

static void log_attempt(const char *event, Lease lease, json_t *fields) {
    json_t *line = json_pack("{sI sI}", "id", (json_int_t)lease.job, "attempt", (json_int_t)lease.attempt);
    json_object_update_new(line, fields);
    log_event(json_has(line, "error") ? "warning" : "info", event, line);
}

AttemptOutcome worker_attempt(Worker *worker, const Offer *offer, const json_t *claim) {
    Attempt attempt = {.offer = offer, .lease = {offer->job, json_get_integer(claim, "attempt")}};
    budget_init(&attempt.budget, worker->config->memory);
    run_init(&attempt.run, NULL, &attempt.budget);
    progress_init(&attempt.progress);
    show_to_pulse(worker, &attempt);
    log_attempt("job_started", attempt.lease, json_object());

    CachedInputs inputs = {
        .folder = worker->folder, .client = &worker->client, .order = json_object_get(claim, "order")};
    bool daemon_failed = false;
    int file =
        files_make_folder(&attempt.run, worker->folder, 0700) ? files_nameless(&attempt.run, worker->folder) : -1;
    bool ok = file >= 0 && compute(worker, &attempt, &inputs, file);
    ok = ok && deliver(worker, &attempt, file, &daemon_failed);
    show_to_pulse(worker, NULL);

    LeaseEnd end = classify(&attempt.run.error, daemon_failed);
    bool ended = ok || (report_end(worker, &attempt, end) && end == LEASE_FAILED);
    bool faulted = !ok && end == LEASE_LOST;
    log_attempt("job", attempt.lease,
                json_pack("{ss sI sI so*}", "status", ok ? "succeeded" : LEASE_END_NAMES[end], "fetched",
                          (json_int_t)inputs.fetched, "peak_bytes", (json_int_t)attempt.budget.peak, "error",
                          ok || end == LEASE_INTERRUPTED ? NULL : error_json(&attempt.run.error)));
    files_close(&file);
    if (faulted) {
        input_cache_discard(&inputs);
    }
    if (inputs.fetched) {
        input_cache_trim(worker->folder, worker->config->max_cache);
    }
    return ended ? ATTEMPT_ENDED_JOB : faulted ? ATTEMPT_FAULTED : ATTEMPT_INTERRUPTED;
}
