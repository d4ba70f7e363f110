// What `orrery worker` calls.
#include "server/api/handlers.h"

#include "server/api/results.h"
#include "server/data/file_bundle.h"
#include "server/queue/lease.h"

#include <stdlib.h>

#define VERSION_FIELD \
    { "version", FIELD_TEXT, .help = "Must be the daemon's." }
#define MEMORY_FIELD \
    { "memory", FIELD_INTEGER, "Its `--memory`, in bytes.", .fallback = "0" }

const Field PULSE[] = {
    {"worker", FIELD_TEXT, "Its name.", .required = true},
    VERSION_FIELD,
    MEMORY_FIELD,
    {"job", FIELD_INTEGER, "0 for an idle worker.", .fallback = "0"},
    {"attempt", FIELD_INTEGER, "From the claim.", .fallback = "0"},
    {"phase", FIELD_TEXT, "As in a job's `progress`.", .fallback = "\"" PHASE_LOAD "\""},
    {"fraction", FIELD_NUMBER, "The same.", "0", .high = 1},
    {0},
};

const Field CLAIM[] = {VERSION_FIELD, MEMORY_FIELD, {0}};

const Field END[] = {
    {"outcome", FIELD_TEXT, "What becomes of the job.", "\"lost\"", .choices = LEASE_END_NAMES},
    {"error", FIELD_ANY, .help = "As in a job."},
    {"timings", FIELD_ANY, "The same.", .fallback = "{}"},
    {0},
};

bool check_queue(Request *request) {
    return request->app->publisher ||
           request_refuse(request, 409, "no_queue",
                          "this daemon runs its own jobs; start it with --queue to use workers");
}

static const json_t *read_body(Request *request, const Field *spec) {
    return owner_keep(&request->owner, fields_resolve(&request->run, spec, request->json));
}

// Results are the same bytes only within one release.
static bool check_version(Request *request, const json_t *body) {
    const char *version = json_get_string(body, "version");
    return body && ((version && strcmp(version, ORRERY_VERSION) == 0) ||
                    request_refuse(request, 409, "version_mismatch",
                                   "the daemon is release " ORRERY_VERSION "; run workers of the same release"));
}

bool take_pulse(Request *request) {
    App *app = request->app;
    request->quiet = true;
    const json_t *body = read_body(request, PULSE);
    if (!check_version(request, body)) {
        return false;
    }
    Pulse pulse = {.worker = json_get_string(body, "worker"),
                   .memory = (size_t)json_get_integer(body, "memory"),
                   .lease = {json_get_integer(body, "job"), json_get_integer(body, "attempt")},
                   .phase = job_phase_find(json_get_string(body, "phase")),
                   .fraction = json_get_number(body, "fraction")};
    if (!pulse.phase || strlen(pulse.worker) >= WORKER_NAME_SIZE) {
        return run_fail(&request->run, ERROR_INVALID,
                        "\"worker\" must be a name of under %d bytes, and \"phase\" a job's", WORKER_NAME_SIZE);
    }
    return respond_json(
        request, 200,
        json_pack("{sb so}", "wanted", lease_pulse(app->queue, &pulse), "channel", publisher_channel(app->publisher)));
}

bool claim_job(Request *request) {
    int64_t id = 0;
    request->quiet = true;
    const json_t *body = read_body(request, CLAIM);
    json_t *claim = check_version(request, body) && request_job_id(request, &id)
                        ? lease_claim(request->app->queue, &request->run, id, (size_t)json_get_integer(body, "memory"))
                        : NULL;
    return claim && respond_json(request, 200, claim);
}

bool get_bundle(Request *request) {
    BundleStream *stream = owner_alloc(&request->owner, sizeof *stream, NULL);
    Bundle *bundle = owner_alloc(&request->owner, sizeof *bundle, bundle_cleanup);
    int64_t id = strtoll(request_path(request, "bundle"), NULL, 10);
    if (!stream || !bundle || !store_open_bundle(request->app->store, &request->run, id, true, bundle)) {
        return false;
    }
    stream->bundle = bundle;
    return strcmp(json_get_string(request->query, "token"), bundle->directory.token) == 0
               ? respond_stream(request, "application/octet-stream", bundle_stream_next, stream, NULL)
               : run_fail(&request->run, ERROR_NOT_FOUND, "that input is from another database");
}

static bool read_lease(Request *request, Lease *out) {
    out->attempt = json_get_integer(request->query, "attempt");
    return request_job_id(request, &out->job);
}

bool check_lease(Request *request) {
    Lease lease;
    return check_queue(request) && read_lease(request, &lease) &&
           lease_check(request->app->queue, &request->run, lease);
}

bool put_result(Request *request) {
    Lease lease;
    return read_lease(request, &lease) && lease_deliver(request->app->queue, &request->run, lease, request->file) &&
           respond_empty(request, 204);
}

bool end_attempt(Request *request) {
    Lease lease;
    const json_t *body = read_body(request, END);
    const json_t *timings = json_object_get(body, "timings");
    Error why = error_from_json(json_object_get(body, "error"));
    return body && read_lease(request, &lease) && lease_check_timings(&request->run, timings) &&
           lease_end(request->app->queue, &request->run, lease, fields_choice(END, body, "outcome"), &why, timings) &&
           respond_empty(request, 204);
}
