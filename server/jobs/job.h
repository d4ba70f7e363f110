// A job is a function from input bundles and parameters to a sink of arrays and a summary. It knows nothing of where
// either is kept.
#pragma once

#include "core/graph/graph.h"
#include "server/jobs/inputs.h"
#include "server/jobs/progress.h"

typedef struct JobType JobType;

typedef struct {
    Run *run;
    const JobType *type;
    const json_t *params; // resolved
    JobInputs *inputs;
    GraphShape shape;
    Sink *sink;
    Progress *progress;
    json_t *summary; // set by the job
    struct {
        void (*store)(void *context); // NULL unless the thread has been started
        void *context;
        pthread_t thread;
    } storing;
} Job;

// Starts one of its type's phases, at whose end the job will be `done_after` done.
void job_phase(Job *job, const char *phase, double done_after);

// Calls `store` on a thread of its own, once the last such call has ended: storing mostly waits for the disk. Until
// job_await_storing, only these calls may use the sink. Both count their waiting as the phase "store".
void job_store_meanwhile(Job *job, void (*store)(void *context), void *context);
void job_await_storing(Job *job);

// What to reserve for a job: the type's own bound, and what BLAS, LAPACK and SQLite allocate beside it.
size_t job_memory(const Job *job);

// Gives back what was reserved beyond `bytes`, once a job knows that it will need no more.
void job_needs_at_most(Job *job, size_t bytes);
