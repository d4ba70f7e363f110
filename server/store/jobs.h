// The record of jobs. An id that is not there is ERROR_NOT_FOUND.
#pragma once

#include "server/store/graphs.h"

// A job that has been running at this many crashes fails, in case it is their cause.
enum { JOB_MAX_CRASHES = 3 };

static inline bool job_status_is_open(const char *status) {
    return strcmp(status, "queued") == 0 || strcmp(status, "running") == 0;
}

// What a request for a job says beside its body.
typedef struct {
    const char *idempotency_key; // may be NULL
    int64_t keep; // unless 0, the job's success deletes all but this many finished jobs of its type and graph
} JobTerms;

typedef struct {
    int64_t graph, version;
    const char *type;
    const json_t *params, *asked; // after and before "latest" is resolved
    const json_t *inputs;         // an object from name to bundle
    JobTerms terms;
} NewJob;

// Returns the id, or 0. A key that was used before gives that job's id, or ERROR_INVALID if it asked for something
// else.
int64_t store_add_job(Store *store, Run *run, const NewJob *job, bool *created);

// The same without adding one, so it needs no room on the disk.
int64_t store_find_repeated_job(Store *store, Run *run, const NewJob *job);

// The job as users see it, less its progress and links.
json_t *store_describe_job(Store *store, Run *run, int64_t id);

// NULL matches any.
typedef struct {
    const char *graph, *type, *status;
} JobFilter;

// Oldest first.
bool store_list_jobs(Store *store, Run *run, const JobFilter *filter, Listing *listing);

// An object from name to bundle: a job's inputs until it ends, then its "result" and "graph" if it succeeded.
json_t *store_job_bundles(Store *store, Run *run, int64_t id);

enum { JOB_WORD_SIZE = 64 };

typedef struct {
    int64_t job, graph, version, graph_bundle, revision;
    int64_t bundle;  // 0 unless the job succeeded
    bool superseded; // the graph has a later version
    char type[JOB_WORD_SIZE], status[JOB_WORD_SIZE];
} StoredResult;

bool store_find_result(Store *store, Run *run, int64_t job, StoredResult *out);
// Of the graph's newest successful job of a type.
bool store_find_newest_result(Store *store, Run *run, const char *graph, const char *type, StoredResult *out);

// The id of that job, of one version unless that is 0; 0 if there is none.
int64_t store_newest_job(Store *store, Run *run, int64_t graph, int64_t version, const char *type);

// The lowest id above `after` of a job that has not ended, or 0.
int64_t store_next_open_job(Store *store, Run *run, int64_t after);

// The number of a running job's attempt; 0 for any other job.
int64_t store_running_attempt(Store *store, Run *run, int64_t id);

// Marks a job as running and returns the number of this attempt, which supersedes any earlier one; 0 if it has ended.
int64_t store_start_job(Store *store, Run *run, int64_t id);

typedef struct {
    const StoreSink *result;                 // NULL for a failure
    const json_t *timings, *summary, *error; // each may be NULL
} JobOutcome;

// Ends a job, unless it has ended or another attempt has begun; `attempt` 0 ends it in any unfinished state. Returns
// whether it did.
bool store_end_job(Store *store, Run *run, int64_t id, int64_t attempt, const JobOutcome *outcome);

// Puts a running job back in the queue; this does not count as a crash.
bool store_requeue_job(Store *store, Run *run, int64_t id, int64_t attempt);

// Leaves a job that has ended as it is. Returns whether it changed anything.
bool store_cancel_job(Store *store, Run *run, int64_t id);
bool store_delete_job(Store *store, Run *run, int64_t id);

// Counts a crash against a worker's attempt, for the reason given.
bool store_lose_job(Store *store, Run *run, int64_t id, int64_t attempt, const char *reason);

// At start: jobs that are still marked as running were cut off by a crash.
bool store_recover_jobs(Store *store, Run *run);
