#include "server/queue/lease.h"

#include "core/base/util.h"
#include "server/base/clock.h"
#include "server/queue/ticket.h"

#include <stdlib.h>

const char *const LEASE_END_NAMES[] = {
    [LEASE_FAILED] = "failed", [LEASE_INTERRUPTED] = "interrupted", [LEASE_LOST] = "lost", NULL};

// Needs the lock.
static Ticket *find_lease(Queue *queue, Lease lease) {
    Ticket *ticket = ticket_find(&queue->running, lease.job);
    return ticket && ticket->attempt == lease.attempt ? ticket : NULL;
}

void lease_begin(Queue *queue, Ticket *ticket, int64_t attempt) {
    ticket_start(queue, ticket);
    ticket->attempt = attempt;
    ticket->heard = clock_now();
}

void lease_release(Queue *queue, Lease lease, bool job_ended) {
    LOCKED(&queue->lock);
    Ticket *ticket = find_lease(queue, lease);
    if (!ticket) {
        return;
    }
    ticket_stop(queue, ticket);
    if (job_ended) {
        free(ticket);
    } else {
        TAILQ_INSERT_HEAD(&queue->queued, ticket, link);
        queue->queued_count++;
    }
}

bool lease_pulse(Queue *queue, const Pulse *pulse) {
    LOCKED(&queue->lock);
    fleet_hear(&queue->fleet, pulse->worker, pulse->memory);
    Ticket *ticket = pulse->lease.attempt ? find_lease(queue, pulse->lease) : NULL;
    if (ticket) {
        ticket->heard = clock_now();
        progress_set(&ticket->progress, pulse->phase, pulse->fraction);
    }
    return ticket != NULL;
}

bool lease_check(Queue *queue, Run *run, Lease lease) {
    LOCKED(&queue->lock);
    return (lease.attempt && find_lease(queue, lease)) || lease_report_over(run);
}

bool lease_report_over(Run *run) {
    return run_fail(run, ERROR_CONFLICT, "this attempt is over: the job has ended, or has gone to another worker");
}

// Moves the ticket to the running ones as attempt 0, which keeps other claims away while the store is asked.
static bool reserve(Queue *queue, Run *run, int64_t job, size_t memory) {
    LOCKED(&queue->lock);
    Ticket *ticket = ticket_find(&queue->queued, job);
    if (queue->stopping) {
        run_cancel(run);
    } else if (ticket && ticket->disk > store_room(queue->setup.store)) {
        run_record(run, ERROR_CONFLICT, 0, "the daemon's disk has no room for the result yet");
    } else if (ticket && ticket->memory <= memory) {
        lease_begin(queue, ticket, 0);
    } else if (ticket) {
        run_record(run, ERROR_CONFLICT, 0, "the job needs %zu bytes; leave it for a larger worker", ticket->memory);
    } else if (ticket_find(&queue->running, job)) {
        run_record(run, ERROR_CONFLICT, 0, "another worker has the job");
    } else {
        run_record(run, ERROR_NOT_FOUND, 0, "the job has ended");
    }
    return run_ok(run);
}

json_t *lease_claim(Queue *queue, Run *run, int64_t job, size_t memory) {
    if (!reserve(queue, run, job, memory)) {
        return NULL;
    }
    Plan plan;
    Lease reserved = {job, 0};
    json_auto_t *order = plan_stored(queue->setup.store, run, job, &plan) ? plan_order(&plan) : NULL;
    plan_free(&plan);
    int64_t attempt = order ? store_start_job(queue->setup.store, run, job) : 0;
    if (!attempt) {
        run_record(run, ERROR_NOT_FOUND, 0, "the job has ended");
        // A job that cannot be planned would be claimed for ever, so it fails as a local one does.
        ErrorKind kind = run->error.kind;
        bool ended = kind == ERROR_NOT_FOUND || kind == ERROR_GONE;
        bool faulty = !order && !ended && kind != ERROR_MEMORY && kind != ERROR_CANCELLED;
        lease_release(queue, reserved, faulty ? ticket_refuse(&queue->setup, job, &run->error) : ended);
        return NULL;
    }
    LOCKED(&queue->lock);
    Ticket *ticket = find_lease(queue, reserved);
    if (ticket) {
        ticket->attempt = attempt;
        ticket->heard = clock_now();
    }
    return json_pack("{sI sO}", "attempt", (json_int_t)attempt, "order", order);
}

// The size of a result that was refused is not known, only that it needs more room than there is. It is within the
// job's memory, and is on the disk up to three times: in the spool, the log and the database.
static void pause_alike(Queue *queue, Lease lease) {
    LOCKED(&queue->lock);
    Ticket *ticket = find_lease(queue, lease);
    if (ticket) {
        ticket->disk = MIN(store_room(queue->setup.store), 3 * ticket->memory) + LEAST_ROOM;
        ticket_pause_alike(queue, ticket);
    }
}

