// What the files of the roles job type share.
#pragma once

#include "core/similarity/similarity.h"
#include "server/data/roles_bundle.h"
#include "server/types/type.h"

// params.c
extern const Field ROLES_PARAMS[];
bool roles_check_params(Run *run, json_t *params, Direction direction);
FlowParams roles_flow_params(const json_t *params);
SimilarityParams roles_similarity_params(const json_t *params);
RolesParams roles_clustering_params(const json_t *params);

// memory.c
size_t roles_job_memory(const Job *job);
// What the job needs from the moment that it has its factors.
size_t roles_clustering_memory(const Job *job, uint32_t rank);
