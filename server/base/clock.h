#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <time.h>

// Seconds on a clock that never jumps.
static inline double clock_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

// Waits for a signal until clock_now reaches `deadline`. False if it has.
static inline bool clock_wait(pthread_cond_t *condition, pthread_mutex_t *lock, double deadline) {
    // ThreadSanitizer does not know pthread_cond_clockwait, so the time left goes onto the wall clock.
    double left = deadline - clock_now();
    if (left <= 0) {
        return false;
    }
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    long long nanoseconds = now.tv_nsec + (long long)(left * 1e9);
    pthread_cond_timedwait(condition, lock,
                           &(struct timespec){now.tv_sec + nanoseconds / 1000000000, nanoseconds % 1000000000});
    return true;
}
