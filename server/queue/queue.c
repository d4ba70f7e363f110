#include "server/queue/ticket.h"

#include "core/base/memory.h"
#include "server/base/clock.h"

#include <stdio.h>
#include <stdlib.h>

// A small job takes about a second at most.
enum { SMALL_EDGES = 1000000, SMALL_MEMORY = 128 << 20 };

// Uploads and reads give memory back without telling the queue, and a full disk may clear.
static const double RETRY_SECONDS = 0.1;

// Reads keep a share of the budget, of which small jobs may take half. A job that needs that share too starts only when
// all that it needs is free and no other job runs; reads then get their share on top, as far as the job uses its own.
static bool admit(Queue *queue, Ticket *ticket) {
    Budget *whole = queue->setup.budget;
    size_t share = whole->limit / 8;
    size_t headroom = !queue->running_count ? 0 : ticket->small ? share / 2 : share;
    budget_init_child(&ticket->budget, whole);
    ticket->lacks_memory = !budget_reserve(&ticket->budget, ticket->memory + headroom);
    if (ticket->lacks_memory) {
        return false;
    }
    budget_lower(&ticket->budget, ticket->memory);
    if (ticket->memory > whole->limit - share) {
        budget_hold_at_most(&ticket->budget, whole->limit - share);
    }
    return true;
}

// While only small jobs run, none may pass the first, which so gets its chance once they have ended.
static Ticket *next_ticket(Queue *queue) {
    uint64_t room = queue->queued_count ? store_room(queue->setup.store) : 0;
    bool first = true;
    Ticket *ticket = NULL;
    TAILQ_FOREACH(ticket, &queue->queued, link) {
        if (ticket->disk > room) {
            continue;
        }
        bool its_turn = first && queue->running_count < queue->setup.workers;
        bool passes = !queue->running_count || (ticket->small && queue->large_running);
        if ((its_turn || passes) && admit(queue, ticket)) {
            return ticket;
        }
        if (queue->running_count && !queue->large_running) {
            break;
        }
        first = false;
    }
    return NULL;
}

// Called with the lock, and returns with it.
static void run_ticket(Queue *queue, Ticket *ticket) {
    ticket_start(queue, ticket);
    pthread_cond_broadcast(&queue->work);

    for (bool settled = false; !settled && !queue->stopping;) {
        pthread_mutex_unlock(&queue->lock);
        settled = ticket_attempt(ticket, &queue->setup);
        pthread_mutex_lock(&queue->lock);
        if (!settled) {
            clock_wait(&queue->work, &queue->lock, clock_now() + RETRY_SECONDS);
        }
    }

    ticket_pause_alike(queue, ticket);
    ticket_stop(queue, ticket);
    budget_destroy(&ticket->budget);
    free(ticket);
}

static void *work(void *argument) {
    Queue *queue = argument;
    LOCKED(&queue->lock);
    while (!queue->stopping) {
        Ticket *ticket = next_ticket(queue);
        if (ticket) {
            run_ticket(queue, ticket);
        } else if (queue->queued_count) {
            clock_wait(&queue->work, &queue->lock, clock_now() + RETRY_SECONDS);
        } else {
            pthread_cond_wait(&queue->work, &queue->lock);
        }
    }
    return NULL;
}

QueueFit queue_fit(Queue *queue, const Plan *plan) {
    if (!queue->setup.remote) {
        size_t limit = queue->setup.budget->limit;
        return (QueueFit){plan->memory, limit, plan->memory > limit};
    }
    LOCKED(&queue->lock);
    return (QueueFit){plan->least_memory, queue->fleet.largest, false};
}

static Ticket *new_ticket(Queue *queue, Run *run, const Plan *plan) {
    QueueFit fit = queue_fit(queue, plan);
    if (fit.refused && !plan_fits(run, plan, fit.available)) {
        return NULL;
    }
    Ticket *ticket = calloc(1, sizeof *ticket);
    if (!ticket) {
        (void)run_fail_memory(run);
        return NULL;
    }
    ticket->graph = plan->graph.id;
    ticket->type = plan->type;
    ticket->memory = fit.needed;
    ticket->disk = LEAST_ROOM;
    ticket->heard = clock_now();
    ticket->small = plan->graph.shape.edges <= SMALL_EDGES && plan->memory <= SMALL_MEMORY;
    return ticket;
}

