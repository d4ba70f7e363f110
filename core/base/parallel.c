// Open loops wait in one list, oldest first. A thread that joins a loop sends it to the back, and leaves after any
// block if the list has changed or holds another loop; that is the rotation. Blocks are claimed without the lock.
// A caller whose blocks are all claimed helps the loops nested in them while it waits, and no others, so it cannot be
// held up by a stranger's work.
//
// A loop's blocks are dealt into stretches. Each thread begins with the same stretch in every loop, so that it finds
// its rows still in its own cache, and then helps with the others.
#include "core/base/parallel.h"

#include "core/base/util.h"

#include <stdlib.h>
#include <sys/queue.h>

// Sleeping and waking cost about as much as this many polls, and loops often follow each other closely.
enum { POLLS_BEFORE_SLEEP = 2000 };

enum { MAX_STRETCHES = 16 };

typedef struct {
    _Alignas(64) atomic_size_t next; // block
    size_t end;
} Stretch;

typedef struct Loop Loop;
struct Loop {
    Run *run;
    ParallelBody *body;
    void *context;
    size_t count, grain;
    const Loop *outer;
    size_t stretch_count;
    Stretch *stretches;
    // The pool's lock guards the rest.
    unsigned helpers;
    bool listed;
    bool slot_taken[POOL_MAX_THREADS];
    TAILQ_ENTRY(Loop) link;
};

struct Pool {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    TAILQ_HEAD(, Loop) loops;
    atomic_uint open_loops, changes;
    unsigned threads, started, serving;
    bool closing;
    pthread_t workers[POOL_MAX_THREADS];
};

static _Thread_local const Loop *current_loop;
static _Thread_local unsigned home; // 0, except on the pool's own threads

static void announce(Pool *pool) {
    pool->changes++;
    pthread_cond_broadcast(&pool->changed);
}

// Called with the lock, and returns with it.
static void await_change(Pool *pool) {
    unsigned seen = pool->changes;
    pthread_mutex_unlock(&pool->lock);
    for (int poll = 0; poll < POLLS_BEFORE_SLEEP && pool->changes == seen; poll++) {
#ifdef __x86_64__
        __builtin_ia32_pause();
#endif
    }
    // Whoever made the change is about to unlock, and blocking on the lock would put this thread to sleep.
    int tries = 0;
    while (pthread_mutex_trylock(&pool->lock) != 0) {
        if (++tries == POLLS_BEFORE_SLEEP) {
            pthread_mutex_lock(&pool->lock);
            break;
        }
    }
    while (pool->changes == seen) {
        pthread_cond_wait(&pool->changed, &pool->lock);
    }
}

// The first item of a block that nobody has had, or the loop's count.
static size_t claim_block(Loop *loop) {
    for (size_t i = 0; i < loop->stretch_count; i++) {
        Stretch *stretch = &loop->stretches[(home + i) % loop->stretch_count];
        if (atomic_load_explicit(&stretch->next, memory_order_relaxed) < stretch->end) {
            size_t block = atomic_fetch_add_explicit(&stretch->next, 1, memory_order_relaxed);
            if (block < stretch->end) {
                return block * loop->grain;
            }
        }
    }
    return loop->count;
}

static bool run_block(Loop *loop, unsigned slot) {
    size_t begin = claim_block(loop);
    if (begin >= loop->count || !run_ok(loop->run)) {
        return false;
    }
    const Loop *outer = current_loop;
    current_loop = loop;
    loop->body(loop->context, begin, MIN(begin + loop->grain, loop->count), slot);
    current_loop = outer;
    return true;
}

static void unlist(Pool *pool, Loop *loop) {
    if (loop->listed) {
        TAILQ_REMOVE(&pool->loops, loop, link);
        loop->listed = false;
        pool->open_loops--;
    }
}

static bool nested_in(const Loop *loop, const Loop *ancestor) {
    while (loop && loop != ancestor) {
        loop = loop->outer;
    }
    return loop == ancestor;
}

