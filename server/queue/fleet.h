// The workers that have been heard from lately. The queue's lock guards it.
#pragma once

#include "core/base/run.h"

#include <jansson.h>

typedef struct {
    json_t *workers; // from name to {"memory", "heard"}; NULL at first
    size_t count;
    size_t largest, largest_ever; // of their memories
} Fleet;

void fleet_hear(Fleet *fleet, const char *name, size_t memory);

// Forgets those last heard before this time.
void fleet_forget(Fleet *fleet, double before);

// Whether some worker has that much memory; if not, the run's error says what is missing.
bool fleet_takes(const Fleet *fleet, Run *run, size_t memory);

void fleet_free(Fleet *fleet);
