#include "core/base/run.h"

#include <errno.h>
#include <sched.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void run_init(Run *run, Pool *pool, Budget *budget) {
    *run = (Run){.pool = pool, .budget = budget, .error_claimed = ATOMIC_FLAG_INIT};
}

void run_recover(Run *run) {
    run_init(run, run->pool, run->budget);
}

void run_record(Run *run, ErrorKind kind, uint64_t line, const char *format, ...) {
    if (atomic_flag_test_and_set(&run->error_claimed)) {
        // The caller is about to act on a failed run, so the winner's error must be readable.
        while (run_ok(run)) {
            sched_yield();
        }
        return;
    }
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(run->error.message, sizeof run->error.message, format, arguments);
    va_end(arguments);
    run->error.kind = kind;
    run->error.line = line;
    atomic_store_explicit(&run->stopped, true, memory_order_release);
}

bool run_fail_errno(Run *run, const char *action) {
    int cause = errno;
    char text[128];
    bool full = cause == ENOSPC || cause == EDQUOT || cause == EFBIG;
    return run_fail(run, full ? ERROR_DISK_FULL : ERROR_IO, "cannot %s: %s", action,
                    strerror_r(cause, text, sizeof text));
}

void run_cancel(Run *run) {
    run_record(run, ERROR_CANCELLED, 0, "cancelled");
}
