// Things that end together, such as all that one reply needs. Not charged to the budget: a status call must get through
// while jobs hold all of it.
#pragma once

#include "core/base/run.h"

#include <jansson.h>

typedef struct Owned Owned;

typedef struct {
    Run *run;
    Owned *newest;
} Owner;

// Zeroed memory, which at the end goes to `cleanup` unless that is NULL.
void *owner_alloc(Owner *owner, size_t size, void (*cleanup)(void *memory));

// Takes the reference. Returns `json`, or NULL if that is NULL or on failure.
json_t *owner_keep(Owner *owner, json_t *json);

// Newest first.
void owner_free(Owner *owner);
