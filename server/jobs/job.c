#include "server/jobs/job.h"

#include "core/base/parallel.h"
#include "core/base/util.h"
#include "server/base/clock.h"

#include <math.h>
#include <stdio.h>

enum { UNCOUNTED_BYTES = 6 << 20, UNCOUNTED_BYTES_PER_THREAD = 1 << 20, UNCOUNTED_SHARE = 20 };

const char *const PHASE_NAMES[PHASES + 1] = {"load", "hierarchy",  "embedding",  "features",
                                             "map",  "similarity", "clustering", "store"};

const JobType *const JOB_TYPES[] = {&GNE_JOB, &ROLES_JOB, NULL};

const JobType *job_type_find(const char *name) {
    const JobType *const *type = JOB_TYPES;
    while (*type && (!name || strcmp((*type)->name, name) != 0)) {
        type++;
    }
    return *type;
}

// The share covers what the allocator and huge pages round up.
static size_t with_uncounted(const Job *job, size_t bytes) {
    return bytes + bytes / UNCOUNTED_SHARE + UNCOUNTED_BYTES +
           (size_t)parallel_slots(job->run) * UNCOUNTED_BYTES_PER_THREAD;
}

size_t job_memory(const JobType *type, const Job *job) {
    return with_uncounted(job, type->memory(job));
}

void job_needs_at_most(Job *job, size_t bytes) {
    budget_lower(job->run->budget, with_uncounted(job, bytes));
}

void progress_init(Progress *progress) {
    *progress = (Progress){.lock = PTHREAD_MUTEX_INITIALIZER, .phase = PHASE_LOAD, .since = clock_now()};
}

static void count_time(Progress *progress) {
    double now = clock_now();
    progress->seconds[progress->phase] += now - progress->since;
    progress->since = now;
}

void job_phase(Job *job, Phase phase, double done_after) {
    Progress *progress = job->progress;
    pthread_mutex_lock(&progress->lock);
    count_time(progress);
    progress->phase = phase;
    progress->from = progress->to;
    progress->to = done_after;
    run_progress(job->run, 0);
    pthread_mutex_unlock(&progress->lock);
}

static void *run_storing(void *argument) {
    const Job *job = argument;
    job->storing.store(job->storing.context);
    return NULL;
}

void job_await_storing(Job *job) {
    if (job->storing.store) {
        job_phase(job, PHASE_STORE, job->progress->to);
        pthread_join(job->storing.thread, NULL);
        job->storing.store = NULL;
    }
}

void job_store_meanwhile(Job *job, void (*store)(void *context), void *context) {
    job_await_storing(job);
    job->storing.store = store;
    job->storing.context = context;
    if (pthread_create(&job->storing.thread, NULL, run_storing, job) != 0) {
        job->storing.store = NULL;
        run_record(job->run, ERROR_MEMORY, 0, "cannot start a thread");
        store(context); // which writes nothing now, and frees what it was given
    }
}

json_t *progress_json(Progress *progress, const Run *run) {
    pthread_mutex_lock(&progress->lock);
    double now = progress->from + (progress->to - progress->from) * MIN(run->fraction, 1);
    progress->fraction = MAX(progress->fraction, floor(now * 256) / 256);
    json_t *json = json_pack("{ss sf}", "phase", PHASE_NAMES[progress->phase], "fraction", progress->fraction);
    pthread_mutex_unlock(&progress->lock);
    return json;
}

void progress_set(Progress *progress, Phase phase, double fraction) {
    pthread_mutex_lock(&progress->lock);
    progress->phase = phase;
    progress->from = progress->to = fraction;
    pthread_mutex_unlock(&progress->lock);
}

json_t *progress_seconds(double seconds) {
    return json_real(round(seconds * 1e6) / 1e6);
}

json_t *progress_timings(Progress *progress) {
    json_t *timings = json_object();
    pthread_mutex_lock(&progress->lock);
    count_time(progress);
    for (int phase = 0; phase < PHASES; phase++) {
        if (progress->seconds[phase] > 0) {
            json_object_set_new(timings, PHASE_NAMES[phase], progress_seconds(progress->seconds[phase]));
        }
    }
    pthread_mutex_unlock(&progress->lock);
    return timings;
}

bool job_inputs_open(Run *run, const json_t *ids, BundleOpener *open, void *source, JobInputs *out) {
    const char *name = NULL;
    json_t *id = NULL;
    out->count = 0;
    json_object_foreach((json_t *)ids, name, id) {
        if (out->count == JOB_MAX_INPUTS || !open(source, run, json_integer_value(id), &out->bundles[out->count])) {
            job_inputs_close(out);
            return run_fail(run, ERROR_LIMIT, "a job has at most %d inputs", JOB_MAX_INPUTS);
        }
        snprintf(out->names[out->count++], JOB_INPUT_NAME_SIZE, "%s", name);
    }
    return job_input(out, "graph") || run_fail(run, ERROR_NOT_FOUND, "the job has ended or has been deleted");
}

void job_inputs_unload(JobInputs *inputs) {
    for (size_t i = 0; i < inputs->count; i++) {
        bundle_unload(&inputs->bundles[i]);
    }
}

void job_inputs_close(JobInputs *inputs) {
    while (inputs->count > 0) {
        bundle_close(&inputs->bundles[--inputs->count]);
    }
}

Bundle *job_input(JobInputs *inputs, const char *format, ...) {
    char name[JOB_INPUT_NAME_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(name, sizeof name, format, arguments);
    va_end(arguments);
    for (size_t i = 0; i < inputs->count; i++) {
        if (strcmp(inputs->names[i], name) == 0) {
            return &inputs->bundles[i];
        }
    }
    return NULL;
}
