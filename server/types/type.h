// All that the rest of the server knows of a type of job.
#pragma once

#include "server/base/fields.h"
#include "server/data/verify.h"
#include "server/jobs/job.h"

struct JobType {
    const char *name;
    const Field *params;
    const char *costliest; // the parameter to lower if a job does not fit in memory
    Phases phases;

    // Both refuse what they can before the job is queued, and may be NULL. The first also fills in the defaults that
    // depend on the graph. The second has the inputs open.
    bool (*check_params)(Run *run, json_t *params, Direction direction);
    bool (*check_inputs)(Run *run, const json_t *params, JobInputs *inputs);
    // An upper bound on what `execute` allocates at one time. It does not load the inputs.
    size_t (*memory)(const Job *job);
    bool (*execute)(Job *job);
    // Checks every array of a result that a worker made, and the job's summary against them.
    bool (*verify)(const Job *job, Verifier *result);

    const char *const *results; // the names in a finished job's links
    // Whether a job with these parameters has that result; NULL if it always does.
    bool (*has_result)(const json_t *params, const char *result);
};

extern const JobType GNE_JOB, ROLES_JOB;

// In one order, and ended by NULL.
extern const JobType *const JOB_TYPES[];
extern const char *const JOB_TYPE_NAMES[];

// NULL if there is none.
const JobType *job_type_find(const char *name);

// The literal for a phase that some type has, or NULL.
const char *job_phase_find(const char *name);
