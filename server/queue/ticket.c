#include "server/queue/ticket.h"

#include "core/base/memory.h"
#include "core/base/util.h"
#include "server/base/log.h"

Ticket *ticket_find(const struct Tickets *tickets, int64_t id) {
    Ticket *ticket = TAILQ_FIRST(tickets);
    while (ticket && ticket->id != id) {
        ticket = TAILQ_NEXT(ticket, link);
    }
    return ticket;
}

void ticket_start(Queue *queue, Ticket *ticket) {
    TAILQ_REMOVE(&queue->queued, ticket, link);
    TAILQ_INSERT_TAIL(&queue->running, ticket, link);
    queue->queued_count--;
    queue->running_count++;
    queue->large_running += !ticket->small;
    run_init(&ticket->run, queue->setup.pool, &ticket->budget);
    progress_init(&ticket->progress);
}

void ticket_stop(Queue *queue, Ticket *ticket) {
    TAILQ_REMOVE(&queue->running, ticket, link);
    queue->running_count--;
    queue->large_running -= !ticket->small;
    pthread_cond_broadcast(&queue->ended);
}

bool ticket_has_room(const Queue *queue, Run *why, const Ticket *ticket) {
    return ticket->disk <= store_room(queue->setup.store) ||
           run_fail(
               why, ERROR_DISK_FULL,
               "the disk is full: the job starts once %s are free; delete graphs or jobs, or give --data more room",
               memory_describe(ticket->disk).text);
}

void ticket_pause_alike(Queue *queue, const Ticket *ticket) {
    size_t margin = ticket->memory / 8;
    for (Ticket *other = ticket->disk > LEAST_ROOM ? TAILQ_FIRST(&queue->queued) : NULL; other;
         other = TAILQ_NEXT(other, link)) {
        if (other->type == ticket->type && other->memory + margin >= ticket->memory &&
            other->memory <= ticket->memory + margin) {
            other->disk = MAX(other->disk, ticket->disk);
        }
    }
}

void ticket_report(const QueueSetup *setup, int64_t id, const JobType *type, const char *status,
                   const JobOutcome *outcome, size_t peak) {
    double seconds = 0;
    for (size_t i = 0; type && type->phases[i]; i++) {
        seconds += json_get_number(outcome->timings, type->phases[i]);
    }
    metrics_count_job(setup->metrics, type ? type->name : "unknown", status, seconds);
    log_event(outcome->error ? "warning" : "info", "job",
              json_pack("{sI ss? ss sf so* sO*}", "id", (json_int_t)id, "type", type ? type->name : NULL, "status",
                        status, "seconds", seconds, "peak_bytes", peak ? json_integer((json_int_t)peak) : NULL, "error",
                        outcome->error));
}

// Records a failure, or the interruption that a cancelled run stands for. False if the store refused.
static bool record_failure(const QueueSetup *setup, int64_t id, int64_t attempt, const JobOutcome *outcome) {
    Run run = {.budget = setup->budget};
    if (outcome->error) {
        store_end_job(setup->store, &run, id, attempt, outcome);
    } else {
        store_requeue_job(setup->store, &run, id, attempt);
    }
    return run_ok(&run);
}

bool ticket_refuse(const QueueSetup *setup, int64_t id, const Error *error) {
    json_auto_t *reason = error_json(error);
    JobOutcome outcome = {.error = reason};
    bool recorded = record_failure(setup, id, 0, &outcome);
    ticket_report(setup, id, NULL, "failed", &outcome, 0);
    return recorded;
}

bool ticket_attempt(Ticket *ticket, const QueueSetup *setup) {
    Run *run = &ticket->run;
    Run starting = {.budget = setup->budget};
    int64_t attempt = store_start_job(setup->store, &starting, ticket->id);
    if (!attempt) {
        return run_ok(&starting);
    }
    ticket->attempt = attempt;

    SCOPED(plan_free) Plan plan = {0};
    StoreSink sink = store_sink(setup->store, run);
    bool ok = plan_stored(setup->store, run, ticket->id, &plan);
    json_auto_t *summary = ok ? plan_run(&plan, run, &sink.sink, &ticket->progress) : NULL;

    json_auto_t *timings = progress_timings(&ticket->progress);
    JobOutcome outcome = {.result = &sink, .timings = timings, .summary = summary};
    ok = summary && store_end_job(setup->store, run, ticket->id, attempt, &outcome);
    store_sink_close(&sink);
    bool no_room = !run_ok(run) && run->error.kind == ERROR_DISK_FULL;
    ticket->disk = LEAST_ROOM + (no_room ? store_room_for(sink.offered) : 0);
    json_auto_t *error = NULL;
    if (!ok) {
        error = run_ok(run) || run->error.kind == ERROR_CANCELLED ? NULL : error_json(&run->error);
        outcome = (JobOutcome){.timings = timings, .error = error};
    }
    bool recorded = ok || record_failure(setup, ticket->id, attempt, &outcome);
    const char *status = ok ? "succeeded" : error ? "failed" : "interrupted";
    ticket_report(setup, ticket->id, plan.type, status, &outcome, ticket->budget.peak);

    return recorded;
}
