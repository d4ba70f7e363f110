// Letting go of things at the end of their block, whichever way it is left. jansson's json_auto_t does the same.
#pragma once

#include <pthread.h>

// Hands the variable's address to `release`, after any value to return has been worked out. Initialise it at once:
//     SCOPED(buffer_free) Buffer text = {.run = run};
#define SCOPED(release) __attribute__((cleanup(release)))

static inline void scope_unlock(pthread_mutex_t **lock) {
    pthread_mutex_unlock(*lock);
}

// Holds the lock from here to the end of the block.
#define LOCKED(lock) \
    SCOPED(scope_unlock) pthread_mutex_t *locked __attribute__((unused)) = (pthread_mutex_lock(lock), lock)
