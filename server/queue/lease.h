// The queue's side of jobs that run on other machines.
//
// JetStream decides which worker hears of which job; a message is only a hint, and may come twice or late. A worker
// must claim the job here, which starts an attempt in the store, and keeps it by sending pulses. An attempt whose
// pulses stop is lost, and the job is queued again. Only the current attempt can end a job. Every call is thread-safe.
#pragma once

#include "server/queue/queue.h"

enum { WORKER_NAME_SIZE = 128 };

typedef struct {
    int64_t job, attempt;
} Lease;

typedef struct {
    const char *worker;
    size_t memory;
    Lease lease;       // all 0 for an idle worker
    const char *phase; // a literal
    double fraction;
} Pulse;

// Returns whether the lease still holds.
bool lease_pulse(Queue *queue, const Pulse *pulse);

// ERROR_CONFLICT unless it does.
bool lease_check(Queue *queue, Run *run, Lease lease);

// Starts an attempt, and returns {"attempt", "order"}; see plan_order. ERROR_NOT_FOUND if the job has ended, and
// ERROR_CONFLICT if another worker has it or it needs more than `memory`.
json_t *lease_claim(Queue *queue, Run *run, int64_t job, size_t memory);

typedef enum {
    LEASE_FAILED,      // the job fails
    LEASE_INTERRUPTED, // it is queued again
    LEASE_LOST,        // the same, but counted as a crash: the fault may be the worker's or the job's
} LeaseEnd;

extern const char *const LEASE_END_NAMES[];

// Ends an attempt that has no result. This and the next are ERROR_CONFLICT if the lease no longer holds.
bool lease_end(Queue *queue, Run *run, Lease lease, LeaseEnd end, const Error *why, const json_t *timings);

// Checks, stores and publishes a result. `file` is a file bundle with one array more, RESULT_REPORT: the JSON of
// {"order", "timings", "summary"}. A faulty result is ERROR_MALFORMED, and loses the attempt.
#define RESULT_REPORT "report"
bool lease_deliver(Queue *queue, Run *run, Lease lease, int file);

// On the worker: runs the job, and adds that array.
bool lease_run(Plan *plan, Sink *sink, Progress *progress, const json_t *order);

// That `timings` is an object from phase to seconds.
bool lease_check_timings(Run *run, const json_t *timings);

// For the one thread that talks to the broker:

// Forgets silent workers, takes back their jobs, and fails jobs that have waited too long for a large enough worker.
void lease_review(Queue *queue, bool broker_reached);

// Appends the ids of the open jobs that no earlier call has given, or with `all` of every one. Waits until `deadline`
// for there to be one. False if the queue is stopping.
bool lease_take_offers(Queue *queue, bool all, double deadline, Buffer *ids);

// How many open jobs have been given that way.
size_t lease_offered(Queue *queue);
