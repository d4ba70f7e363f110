// The one cache of stored arrays, charged to the memory budget and given up whenever the budget needs the room.
//
// An entry is loaded once, by the first thread that wants it, while others wait. It cannot be evicted until everyone
// has released it. Idle entries go least recently used first, and never fill more than half of the budget.
#pragma once

#include "core/base/run.h"

typedef struct Cache Cache;
typedef struct CacheEntry CacheEntry;

// `array` is the position of one, or the address of the function that derives the entry.
typedef struct {
    int64_t bundle, array, part;
} CacheKey;

// Becomes the budget's way to reclaim memory.
Cache *cache_new(Budget *budget);
void cache_free(Cache *cache);

// Fills a new entry's data.
typedef bool CacheLoad(void *context, void *data);

// With `keep` false, an entry that this call has to load goes as soon as it is released, so a download does not push
// out what is in use. The run's budget is the cache's.
CacheEntry *cache_get(Cache *cache, Run *run, CacheKey key, size_t size, bool keep, CacheLoad *load, void *context);
const void *cache_data(const CacheEntry *entry);
void cache_release(Cache *cache, CacheEntry *entry);

// Drops a bundle's idle entries.
void cache_forget(Cache *cache, int64_t bundle);

size_t cache_idle_bytes(Cache *cache);
