// From a request for a job to all that is needed to queue or run it.
#pragma once

#include "server/store/jobs.h"
#include "server/types/type.h"

typedef struct {
    const JobType *type;
    StoredGraph graph;
    json_t *params;              // resolved
    json_t *asked;               // the same, while "latest" still stands for a job
    JobInputs inputs;            // open, so they cannot be swept away
    size_t memory, least_memory; // with the threads of the run that made the plan, and with one
} Plan;

extern const Field JOB_REQUEST[];

// Checks a JOB_REQUEST. Free the plan whether or not this succeeds. It has `asked` if no more than its inputs is at
// fault.
bool plan_request(Store *store, Run *run, const json_t *request, Plan *out);

// What the store records of it.
NewJob plan_record(const Plan *plan, JobTerms terms);

// The plan of a stored job that has not ended.
bool plan_stored(Store *store, Run *run, int64_t id, Plan *out);

// Without a store, in two steps. The first sets the type and the parameters. The caller then sets `graph` and any
// inputs from an earlier job, and gives the second an object from each attribute's name to its bundle.
bool plan_choose(Run *run, const char *type, const json_t *params, Plan *out);
bool plan_alone(Run *run, Plan *plan, const json_t *attributes, BundleOpener *open, void *source);

// All that a worker needs to know: {"type", "params", "graph", "inputs", "tokens"}, where the last two are objects from
// each input's name to its bundle's id and token. A worker makes its plan from that.
json_t *plan_order(const Plan *plan);
bool plan_from_order(Run *run, const json_t *order, BundleOpener *open, void *source, Plan *out);

// The token of the input with this id, or NULL.
const char *order_token(const json_t *order, int64_t id);

// What the job needs with this run's threads.
size_t plan_memory(Plan *plan, Run *run);

void plan_free(Plan *plan);

// The one way to run a job, for the daemon, a worker and `orrery run`. Returns its summary, or NULL. The run's budget
// is the job's own.
json_t *plan_run(Plan *plan, Run *run, Sink *sink, Progress *progress);

// The job that a plan describes, without a sink or progress.
Job plan_job(Plan *plan, Run *run);

// ERROR_MEMORY, naming both sizes, if the job could never be admitted under `limit`.
bool plan_fits(Run *run, const Plan *plan, size_t limit);
