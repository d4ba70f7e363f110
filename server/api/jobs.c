#include "server/api/handlers.h"

#include "core/base/util.h"
#include "server/api/results.h"
#include "server/api/table_reply.h"
#include "server/base/clock.h"
#include "server/tables/encode.h"

#include <stdlib.h>

enum { LONGEST_WAIT_SECONDS = 86400 };

static const double EVENT_SECONDS = 0.1, HEARTBEAT_SECONDS = 15;

static const char *const STATUSES[] = {"queued", "running", "succeeded", "failed", "cancelled", NULL};

#define WAIT_FIELD                                                                               \
    {                                                                                            \
        "wait", FIELD_NUMBER, "Seconds to wait for the job to end. `Prefer: wait=N` works too.", \
            .high = LONGEST_WAIT_SECONDS                                                         \
    }

const Field WAIT_QUERY[] = {WAIT_FIELD, {0}};

const Field SUBMIT_QUERY[] = {
    WAIT_FIELD,
    {"keep", FIELD_INTEGER,
     "Once the job succeeds, delete all but this many of the newest finished jobs of its type on its graph.", .low = 1},
    {0},
};

const Field JOBS_QUERY[] = {{"graph", FIELD_TEXT, .help = "Only this graph's."},
                            {"type", FIELD_TEXT, "Only those of this type.", .choices = JOB_TYPE_NAMES},
                            {"status", FIELD_TEXT, "Only those in this state.", .choices = STATUSES},
                            PAGE_FIELDS,
                            {0}};

const Field JOB_COLUMNS[] = {
    {"id", FIELD_INTEGER, .help = "Never reused."},
    {"graph", .kind = FIELD_TEXT},
    {"type", FIELD_TEXT, .choices = JOB_TYPE_NAMES},
    {"params", FIELD_OBJECT, .title = "JobParams"},
    {"status", FIELD_TEXT, .choices = STATUSES},
    {"progress", FIELD_OBJECT,
     .members = FIELDS({"phase", FIELD_TEXT, .title = "Phase", .nullable = true},
                       {"fraction", FIELD_NUMBER, .help = "Of the whole job."},
                       {"waiting", FIELD_TEXT, "What keeps a queued job from starting.", .optional = true})},
    {"created_at", FIELD_TEXT, .title = "Time"},
    {"started_at", FIELD_TEXT, .title = "Time", .nullable = true},
    {"finished_at", FIELD_TEXT, .title = "Time", .nullable = true},
    {"timings", FIELD_OBJECT, .title = "Timings", .nullable = true},
    {"summary", FIELD_OBJECT, .title = "JobSummary", .nullable = true},
    {"error", FIELD_OBJECT, .title = "Error", .nullable = true},
    {"links", FIELD_MAP, "The addresses of the job, its events and its results.",
     .members = FIELDS({"", .kind = FIELD_TEXT})},
    {"version", FIELD_INTEGER, .help = "Of the graph, when the job was submitted."},
    {0},
};

static bool is_open(const json_t *job) {
    return job_status_is_open(json_get_string(job, "status"));
}

static json_t *links_of(const json_t *job, bool succeeded) {
    long long id = json_get_integer(job, "id");
    const JobType *type = job_type_find(json_get_string(job, "type"));
    json_t *links = json_pack("{so so}", "self", json_sprintf("/v1/jobs/%lld", id), "events",
                              json_sprintf("/v1/jobs/%lld/events", id));
    for (const Result *const *result = type && succeeded ? type->results : NULL; result && *result; result++) {
        if (job_type_offers(type, json_object_get(job, "params"), *result, REACH_LINKED)) {
            json_object_set_new(links, (*result)->name, json_sprintf("/v1/jobs/%lld/%s", id, (*result)->name));
        }
    }
    return links;
}

// A job of an earlier release lacks the members that were added since.
static void complete_summary(json_t *job) {
    const JobType *type = job_type_find(json_get_string(job, "type"));
    json_t *summary = json_object_get(job, "summary");
    for (const Field *field = type ? type->summary : NULL; json_is_object(summary) && field && field->name; field++) {
        if (field->nullable && !json_object_get(summary, field->name)) {
            json_object_set_new(summary, field->name, json_null());
        }
    }
}

