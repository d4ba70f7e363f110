// A worker's folder of the graphs, attributes and earlier results that its jobs have needed.
//
// Each is a file bundle named by its token, and takes that name only when it is whole. A job holds its files open, so
// workers may share a folder and remove one another's files at any time.
#pragma once

#include "server/jobs/plan.h"
#include "server/remote/client.h"

// The inputs of one job.
typedef struct {
    const char *folder;
    Client *client;
    const json_t *order;
    size_t fetched;
} CachedInputs;

// Its source is a CachedInputs. Fetches what the folder lacks.
BundleOpener input_cache_open;

// Removes their files, so that they are fetched again.
void input_cache_discard(const CachedInputs *inputs);

// Removes the least recently used files until the rest fit in `bytes`, and what a killed worker left.
void input_cache_trim(const char *folder, uint64_t bytes);
