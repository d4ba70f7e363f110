// The jobs that have not ended, and the threads that run them.
//
// The database is the truth; the queue only remembers what it has to do, so a job that is cancelled or deleted behind
// its back is dropped when its turn comes. Jobs start in order, each once its memory estimate can be reserved. While
// a large job runs, small ones may pass, and one extra worker serves only them. While none runs, any job may pass those
// that do not fit. One that waits for room on the disk, or for a restart, holds up no other.
//
// A remote queue starts no threads, and lends its jobs to other machines instead; see lease.h.
#pragma once

#include "server/base/metrics.h"
#include "server/jobs/plan.h"

typedef struct Queue Queue;

typedef struct {
    Store *store;
    Pool *pool;
    Budget *budget;
    Metrics *metrics;
    unsigned workers;
    bool remote;
    double worker_timeout, worker_wait; // as their flags
} QueueSetup;

// Takes up the jobs that an earlier daemon left, and starts the workers.
Queue *queue_start(Run *run, const QueueSetup *setup);

// Puts the jobs running here back, and releases everyone who waits. Later jobs are stored and not run.
void queue_stop(Queue *queue);

// Stops, and waits for the workers.
void queue_free(Queue *queue);

typedef struct {
    size_t needed, available; // here, or on the largest worker
    bool refused;             // a remote queue refuses nothing, since a larger worker may come
} QueueFit;

QueueFit queue_fit(Queue *queue, const Plan *plan);

// Stores and queues a job. Returns its id, or 0.
int64_t queue_submit(Queue *queue, Run *run, const Plan *plan, JobTerms terms);

// Stops work on a job that the store has cancelled or deleted, or on all those of a deleted graph.
void queue_drop_job(Queue *queue, int64_t id);
void queue_drop_graph(Queue *queue, int64_t graph);

// Waits until the job has ended or clock_now reaches `deadline`. False if the queue is stopping.
bool queue_wait(Queue *queue, int64_t id, double deadline);

// NULL unless the job is running.
json_t *queue_progress(Queue *queue, int64_t id);

// What keeps a queued job from starting, as a string; NULL if it only waits its turn.
json_t *queue_obstacle(Queue *queue, int64_t id);

typedef struct {
    size_t queued, parked, running, remote_workers; // a parked job waits for a restart
} QueueLength;

QueueLength queue_length(Queue *queue);
