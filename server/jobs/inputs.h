// The bundles that a job reads, by name: "graph", and those that its parameters bring.
//
//     an attribute or a graph    "<param>"
//     an earlier job             "<param>" for its result, and "<param>.graph"
//     a list of any of these     the same, with "<param>.<i>" for "<param>"
#pragma once

#include "server/base/json.h"
#include "server/data/bundle.h"

typedef struct {
    json_t *ids;     // an object from name to bundle id
    Bundle *bundles; // in that order
} JobInputs;

bool job_inputs_open(Run *run, JobInputs *inputs, BundleOpener *open, void *source);
void job_inputs_unload(JobInputs *inputs);
void job_inputs_free(JobInputs *inputs);

// NULL if there is none.
Bundle *job_input(JobInputs *inputs, const char *format, ...) __attribute__((format(printf, 2, 3)));
