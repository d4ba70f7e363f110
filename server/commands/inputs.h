// What `orrery run` reads, kept as bundles in nameless files so that the job can let go of it as in the daemon.
#pragma once

#include "server/commands/config.h"
#include "server/data/file_bundle.h"
#include "server/jobs/plan.h"

typedef struct {
    Buffer files;       // descriptors; a bundle's id is its position, from 1
    json_t *attributes; // an object from name to bundle
    json_t *graph;      // its size, and how its file was read
} Inputs;

// Reads the graph and the attribute table, and sets plan->graph. Free `out` whether or not this succeeds.
bool inputs_read(Run *run, const Config *config, Plan *plan, Inputs *out);
void inputs_free(Inputs *inputs);

// Starts another bundle, in a file in `folder`. Returns its id, or 0.
int64_t inputs_add(Inputs *inputs, const char *folder, FileSink *out);

// The descriptor of a bundle.
int inputs_file(const Inputs *inputs, int64_t id);

// Its source is an Inputs.
BundleOpener inputs_open;
