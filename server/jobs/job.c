#include "server/jobs/job.h"

#include "core/base/parallel.h"
#include "server/types/type.h"

enum { UNCOUNTED_BYTES = 6 << 20, UNCOUNTED_BYTES_PER_THREAD = 1 << 20, UNCOUNTED_SHARE = 20 };

// The share covers what the allocator and huge pages round up.
static size_t with_uncounted(const Job *job, size_t bytes) {
    return bytes + bytes / UNCOUNTED_SHARE + UNCOUNTED_BYTES +
           (size_t)parallel_slots(job->run) * UNCOUNTED_BYTES_PER_THREAD;
}

size_t job_memory(const Job *job) {
    return with_uncounted(job, job->type->memory(job));
}

void job_needs_at_most(Job *job, size_t bytes) {
    budget_lower(job->run->budget, with_uncounted(job, bytes));
}

void job_phase(Job *job, const char *phase, double done_after) {
    progress_enter(job->progress, job->run, job->type->phases, phase, done_after);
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
