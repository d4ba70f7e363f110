#include "server/jobs/progress.h"

#include "core/base/util.h"
#include "server/base/clock.h"
#include "server/base/fields.h"

#include <math.h>

void progress_init(Progress *progress) {
    static const char *const LOADING[] = {PHASE_LOAD, NULL};
    *progress = (Progress){PTHREAD_MUTEX_INITIALIZER, LOADING, PHASE_LOAD, .since = clock_now()};
}

static void count_time(Progress *progress) {
    double now = clock_now();
    progress->seconds[MAX(0, choice_index(progress->phases, progress->phase))] += now - progress->since;
    progress->since = now;
}

void progress_enter(Progress *progress, Run *run, const char *const *phases, const char *phase, double done_after) {
    if (choice_index(phases, phase) < 0) {
        run_record(run, ERROR_IO, 0, "the job's type does not list the phase \"%s\"", phase);
    }
    LOCKED(&progress->lock);
    count_time(progress);
    progress->phases = phases;
    progress->phase = phase;
    progress->from = progress->to;
    progress->to = done_after;
    run_progress(run, 0);
}

json_t *progress_json(Progress *progress, const Run *run) {
    LOCKED(&progress->lock);
    double now = progress->from + (progress->to - progress->from) * MIN(run->fraction, 1);
    progress->fraction = MAX(progress->fraction, floor(now * 256) / 256);
    return json_pack("{ss sf}", "phase", progress->phase, "fraction", progress->fraction);
}

void progress_set(Progress *progress, const char *phase, double fraction) {
    LOCKED(&progress->lock);
    progress->phase = phase;
    progress->from = progress->to = fraction;
}

json_t *progress_seconds(double seconds) {
    return json_real(round(seconds * 1e6) / 1e6);
}

json_t *progress_timings(Progress *progress) {
    json_t *timings = json_object();
    LOCKED(&progress->lock);
    count_time(progress);
    for (size_t i = 0; progress->phases[i]; i++) {
        if (progress->seconds[i] > 0) {
            json_object_set_new(timings, progress->phases[i], progress_seconds(progress->seconds[i]));
        }
    }
    return timings;
}
