// What the files of the roles job type share.
#pragma once

#include "core/lineage/lineage.h"
#include "core/roles/level.h"
#include "core/similarity/similarity.h"
#include "server/types/roles/arrays.h"
#include "server/types/type.h"

// params.c
extern const Field ROLES_PARAMS[];
bool roles_check_params(Run *run, json_t *params, Direction direction);
FlowParams roles_flow_params(const json_t *params);
SimilarityParams roles_similarity_params(const json_t *params);
RolesParams roles_clustering_params(const json_t *params);
RolesOrigin roles_origin(const json_t *params, double noise_level);

// memory.c
size_t roles_job_memory(const Job *job);
// What the job needs from the moment that it has its factors.
size_t roles_clustering_memory(const Job *job, uint32_t rank);

// job.c and verify.c
extern const Field ROLES_SUMMARY[];
bool roles_execute(Job *job);
bool roles_verify(const Job *job, Transfer *check);

// description.c
// The share of a role's weight that goes to a partner, or that comes from it.
double role_share(const RoleGraph *graph, size_t role, size_t partner, bool inward);
json_t *role_description(Run *run, const RoleLevel *level, uint32_t role);

// tables.c, links.c, counts.c, figures.c and roster.c
extern const Result ROLES_ROLES, ROLES_FACTORS, ROLES_VERTEX, ROLES_MAKEUP;
extern const Result ROLES_GRAPH, ROLES_LINKS, ROLES_COUNTS;
extern const Result ROLES_DENSITY, ROLES_PLOT, ROLES_GEXF;
extern const Result ROLES_TABLE, ROLES_CROSSTAB;

#define COUNT_QUERY                                                                                                  \
    {                                                                                                                \
        "count", FIELD_INTEGER, "Read the roles at this count, up to the summary's `max_count`.", .low = 1,          \
                                                                                                  .high = UINT32_MAX \
    }

// type.c. The result at the query's "count", or at its own. Lasts as long as the answer.
const RoleLevel *roles_load(Subject *subject);

// Only a job's own count has confidences.
static inline bool level_is_chosen(const RoleLevel *level) {
    return level->graph.count == level->roles.tree.count;
}

// Nor has any other count lineages, nor have isolated vertices.
static inline uint32_t role_lineage(const RoleLevel *level, uint32_t role) {
    return level_is_chosen(level) && role < level->graph.count ? lineage_of(level->lineages, role) : UNGROUPED;
}
