// The job in "align_to", as a gne job follows it.
#pragma once

#include "core/community/earlier.h"
#include "core/lineage/match.h"
#include "server/types/gne/arrays.h"
#include "server/types/type.h"

// Starts as {.scratch.run = run}. It may not move, since it points into itself.
typedef struct {
    Scratch scratch;
    VertexMatch match;
    float *change; // by vertex, as difference_shares gives it
    Galaxy galaxy; // belongs to the job's inputs
    EarlierTree tree;
    EarlierEmbedding embedding;
    EarlierMap map;
} Past;

bool gne_check_inputs(Run *run, const json_t *params, JobInputs *inputs);

// Compares the two graphs, if the job is aligned.
bool past_compare(Job *job, const Graph *graph, Past *past);
void past_free(Past *past);

// Each loads a part of the earlier result, which lasts until the inputs are unloaded. NULL if the job is not aligned,
// if the earlier one has no such part that this one can use, or on failure.
const EarlierTree *past_tree(Job *job, Past *past);
const EarlierEmbedding *past_embedding(Job *job, Past *past);
const EarlierMap *past_map(Job *job, Past *past);

// Stores the lineages and the changes of an aligned job, and adds them to its summary.
bool past_store_changes(Job *job, Past *past, const Csr *adjacency, const Hierarchy *tree);

// Leaves on `holder` what a Past keeps.
void past_rehearse(Scratch *holder, const Job *job);

// What is loaded of the earlier result along with the array `large`, which may be NULL.
size_t past_bytes(const Job *job, const char *large);