// Adds what the store does not know.
static void complete(Request *request, json_t *job) {
    json_t *obstacle = is_open(job) ? queue_obstacle(request->app->queue, json_get_integer(job, "id")) : NULL;
    if (obstacle) { // after a crash, a full disk may have kept this from being stored
        json_object_update_new(job, json_pack("{ss sn}", "status", "queued", "started_at"));
    }
    const char *status = json_get_string(job, "status");
    bool succeeded = strcmp(status, "succeeded") == 0;
    bool running = strcmp(status, "running") == 0;
    json_t *progress = running ? queue_progress(request->app->queue, json_get_integer(job, "id")) : NULL;
    if (!progress) { // a running job that the queue has let go of ended a moment ago
        progress =
            json_pack("{ss? sf}", "phase", running ? PHASE_STORE : NULL, "fraction", succeeded || running ? 1.0 : 0.0);
    }
    if (obstacle) {
        json_object_set_new(progress, "waiting", obstacle);
    }
    json_object_set_new(job, "progress", progress);
    json_object_set_new(job, "links", links_of(job, succeeded));
    complete_summary(job);
}

static json_t *describe(Request *request, int64_t id) {
    json_t *job = store_describe_job(request->app->store, &request->run, id);
    if (job) {
        complete(request, job);
    }
    return job;
}

// The job once it has ended, or as it is when the time is up, the client has gone or the daemon is stopping.
static json_t *await(Request *request, int64_t id, double seconds) {
    double deadline = clock_now() + seconds;
    json_t *job = describe(request, id);
    for (bool waiting = seconds > 0; waiting && job && is_open(job);) {
        waiting = queue_wait(request->app->queue, id, MIN(deadline, clock_now() + 1)) && clock_now() < deadline &&
                  !request_abandoned(request);
        json_decref(job);
        job = describe(request, id);
    }
    return job;
}

// A preference is a hint, so RFC 7240 has a wrong one ignored.
static double seconds_to_wait(Request *request) {
    char value[REQUEST_HEADER_SIZE];
    bool preferred = !json_has(request->query, "wait") &&
                     header_parameter(request_header_list(request, "Prefer"), ',', "wait", value) &&
                     !value[strspn(value, "0123456789")];
    return preferred ? MIN(strtod(value, NULL), LONGEST_WAIT_SECONDS) : json_get_number(request->query, "wait");
}

static bool has_room(Request *request, const Plan *plan) {
    const App *app = request->app;
    if (queue_fit(app->queue, plan).refused) {
        request_set_problem(request, 422, "job_too_large");
        return plan_fits(&request->run, plan, app->budget.limit);
    }
    if (queue_length(app->queue).queued >= app->config->max_queue) {
        respond_header(request, "Retry-After", "5");
        return request_refuse(request, 429, "queue_full",
                              "%llu jobs are waiting; try again later, or raise --max-queue",
                              (unsigned long long)app->config->max_queue);
    }
    return true;
}

// A repeat gets its job even if there is no room for another, or if what it named has gone since.
static int64_t accept_job(Request *request, JobTerms terms) {
    Store *store = request->app->store;
    SCOPED(plan_free) Plan plan = {0};
    Run *run = &request->run;
    bool planned = plan_request(store, run, request->json, &plan);
    if (!plan.asked) {
        return 0;
    }
    Run lookup = {.budget = run->budget};
    NewJob job = plan_record(&plan, terms);
    int64_t id = store_find_repeated_job(store, planned ? run : &lookup, &job);
    if (id) {
        run_recover(run);
        return id;
    }
    return run_ok(run) && has_room(request, &plan) ? queue_submit(request->app->queue, run, &plan, terms) : 0;
}

bool submit_job(Request *request) {
    JobTerms terms = {.keep = json_get_integer(request->query, "keep")};
    double seconds = seconds_to_wait(request);
    int64_t id = request_idempotency_key(request, &terms.idempotency_key) ? accept_job(request, terms) : 0;
    json_t *job = id ? await(request, id, seconds) : NULL;
    if (!job) {
        return false;
    }
    respond_header(request, "Location", "/v1/jobs/%lld", (long long)id);
    return respond_json(request, seconds > 0 && !is_open(job) ? 200 : 202, job);
}