bool lease_end(Queue *queue, Run *run, Lease lease, LeaseEnd end, const Error *why, const json_t *timings) {
    const QueueSetup *setup = &queue->setup;
    if (!lease_check(queue, run, lease)) {
        return false;
    }
    json_auto_t *error = end == LEASE_INTERRUPTED ? NULL : error_json(why);
    JobOutcome outcome = {.timings = timings, .error = error};
    if (end == LEASE_FAILED && why->kind == ERROR_DISK_FULL) {
        pause_alike(queue, lease);
    }
    if (end == LEASE_FAILED) {
        store_end_job(setup->store, run, lease.job, lease.attempt, &outcome);
    } else if (end == LEASE_INTERRUPTED) {
        store_requeue_job(setup->store, run, lease.job, lease.attempt);
    } else {
        store_lose_job(setup->store, run, lease.job, lease.attempt, json_get_string(error, "detail"));
    }
    StoredResult now;
    if (!run_ok(run) || !store_find_result(setup->store, run, lease.job, &now)) {
        return false;
    }
    bool open = job_status_is_open(now.status);
    ticket_report(setup, lease.job, job_type_find(now.type), open ? "interrupted" : "failed", &outcome, 0);
    lease_release(queue, lease, !open);
    return true;
}

static bool find_lapsed(Queue *queue, Lease *out) {
    double overdue = clock_now() - queue->setup.worker_timeout;
    LOCKED(&queue->lock);
    Ticket *ticket = TAILQ_FIRST(&queue->running);
    while (ticket && (!ticket->attempt || ticket->heard >= overdue)) {
        ticket = TAILQ_NEXT(ticket, link);
    }
    if (ticket) {
        *out = (Lease){ticket->id, ticket->attempt};
        ticket->heard = clock_now(); // if the store refuses, the next try waits
    }
    return ticket != NULL;
}

// A worker that was large enough may be restarting, so a job fails only if none ever was.
static int64_t find_hopeless(Queue *queue, Run *why) {
    double now = clock_now();
    int64_t id = 0;
    LOCKED(&queue->lock);
    const Fleet *fleet = &queue->fleet;
    Ticket *ticket = NULL;
    TAILQ_FOREACH(ticket, &queue->queued, link) {
        if (fleet->count == 0 || ticket->memory <= fleet->largest_ever) {
            ticket->heard = now;
        } else if (!id && now - ticket->heard > queue->setup.worker_wait) {
            id = ticket->id;
            ticket->heard = now;
            fleet_takes(fleet, why, ticket->memory);
        }
    }
    return id;
}

void lease_review(Queue *queue, bool broker_reached) {
    static const Error SILENT = {ERROR_IO, 0, "the worker fell silent"};
    pthread_mutex_lock(&queue->lock);
    queue->broker_reached = broker_reached;
    fleet_forget(&queue->fleet, clock_now() - queue->setup.worker_timeout);
    pthread_mutex_unlock(&queue->lock);

    for (Lease lease; find_lapsed(queue, &lease);) {
        lease_end(queue, &(Run){.budget = queue->setup.budget}, lease, LEASE_LOST, &SILENT, NULL);
    }
    for (int64_t id = 1; id;) {
        Run run = {0};
        id = find_hopeless(queue, &run);
        if (id && ticket_refuse(&queue->setup, id, &run.error)) {
            queue_drop_job(queue, id);
        }
    }
}

// Counts the tickets that have been offered, and offers those that have not if `ids` is given.
static size_t visit_offers(Queue *queue, bool all, Buffer *ids) {
    size_t offered = 0;
    for (struct Tickets *list = &queue->queued; list; list = list == &queue->queued ? &queue->running : NULL) {
        Ticket *ticket = NULL;
        TAILQ_FOREACH(ticket, list, link) {
            if (ids && (all || !ticket->offered)) {
                ticket->offered = buffer_append(ids, &ticket->id, sizeof ticket->id);
            }
            offered += ticket->offered;
        }
    }
    return offered;
}

bool lease_take_offers(Queue *queue, bool all, double deadline, Buffer *ids) {
    LOCKED(&queue->lock);
    do {
        visit_offers(queue, all, ids);
    } while (!queue->stopping && !(ids && ids->size) && clock_wait(&queue->work, &queue->lock, deadline));
    return !queue->stopping;
}

size_t lease_offered(Queue *queue) {
    LOCKED(&queue->lock);
    return visit_offers(queue, false, NULL);
}
