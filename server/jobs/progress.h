// How far a job has come, and where its time went. Written by the job, and read by any thread.
#pragma once

#include "core/base/run.h"
#include "server/base/json.h"

// Every job starts by loading, and stores its result. A type lists its own phases between the two.
#define PHASE_LOAD "load"
#define PHASE_STORE "store"
#define PHASES(...) \
    { PHASE_LOAD, __VA_ARGS__, PHASE_STORE, NULL }
typedef const char *const Phases[16];

typedef struct {
    pthread_mutex_t lock;
    const char *const *phases;
    const char *phase;
    double since;
    double from, to; // the part of the whole job that this phase covers
    double fraction; // the highest reported
    double seconds[sizeof(Phases) / sizeof(char *)];
} Progress;

void progress_init(Progress *progress);
// Starts one of `phases`, at whose end the job will be `done_after` done.
void progress_enter(Progress *progress, Run *run, const char *const *phases, const char *phase, double done_after);
// {"phase", "fraction"}, where the fraction is of the whole job and never falls.
json_t *progress_json(Progress *progress, const Run *run);
// For a job that runs elsewhere. `phase` is a literal.
void progress_set(Progress *progress, const char *phase, double fraction);
// Rounded for `timings`.
json_t *progress_seconds(double seconds);
// The seconds in each phase so far.
json_t *progress_timings(Progress *progress);