bool estimate_job(Request *request) {
    SCOPED(plan_free) Plan plan = {0};
    bool ok = plan_request(request->app->store, &request->run, request->json, &plan);
    QueueFit fit = queue_fit(request->app->queue, &plan);
    return ok && respond_json(request, 200,
                              json_pack("{sI sI sb sO}", "memory_bytes", (json_int_t)fit.needed, "budget_bytes",
                                        (json_int_t)fit.available, "fits", fit.needed <= fit.available, "params",
                                        plan.params));
}

static bool list(Request *request, Listing *listing) {
    JobFilter filter = {json_get_string(request->query, "graph"), json_get_string(request->query, "type"),
                        json_get_string(request->query, "status")};
    return store_list_jobs(request->app->store, &request->run, &filter, listing);
}

bool list_jobs(Request *request) {
    return respond_listing(request, list, JOB_COLUMNS, complete);
}

bool get_job(Request *request) {
    int64_t id = 0;
    json_t *job = request_job_id(request, &id) ? await(request, id, seconds_to_wait(request)) : NULL;
    return job && respond_json(request, 200, job);
}

#define LAST_EVENT "end"

typedef struct {
    Request *request;
    int64_t id;
    json_t *last;
    unsigned long long sent; // the id of the last event
} Watch;

static void free_watch(void *watch) {
    json_decref(((Watch *)watch)->last);
}

static bool produce_event(void *context, Buffer *out, bool *finished) {
    Watch *watch = context;
    Request *request = watch->request;
    double heartbeat = clock_now() + MIN(HEARTBEAT_SECONDS, (double)request->app->config->idle_timeout / 2);
    do {
        if (watch->last && !queue_wait(request->app->queue, watch->id, clock_now() + EVENT_SECONDS)) {
            *finished = true;
        }
        json_t *job = describe(request, watch->id);
        bool changed = job && !json_equal(job, watch->last);
        json_decref(watch->last);
        watch->last = job;
        if (!job) {
            return false;
        }
        *finished |= !is_open(job) || request_abandoned(request);
        if (changed) {
            buffer_printf(out, is_open(job) ? "id: %llu\ndata: " : "id: " LAST_EVENT "\ndata: ", ++watch->sent);
            encode_json_value(job, out);
            return buffer_append_text(out, "\n\n");
        }
    } while (!*finished && clock_now() < heartbeat);
    return buffer_append_text(out, ":\n\n");
}

bool get_job_events(Request *request) {
    Watch *watch = owner_alloc(&request->owner, sizeof *watch, free_watch);
    if (!watch || !request_job_id(request, &watch->id)) {
        return false;
    }
    // An EventSource comes back whenever a stream ends, until it is told that there is no more.
    const char *seen = request_header(request, "Last-Event-ID");
    StoredResult job;
    if (seen && strcmp(seen, LAST_EVENT) == 0 &&
        store_find_result(request->app->store, &request->run, watch->id, &job) && !job_status_is_open(job.status)) {
        return respond_empty(request, 204);
    }
    watch->request = request;
    watch->sent = seen ? strtoull(seen, NULL, 10) : 0;
    respond_header(request, "X-Accel-Buffering", "no");
    return respond_stream(request, "text/event-stream", produce_event, watch, NULL);
}

bool cancel_job(Request *request) {
    int64_t id = 0;
    if (!request_job_id(request, &id)) {
        return false;
    }
    if (store_cancel_job(request->app->store, &request->run, id)) {
        queue_drop_job(request->app->queue, id);
    }
    json_t *job = describe(request, id);
    return job && respond_json(request, 200, job);
}

bool delete_job(Request *request) {
    int64_t id = 0;
    if (!request_job_id(request, &id) || !store_delete_job(request->app->store, &request->run, id)) {
        return false;
    }
    queue_drop_job(request->app->queue, id);
    store_await_sweep(request->app->store);
    return respond_empty(request, 204);
}
