// A job is a function from input bundles and parameters to a sink of arrays and a summary. It knows nothing of where
// either is kept.
#pragma once

#include "core/graph/graph.h"
#include "server/base/params.h"
#include "server/data/verify.h"

typedef enum {
    PHASE_LOAD,
    PHASE_HIERARCHY,
    PHASE_EMBEDDING,
    PHASE_FEATURES,
    PHASE_MAP,
    PHASE_SIMILARITY,
    PHASE_CLUSTERING,
    PHASE_STORE,
    PHASES
} Phase;

extern const char *const PHASE_NAMES[PHASES + 1];

// Written by the job, and read by any thread.
typedef struct {
    pthread_mutex_t lock;
    Phase phase;
    double since;
    double from, to; // the part of the whole job that this phase covers
    double fraction; // the highest reported
    double seconds[PHASES];
} Progress;

void progress_init(Progress *progress);
// {"phase", "fraction"}, where the fraction is of the whole job and never falls.
json_t *progress_json(Progress *progress, const Run *run);
// For a job that runs elsewhere.
void progress_set(Progress *progress, Phase phase, double fraction);
// Rounded for `timings`.
json_t *progress_seconds(double seconds);
// The seconds in each phase so far.
json_t *progress_timings(Progress *progress);

// "graph"; "<param>.<i>" for each attribute that a parameter names; "<param>" and "<param>.graph" for an earlier job.
enum { JOB_MAX_INPUTS = 24, JOB_INPUT_NAME_SIZE = 32 };

typedef struct {
    size_t count;
    char names[JOB_MAX_INPUTS][JOB_INPUT_NAME_SIZE];
    Bundle bundles[JOB_MAX_INPUTS];
} JobInputs;

// Opens each bundle in `ids`, an object from name to bundle id.
typedef bool BundleOpener(void *source, Run *run, int64_t id, Bundle *out);
bool job_inputs_open(Run *run, const json_t *ids, BundleOpener *open, void *source, JobInputs *out);
void job_inputs_unload(JobInputs *inputs);
void job_inputs_close(JobInputs *inputs);
// NULL if there is none.
Bundle *job_input(JobInputs *inputs, const char *format, ...) __attribute__((format(printf, 2, 3)));

typedef struct {
    Run *run;
    const json_t *params; // resolved
    JobInputs *inputs;
    GraphShape shape;
    Sink *sink;
    Progress *progress;
    json_t *summary; // set by the job; the caller frees it, even after a failure
    struct {
        void (*store)(void *context); // NULL unless the thread has been started
        void *context;
        pthread_t thread;
    } storing;
} Job;

// Starts a phase, at whose end the job will be `done_after` done.
void job_phase(Job *job, Phase phase, double done_after);

// Calls `store` on a thread of its own, once the last such call has ended: storing mostly waits for the disk. Until
// job_await_storing, only these calls may use the sink. Both count their waiting as the phase "store".
void job_store_meanwhile(Job *job, void (*store)(void *context), void *context);
void job_await_storing(Job *job);

typedef struct {
    const char *name;
    const Param *params;
    // Refuses what it can before the job is queued, and fills in the defaults that depend on the graph.
    bool (*check_params)(Run *run, json_t *params, Direction direction);
    bool (*check_inputs)(Run *run, const json_t *params, JobInputs *inputs); // may be NULL
    // An upper bound on what `execute` allocates at one time. It does not load the inputs.
    size_t (*memory)(const Job *job);
    bool (*execute)(Job *job);
    // Checks every array of a result that a worker made, and the job's summary against them.
    bool (*verify)(const Job *job, Verifier *result);
    const char *const *results; // the names in a finished job's links
    // Whether a job with these parameters has that result; NULL if it always does.
    bool (*has_result)(const json_t *params, const char *result);
} JobType;

extern const JobType GNE_JOB, ROLES_JOB;

// Ended by NULL.
extern const JobType *const JOB_TYPES[];

// NULL if there is none.
const JobType *job_type_find(const char *name);

// What to reserve for a job: the type's own bound, and what BLAS, LAPACK and SQLite allocate beside it.
size_t job_memory(const JobType *type, const Job *job);

// Gives back what was reserved beyond `bytes`, once a job knows that it will need no more.
void job_needs_at_most(Job *job, size_t bytes);
