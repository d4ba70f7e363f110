// All that the rest of the server knows of a type of job.
#pragma once

#include "server/data/transfer.h"
#include "server/jobs/job.h"
#include "server/results/result.h"

// A group for each vertex, for another type's results to show beside their own.
typedef struct {
    uint32_t (*of)(const void *context, size_t vertex);
    const void *context;
} Groups;

// The stored array with a vector for each vertex.
typedef struct {
    const char *array;
    const char *if_missing; // why a job may lack it
    bool doubles;           // otherwise floats
    bool factors;           // their products mean something, and not only their cosines
} VertexVectors;

struct JobType {
    const char *name;
    const Field *params, *summary;
    const char *costliest; // the parameter to lower if a job does not fit in memory
    // A list parameter that by default names every attribute that no earlier parameter does. May be NULL.
    const char *other_attributes;
    Phases phases;

    // Both refuse what they can before the job is queued, and may be NULL. The first also fills in the defaults that
    // depend on the graph. The second has the inputs open.
    bool (*check_params)(Run *run, json_t *params, Direction direction);
    bool (*check_inputs)(Run *run, const json_t *params, JobInputs *inputs);
    // An upper bound on what `execute` allocates at one time. It loads as little of the inputs as it can.
    size_t (*memory)(const Job *job);
    bool (*execute)(Job *job);
    // Checks every array of a result that a worker made, and the job's summary against them.
    bool (*verify)(const Job *job, Transfer *check);

    const Result *const *results;
    // Whether a job with these parameters has that result; NULL if it always does.
    bool (*has_result)(const json_t *params, const char *result);
    VertexVectors vectors;                         // for the results in similar.h
    bool (*groups)(Subject *subject, Groups *out); // if another type may name its jobs in a query
};

// In one order, and ended by NULL.
extern const JobType *const JOB_TYPES[];
extern const char *const JOB_TYPE_NAMES[];

// NULL if there is none.
const JobType *job_type_find(const char *name);

// Whether a finished job with these parameters has the result, and that reaches so far.
bool job_type_offers(const JobType *type, const json_t *params, const Result *result, Reach reach);

// The literal for a phase that some type has, or NULL.
const char *job_phase_find(const char *name);
