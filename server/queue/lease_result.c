// A worker's result, and how the daemon takes it in.
#include "server/queue/lease.h"

#include "server/base/clock.h"
#include "server/data/file_bundle.h"
#include "server/queue/ticket.h"

#include <stdlib.h>

enum { REPORT_MAX_BYTES = 4 << 20 };

static const double LONGEST_PHASE_SECONDS = 1e9;

bool lease_check_timings(Run *run, const json_t *timings) {
    bool ok = json_is_object(timings);
    for (JsonMember phase = {0}; json_next_member(timings, &phase);) {
        ok &= job_phase_find(phase.name) && json_is_number(phase.value) && json_number_value(phase.value) >= 0 &&
              json_number_value(phase.value) <= LONGEST_PHASE_SECONDS;
    }
    return ok || run_fail(run, ERROR_MALFORMED, "\"timings\" must give the seconds in each phase");
}

bool lease_run(Plan *plan, Sink *sink, Progress *progress, const json_t *order) {
    json_t *summary = plan_run(plan, sink->run, sink, progress);
    json_auto_t *report =
        json_pack("{sO so so?}", "order", order, "timings", progress_timings(progress), "summary", summary);
    char *text = json_dumps(report, JSON_COMPACT);
    bool ok = text ? sink_put(sink, RESULT_REPORT, text, strlen(text), 1) : run_fail_memory(sink->run);
    free(text);
    return ok;
}

static json_t *read_report(Transfer *check) {
    size_t size = bundle_rows(check->bundle, RESULT_REPORT);
    bool ok = verify_that(check, size <= REPORT_MAX_BYTES, RESULT_REPORT) &&
              transfer_arrays(check, STORED({RESULT_REPORT, .rows = size, .row_bytes = 1}));
    const char *text = ok ? bundle_load(check->bundle, RESULT_REPORT, NULL) : NULL;
    return text ? json_loadb(text, size, JSON_REJECT_DUPLICATES, NULL) : NULL;
}

// A job's id and attempt can come round again in a new or restored database, which the order tells apart.
static bool verify(Plan *plan, Transfer *check, const json_t *report) {
    Run *run = check->bundle->run;
    Job job = plan_job(plan, run);
    job.summary = json_object_get(report, "summary");
    json_auto_t *order = plan_order(plan);
    bool ok = verify_that(check, json_equal(order, json_object_get(report, "order")), RESULT_REPORT) &&
              lease_check_timings(run, json_object_get(report, "timings")) && plan->type->verify(&job, check) &&
              verify_nothing_else(check);
    bundle_unload(check->bundle);
    return ok;
}

static bool publish(Queue *queue, Lease lease, const Plan *plan, Bundle *result, json_t *report, double started) {
    const QueueSetup *setup = &queue->setup;
    Run *run = result->run;
    StoreSink sink = store_sink(setup->store, run);
    for (size_t i = 0; i < result->directory.count && run_ok(run); i++) {
        if (strcmp(result->directory.arrays[i].name, RESULT_REPORT) != 0) {
            sink_copy(&sink.sink, result, &result->directory.arrays[i]);
        }
    }
    json_t *timings = json_object_get(report, "timings");
    const char *phase = PHASE_STORE;
    json_object_set_new(timings, phase, progress_seconds(json_get_number(timings, phase) + clock_now() - started));
    JobOutcome outcome = {.result = &sink, .timings = timings, .summary = json_object_get(report, "summary")};
    bool ok =
        run_ok(run) && (store_end_job(setup->store, run, lease.job, lease.attempt, &outcome) || lease_report_over(run));
    store_sink_close(&sink);
    if (ok) {
        ticket_report(setup, lease.job, plan->type, "succeeded", &outcome, 0);
        lease_release(queue, lease, true);
    }
    return ok;
}

static bool take_in(Queue *queue, Run *run, Lease lease, int file) {
    double started = clock_now();
    SCOPED(plan_free) Plan plan = {0};
    SCOPED(bundle_close) Bundle result = {0};
    if (!lease_check(queue, run, lease) || !plan_stored(queue->setup.store, run, lease.job, &plan) ||
        !file_bundle_open(run, file, &result)) {
        return false;
    }
    Transfer check = {.bundle = &result, .checking = true};
    json_auto_t *report = read_report(&check);
    return verify(&plan, &check, report) && publish(queue, lease, &plan, &result, report, started);
}

bool lease_deliver(Queue *queue, Run *run, Lease lease, int file) {
    bool ok = take_in(queue, run, lease, file);
    if (!ok && run->error.kind == ERROR_MALFORMED) {
        lease_end(queue, &(Run){.budget = run->budget}, lease, LEASE_LOST, &run->error, NULL);
    }
    return ok;
}