static void enqueue(Queue *queue, Ticket *ticket, int64_t id) {
    ticket->id = id;
    LOCKED(&queue->lock);
    TAILQ_INSERT_TAIL(&queue->queued, ticket, link);
    queue->queued_count++;
    pthread_cond_broadcast(&queue->work);
}

int64_t queue_submit(Queue *queue, Run *run, const Plan *plan, JobTerms terms) {
    Ticket *ticket = new_ticket(queue, run, plan);
    NewJob job = plan_record(plan, terms);
    bool created = false;
    int64_t id = ticket ? store_add_job(queue->setup.store, run, &job, &created) : 0;
    if (id && created) {
        enqueue(queue, ticket, id);
    } else {
        free(ticket);
    }
    return id;
}

// Keeps a job for a later daemon, which may have more memory, or be the release that knows its type and parameters.
static void park(Queue *queue, int64_t id, int64_t attempt, const Error *why) {
    Run run = {.budget = queue->setup.budget};
    StoredResult job = {0};
    if (attempt) {
        store_requeue_job(queue->setup.store, &run, id, attempt);
    }
    store_find_result(queue->setup.store, &run, id, &job);
    size_t room = strlen(why->message) + 64;
    Ticket *ticket = calloc(1, sizeof *ticket + room);
    if (ticket) {
        *ticket = (Ticket){.id = id, .graph = job.graph};
        snprintf(ticket->reason, room, "%s%s", why->kind == ERROR_INVALID ? "the job is from another release: " : "",
                 why->message);
        TAILQ_INSERT_TAIL(&queue->parked, ticket, link);
        queue->parked_count++;
    }
}

static void take_up(Queue *queue, int64_t id) {
    const QueueSetup *setup = &queue->setup;
    Run run = {.pool = setup->pool, .budget = setup->budget};
    SCOPED(plan_free) Plan plan = {0};
    int64_t attempt = setup->remote ? store_running_attempt(setup->store, &run, id) : 0;
    Ticket *ticket = plan_stored(setup->store, &run, id, &plan) ? new_ticket(queue, &run, &plan) : NULL;
    if (ticket) {
        enqueue(queue, ticket, id);
        if (attempt) { // its worker may still be at it; no other thread has the queue yet
            lease_begin(queue, ticket, attempt);
        }
    } else if (run.error.kind == ERROR_MEMORY || run.error.kind == ERROR_INVALID) {
        park(queue, id, attempt, &run.error);
    } else {
        ticket_refuse(setup, id, &run.error);
    }
}

Queue *queue_start(Run *run, const QueueSetup *setup) {
    unsigned threads = setup->remote ? 0 : setup->workers + 1;
    Queue *queue = calloc(1, sizeof *queue + threads * sizeof(pthread_t));
    if (!queue) {
        run_fail_errno(run, "start the queue");
        return NULL;
    }
    queue->setup = *setup;
    pthread_mutex_init(&queue->lock, NULL);
    pthread_cond_init(&queue->work, NULL);
    pthread_cond_init(&queue->ended, NULL);
    TAILQ_INIT(&queue->queued);
    TAILQ_INIT(&queue->running);
    TAILQ_INIT(&queue->parked);

    // On a full disk the crash goes uncounted, and its jobs run again all the same.
    Run recovery = {.budget = setup->budget};
    if (!setup->remote && !store_recover_jobs(setup->store, &recovery) && recovery.error.kind != ERROR_DISK_FULL) {
        run_record(run, recovery.error.kind, 0, "%s", recovery.error.message);
    }
    for (int64_t id = 0; (id = store_next_open_job(setup->store, run, id));) {
        take_up(queue, id);
    }
    while (run_ok(run) && queue->started < threads) {
        if (pthread_create(&queue->workers[queue->started], NULL, work, queue) == 0) {
            queue->started++;
        } else {
            run_record(run, ERROR_IO, 0, "cannot start a thread");
        }
    }
    if (!run_ok(run)) {
        queue_free(queue);
        return NULL;
    }
    return queue;
}

void queue_stop(Queue *queue) {
    LOCKED(&queue->lock);
    queue->stopping = true;
    Ticket *ticket = NULL;
    TAILQ_FOREACH(ticket, &queue->running, link) {
        run_cancel(&ticket->run);
    }
    // The workers do this too, but the process may have to end before they notice.
    for (ticket = queue->setup.remote ? NULL : TAILQ_FIRST(&queue->running); ticket;
         ticket = TAILQ_NEXT(ticket, link)) {
        store_requeue_job(queue->setup.store, &(Run){.budget = queue->setup.budget}, ticket->id, ticket->attempt);
    }
    pthread_cond_broadcast(&queue->work);
    pthread_cond_broadcast(&queue->ended);
}