// Works on one open loop inside `within` (any, if NULL), or waits for a change. Called with the lock.
static void help(Pool *pool, const Loop *within) {
    Loop *loop = TAILQ_FIRST(&pool->loops);
    while (loop && (loop->helpers + 1 == pool->threads || !nested_in(loop, within))) {
        loop = TAILQ_NEXT(loop, link);
    }
    if (!loop) {
        await_change(pool);
        return;
    }
    unsigned slot = 1;
    while (loop->slot_taken[slot]) {
        slot++;
    }
    loop->slot_taken[slot] = true;
    loop->helpers++;
    TAILQ_REMOVE(&pool->loops, loop, link);
    TAILQ_INSERT_TAIL(&pool->loops, loop, link);
    pthread_mutex_unlock(&pool->lock);

    bool more = run_block(loop, slot);
    while (more && pool->open_loops <= 1) {
        more = run_block(loop, slot);
    }

    pthread_mutex_lock(&pool->lock);
    if (!more) {
        unlist(pool, loop);
    }
    loop->slot_taken[slot] = false;
    if (--loop->helpers == 0 && !loop->listed) {
        announce(pool);
    }
}

static void *serve(void *argument) {
    Pool *pool = argument;
    pthread_mutex_lock(&pool->lock);
    home = ++pool->serving;
    while (!pool->closing) {
        help(pool, NULL);
    }
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

Pool *pool_new(unsigned threads) {
    Pool *pool = malloc(sizeof *pool);
    if (!pool) {
        return NULL;
    }
    *pool = (Pool){.lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP,
                   .changed = PTHREAD_COND_INITIALIZER,
                   .threads = MAX(1, MIN(threads, POOL_MAX_THREADS))};
    TAILQ_INIT(&pool->loops);
    for (; pool->started + 1 < pool->threads; pool->started++) {
        if (pthread_create(&pool->workers[pool->started], NULL, serve, pool) != 0) {
            pool_free(pool);
            return NULL;
        }
    }
    return pool;
}

void pool_free(Pool *pool) {
    if (!pool) {
        return;
    }
    pthread_mutex_lock(&pool->lock);
    pool->closing = true;
    announce(pool);
    pthread_mutex_unlock(&pool->lock);
    for (unsigned i = 0; i < pool->started; i++) {
        pthread_join(pool->workers[i], NULL);
    }
    free(pool);
}

unsigned parallel_slots(const Run *run) {
    return run->pool ? run->pool->threads : 1;
}

bool parallel_for(Run *run, size_t count, size_t grain, ParallelBody *body, void *context) {
    Pool *pool = run->pool;
    if (count <= grain || parallel_slots(run) == 1) {
        for (size_t begin = 0; begin < count && run_ok(run); begin += grain) {
            body(context, begin, MIN(begin + grain, count), 0);
        }
        return run_ok(run);
    }
    Stretch stretches[MAX_STRETCHES];
    size_t blocks = parallel_blocks(count, grain), dealt = MIN(blocks, MIN(pool->threads, MAX_STRETCHES));
    for (size_t i = 0; i < dealt; i++) {
        stretches[i] = (Stretch){blocks * i / dealt, blocks * (i + 1) / dealt};
    }
    Loop loop = {run, body, context, count, grain, current_loop, dealt, .stretches = stretches};
    pthread_mutex_lock(&pool->lock);
    TAILQ_INSERT_TAIL(&pool->loops, &loop, link);
    loop.listed = true;
    pool->open_loops++;
    announce(pool);
    pthread_mutex_unlock(&pool->lock);

    while (run_block(&loop, 0)) {
    }

    pthread_mutex_lock(&pool->lock);
    unlist(pool, &loop);
    while (loop.helpers > 0) {
        help(pool, &loop);
    }
    pthread_mutex_unlock(&pool->lock);
    return run_ok(run);
}
