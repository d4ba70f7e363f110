#include "server/data/cache.h"

#include "core/base/memory.h"
#include "core/base/random.h"

#include <stdlib.h>
#include <sys/queue.h>

enum { BUCKETS = 1 << 13 };

struct CacheEntry {
    CacheKey key;
    void *data; // NULL while it loads
    size_t size;
    unsigned users;
    bool keep;
    LIST_ENTRY(CacheEntry) bucket_link;
    TAILQ_ENTRY(CacheEntry) idle_link;
};

struct Cache {
    pthread_mutex_t lock;
    pthread_cond_t loaded;
    Budget *budget;
    size_t idle_bytes;
    TAILQ_HEAD(, CacheEntry) idle; // least recently used first
    LIST_HEAD(Bucket, CacheEntry) buckets[BUCKETS];
};

static struct Bucket *bucket_of(Cache *cache, CacheKey key) {
    return &cache->buckets[random_hash((uint64_t)key.bundle, (uint64_t)key.array << 32 ^ (uint32_t)key.part) % BUCKETS];
}

static CacheEntry *find(Cache *cache, CacheKey key) {
    CacheEntry *entry = LIST_FIRST(bucket_of(cache, key));
    while (entry && (entry->key.bundle != key.bundle || entry->key.array != key.array || entry->key.part != key.part)) {
        entry = LIST_NEXT(entry, bucket_link);
    }
    return entry;
}

static void discard(CacheEntry *entry) {
    LIST_REMOVE(entry, bucket_link);
    memory_free(entry->data);
    free(entry);
}

static void leave_idle(Cache *cache, CacheEntry *entry) {
    TAILQ_REMOVE(&cache->idle, entry, idle_link);
    cache->idle_bytes -= memory_charged(entry->data);
}

static void shrink_to(Cache *cache, size_t idle_bytes) {
    CacheEntry *entry = TAILQ_FIRST(&cache->idle);
    while (entry && (cache->idle_bytes > idle_bytes || idle_bytes == 0)) {
        CacheEntry *next = TAILQ_NEXT(entry, idle_link);
        leave_idle(cache, entry);
        discard(entry);
        entry = next;
    }
}

static bool reclaim(void *context, size_t bytes) {
    Cache *cache = context;
    LOCKED(&cache->lock);
    // A job that must wait asks again and again, and should not empty the cache in vain.
    bool enough = !TAILQ_EMPTY(&cache->idle) && bytes <= cache->idle_bytes;
    if (enough) {
        shrink_to(cache, cache->idle_bytes - bytes);
    }
    return enough;
}

Cache *cache_new(Budget *budget) {
    Cache *cache = calloc(1, sizeof *cache);
    if (cache) {
        pthread_mutex_init(&cache->lock, NULL);
        pthread_cond_init(&cache->loaded, NULL);
        TAILQ_INIT(&cache->idle);
        cache->budget = budget;
        budget->reclaim = reclaim;
        budget->reclaim_context = cache;
    }
    return cache;
}

void cache_free(Cache *cache) {
    if (cache) {
        shrink_to(cache, 0);
        cache->budget->reclaim = NULL;
        free(cache);
    }
}

// Loads the entry that this thread has just listed. The lock is not held, since allocating may call reclaim.
static CacheEntry *load_entry(Cache *cache, Run *run, CacheEntry *entry, CacheLoad *load, void *context) {
    void *data = memory_alloc(run, entry->size, 1);
    bool ok = data && load(context, data);
    LOCKED(&cache->lock);
    entry->data = data;
    if (!ok) {
        discard(entry);
    }
    pthread_cond_broadcast(&cache->loaded);
    return ok ? entry : NULL;
}

CacheEntry *cache_get(Cache *cache, Run *run, CacheKey key, size_t size, bool keep, CacheLoad *load, void *context) {
    pthread_mutex_lock(&cache->lock);
    CacheEntry *entry = find(cache, key);
    for (; entry && !entry->data; entry = find(cache, key)) {
        pthread_cond_wait(&cache->loaded, &cache->lock);
    }
    if (entry) {
        if (entry->users++ == 0) {
            leave_idle(cache, entry);
        }
        entry->keep |= keep;
        pthread_mutex_unlock(&cache->lock);
        return entry;
    }
    entry = malloc(sizeof *entry);
    if (entry) {
        *entry = (CacheEntry){.key = key, .size = size, .users = 1, .keep = keep};
        LIST_INSERT_HEAD(bucket_of(cache, key), entry, bucket_link);
    }
    pthread_mutex_unlock(&cache->lock);
    if (!entry) {
        (void)run_fail_memory(run);
        return NULL;
    }
    return load_entry(cache, run, entry, load, context);
}

const void *cache_data(const CacheEntry *entry) {
    return entry->data;
}

void cache_release(Cache *cache, CacheEntry *entry) {
    LOCKED(&cache->lock);
    if (--entry->users == 0 && !entry->keep) {
        discard(entry);
    } else if (entry->users == 0) {
        TAILQ_INSERT_TAIL(&cache->idle, entry, idle_link);
        cache->idle_bytes += memory_charged(entry->data);
        shrink_to(cache, cache->budget->limit / 2);
    }
}

void cache_forget(Cache *cache, int64_t bundle) {
    LOCKED(&cache->lock);
    for (CacheEntry *entry = TAILQ_FIRST(&cache->idle), *next = NULL; entry; entry = next) {
        next = TAILQ_NEXT(entry, idle_link);
        if (entry->key.bundle == bundle) {
            leave_idle(cache, entry);
            discard(entry);
        }
    }
}

size_t cache_idle_bytes(Cache *cache) {
    LOCKED(&cache->lock);
    return cache->idle_bytes;
}
