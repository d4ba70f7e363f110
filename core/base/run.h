// The context of one piece of work: its threads, memory budget, progress, cancellation and error.
//
// A function that can fail takes a Run and returns false (or NULL) after recording why. The first error wins and
// stays, so any thread may fail a run, and a caller may make several allocations before it checks run_ok once.
#pragma once

#include "core/base/budget.h"
#include "core/base/error.h"

#include <stdint.h>

typedef struct Pool Pool;

// Starts as {.pool = pool, .budget = budget}, or with run_init.
typedef struct {
    Pool *pool; // NULL runs every loop on the calling thread
    Budget *budget;
    _Atomic float fraction; // of the current phase
    atomic_bool stopped;
    atomic_flag error_claimed;
    Error error;       // valid once run_ok is false
    bool rehearsal;    // see memory.h
    size_t held, peak; // the bytes that a rehearsal has counted
} Run;

void run_init(Run *run, Pool *pool, Budget *budget);

// Forgets the error, so that the work can be tried again. No other thread may have the run.
void run_recover(Run *run);

// False once the run has failed or been cancelled. Cheap; long loops call it at least every few milliseconds.
static inline bool run_ok(const Run *run) {
    return !atomic_load_explicit(&run->stopped, memory_order_acquire);
}

static inline void run_progress(Run *run, double fraction) {
    atomic_store_explicit(&run->fraction, (float)fraction, memory_order_relaxed);
}

// Records an error unless there is one already. The message names the cause and the fix.
void run_record(Run *run, ErrorKind kind, uint64_t line, const char *format, ...) __attribute__((format(printf, 4, 5)));

static inline bool run_failed(void) {
    return false;
}

// Both are false, for `return run_fail(...)`. They are macros so that the static analyser sees that.
#define run_fail_at(run, kind, line, ...) (run_record(run, kind, line, __VA_ARGS__), run_failed())
#define run_fail(run, kind, ...) run_fail_at(run, kind, 0, __VA_ARGS__)

// For memory that is not charged to the budget.
#define run_fail_memory(run) run_fail(run, ERROR_MEMORY, "the machine is out of memory")

// Records the failure of a system call from errno; `action` reads "cannot <action>". Returns false.
bool run_fail_errno(Run *run, const char *action);

// Safe from any thread.
void run_cancel(Run *run);
