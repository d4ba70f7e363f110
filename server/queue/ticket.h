// The queue's insides: each job's place in it, and one attempt at a job. Private to server/queue.
#pragma once

#include "server/queue/lease.h"

#include <sys/queue.h>

// With less room on the disk, no job starts.
enum { LEAST_ROOM = 2 << 20 };

typedef struct Ticket {
    int64_t id, graph;
    const JobType *type;
    size_t memory;
    uint64_t disk; // the room that it is known to need
    bool small, lacks_memory;
    bool offered; // to the broker
    double heard; // from its worker; while it is queued, when it last had hope of one
    TAILQ_ENTRY(Ticket) link;

    // While it runs:
    _Atomic int64_t attempt; // 0 until the store has started it
    Budget budget;
    Run run;
    Progress progress;

    char reason[]; // why it is parked
} Ticket;

TAILQ_HEAD(Tickets, Ticket);

// The workers that have been heard from lately.
typedef struct {
    json_t *workers; // from name to {"memory", "heard"}; NULL at first
    size_t count;
    size_t largest, largest_ever; // of their memories
} Fleet;

struct Queue {
    QueueSetup setup;
    pthread_mutex_t lock;
    pthread_cond_t work, ended;
    struct Tickets queued, running, parked; // the last cannot run until a restart
    size_t queued_count, running_count, parked_count, large_running;
    bool stopping, broker_reached;
    Fleet fleet;
    unsigned started;
    pthread_t workers[];
};

// These need the queue's lock. Starting moves a ticket from `queued` to `running`, and stopping takes it from there.
Ticket *ticket_find(const struct Tickets *tickets, int64_t id);
void ticket_start(Queue *queue, Ticket *ticket);
void ticket_stop(Queue *queue, Ticket *ticket);
bool ticket_has_room(const Queue *queue, Run *why, const Ticket *ticket);
// Makes the queued jobs of its type and size wait for the room that this one has turned out to need.
void ticket_pause_alike(Queue *queue, const Ticket *ticket);
void lease_begin(Queue *queue, Ticket *ticket, int64_t attempt);

// fleet.c. These need the lock too.
void fleet_hear(Fleet *fleet, const char *name, size_t memory);
// Forgets those last heard before this time.
void fleet_forget(Fleet *fleet, double before);
// Whether some worker has that much memory; if not, the run's error says what is missing.
bool fleet_takes(const Fleet *fleet, Run *run, size_t memory);

// Makes the ticket of an attempt that is over agree with the store.
void lease_release(Queue *queue, Lease lease, bool job_ended);
bool lease_report_over(Run *run);

// Counts and logs an attempt. `status` is a literal; `type` may be NULL, and `peak` 0 if it is not known.
void ticket_report(const QueueSetup *setup, int64_t id, const JobType *type, const char *status,
                   const JobOutcome *outcome, size_t peak);

// Starts the job in the store, runs it and records how it ended. One that is cancelled meanwhile goes back to the
// queue, which changes nothing if a user cancelled it. False if the store could not be written to: try again later.
bool ticket_attempt(Ticket *ticket, const QueueSetup *setup);

// Fails a job that cannot be run.
bool ticket_refuse(const QueueSetup *setup, int64_t id, const Error *error);
