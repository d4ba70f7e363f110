// `orrery worker`; private to server/remote.
//
// One thread takes offers from the broker and runs them, one at a time. Another sends the daemon a pulse a few times a
// second, learns from the answer where the jobs are, and cancels an attempt that is no longer wanted. The main thread
// only waits for a signal. The worker outlasts any absence of the daemon or the broker.
#pragma once

#include "server/queue/lease.h"
#include "server/remote/broker.h"
#include "server/remote/client.h"

typedef struct {
    const Offer *offer;
    Lease lease;
    Budget budget;
    Run run;
    Progress progress;
} Attempt;

typedef struct {
    const Config *config;
    Run *run; // stops when the worker must
    char name[WORKER_NAME_SIZE];
    char folder[PATH_MAX];
    Client client; // of the working thread

    pthread_mutex_t lock; // guards the rest
    pthread_cond_t changed;
    Channel channel;  // all zero while there is none to be had
    Attempt *attempt; // NULL between jobs
} Worker;

// Sleeps, unless the worker stops.
void worker_pause(Worker *worker, double seconds);

// pulse.c: the thread, whose argument is the Worker.
void *worker_pulse(void *argument);

// attempt.c: runs a job that the daemon has granted, and tells it the outcome.
typedef enum { ATTEMPT_ENDED_JOB, ATTEMPT_INTERRUPTED, ATTEMPT_FAULTED } AttemptOutcome;
AttemptOutcome worker_attempt(Worker *worker, const Offer *offer, const json_t *claim);
