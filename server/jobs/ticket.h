// One job's place in the queue, and one attempt at it; private to server/jobs.
#pragma once

#include "server/jobs/queue.h"

#include <sys/queue.h>

typedef struct Ticket {
    int64_t id, graph;
    size_t memory;
    bool small;
    TAILQ_ENTRY(Ticket) link;

    // While it runs:
    _Atomic int64_t attempt; // 0 until the store has started it
    Budget budget;
    Run run;
    Progress progress;
} Ticket;

// Starts the job in the store, runs it and records how it ended. One that is cancelled meanwhile goes back to the
// queue, which changes nothing if a user cancelled it. False if the store could not be written to: try again later.
bool ticket_attempt(Ticket *ticket, const QueueSetup *setup);

// Fails a job that cannot be run.
bool ticket_refuse(const QueueSetup *setup, int64_t id, const Error *error);
