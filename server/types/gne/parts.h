// What the files of the gne job type share.
#pragma once

#include "core/linalg/matrix.h"
#include "server/data/gne_bundle.h"
#include "server/types/type.h"

#define GNE_OUTPUTS "embedding", "features", "map"

// gne_params.c
extern const Field GNE_PARAMS[];
bool gne_check_params(Run *run, json_t *params, Direction direction);
bool gne_has_result(const json_t *params, const char *result);
HierarchyParams gne_hierarchy_params(const json_t *params);
EmbeddingParams gne_embedding_params(const json_t *params);

// gne_alignment.c
bool gne_check_inputs(Run *run, const json_t *params, JobInputs *inputs);
size_t gne_alignment_bytes(const Job *job, size_t dimensions);
void gne_align(Job *job, MatrixF features);

// gne_memory.c
size_t gne_memory(const Job *job);
// What the job needs from the moment that it has its tree.
size_t gne_outputs_memory(const Job *job, size_t communities);
// Of the attributes that give the hierarchy.
size_t gne_given_bytes(const Job *job);
