// The one parallel-for.
//
// A loop is cut into blocks of `grain` items, whatever the number of threads. A result is therefore the same on any
// thread count if each block writes only its own output, and partial sums are kept by block (begin / grain) and added
// in order. The caller runs blocks too. Loops may nest and may come from many threads at once: the pool's threads
// rotate between the open loops after each block, so a small job is never stuck behind a large one.
#pragma once

#include "core/base/run.h"

#include <stddef.h>

enum { POOL_MAX_THREADS = 256 };

// `threads` counts the caller, so 1 starts none. NULL if the threads cannot be started.
Pool *pool_new(unsigned threads);
void pool_free(Pool *pool);

// How many blocks of one loop can run at once. `slot` is below this, and no two running blocks of a loop share one,
// so it can index per-thread workspace. Results must not depend on it.
unsigned parallel_slots(const Run *run);

// A block reports a failure through the run.
typedef void ParallelBody(void *context, size_t begin, size_t end, unsigned slot);

// Runs body over [0, count). Skips the remaining blocks once the run stops, and returns run_ok.
bool parallel_for(Run *run, size_t count, size_t grain, ParallelBody *body, void *context);

static inline size_t parallel_blocks(size_t count, size_t grain) {
    return (count + grain - 1) / grain;
}