static bool is_meant(const Ticket *ticket, int64_t id, int64_t graph) {
    return ticket->id == id || (graph && ticket->graph == graph) || (!id && !graph);
}

static size_t drop_waiting(struct Tickets *tickets, int64_t id, int64_t graph) {
    size_t dropped = 0;
    for (Ticket *ticket = TAILQ_FIRST(tickets), *next = NULL; ticket; ticket = next) {
        next = TAILQ_NEXT(ticket, link);
        if (is_meant(ticket, id, graph)) {
            TAILQ_REMOVE(tickets, ticket, link);
            free(ticket);
            dropped++;
        }
    }
    return dropped;
}

// Drops the tickets of one job or of one graph; with neither, all.
static void drop(Queue *queue, int64_t id, int64_t graph) {
    LOCKED(&queue->lock);
    queue->queued_count -= drop_waiting(&queue->queued, id, graph);
    queue->parked_count -= drop_waiting(&queue->parked, id, graph);
    for (Ticket *ticket = TAILQ_FIRST(&queue->running), *next = NULL; ticket; ticket = next) {
        next = TAILQ_NEXT(ticket, link);
        if (is_meant(ticket, id, graph) && queue->setup.remote) { // the worker learns of it at its next pulse
            ticket_stop(queue, ticket);
            free(ticket);
        } else if (is_meant(ticket, id, graph)) {
            run_cancel(&ticket->run);
        }
    }
    pthread_cond_broadcast(&queue->ended);
}

void queue_free(Queue *queue) {
    if (queue) {
        queue_stop(queue);
        for (unsigned i = 0; i < queue->started; i++) {
            pthread_join(queue->workers[i], NULL);
        }
        drop(queue, 0, 0);
        json_decref(queue->fleet.workers);
        free(queue);
    }
}

void queue_drop_job(Queue *queue, int64_t id) {
    drop(queue, id, 0);
}

void queue_drop_graph(Queue *queue, int64_t graph) {
    drop(queue, 0, graph);
}

static bool holds(const Queue *queue, int64_t id) {
    return ticket_find(&queue->running, id) || ticket_find(&queue->queued, id) || ticket_find(&queue->parked, id);
}

bool queue_wait(Queue *queue, int64_t id, double deadline) {
    LOCKED(&queue->lock);
    while (!queue->stopping && holds(queue, id) && clock_wait(&queue->ended, &queue->lock, deadline)) {
    }
    return !queue->stopping;
}

json_t *queue_progress(Queue *queue, int64_t id) {
    LOCKED(&queue->lock);
    Ticket *ticket = ticket_find(&queue->running, id);
    return ticket ? progress_json(&ticket->progress, &ticket->run) : NULL;
}

static bool can_start(Queue *queue, Run *why, const Ticket *ticket) {
    if (queue->setup.remote && !queue->broker_reached) {
        return run_fail(why, ERROR_IO, "the daemon cannot use the NATS server in --queue; its log says why");
    }
    return ticket_has_room(queue, why, ticket) &&
           (!queue->setup.remote || fleet_takes(&queue->fleet, why, ticket->memory)) &&
           (!ticket->lacks_memory ||
            run_fail(why, ERROR_MEMORY,
                     "the job needs %s of memory, and other jobs, uploads or downloads hold too much of --memory",
                     memory_describe(ticket->memory).text));
}

json_t *queue_obstacle(Queue *queue, int64_t id) {
    Run why = {0};
    LOCKED(&queue->lock);
    const Ticket *ticket = ticket_find(&queue->queued, id);
    const Ticket *parked = ticket ? NULL : ticket_find(&queue->parked, id);
    const char *reason = parked ? parked->reason : ticket && !can_start(queue, &why, ticket) ? why.error.message : NULL;
    return reason ? json_lossy_string(reason) : NULL;
}

QueueLength queue_length(Queue *queue) {
    LOCKED(&queue->lock);
    return (QueueLength){queue->queued_count, queue->parked_count, queue->running_count, queue->fleet.count};
}
