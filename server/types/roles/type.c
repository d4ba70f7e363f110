#include "server/types/roles/parts.h"

#include "server/results/alignment.h"
#include "server/results/changes.h"
#include "server/results/similar.h"

static void free_level(void *level) {
    role_graph_free(&((RoleLevel *)level)->graph);
}

const RoleLevel *roles_load(Subject *subject) {
    RoleLevel *level = owner_alloc(subject->owner, sizeof *level, free_level);
    if (!level || !transfer_roles(&(Transfer){.bundle = subject->result}, &level->roles, &(GraphShape){0})) {
        return NULL;
    }
    level->lineages = alignment_lineages(subject->result);
    const RoleTree *tree = &level->roles.tree;
    uint32_t count = (uint32_t)json_get_integer(subject->query, "count");
    if (count > tree->groups) {
        run_record(subject->run, ERROR_INVALID, 0,
                   "\"count\" can be at most this job's max_count, %u; submit a job with more \"roles\"", tree->groups);
        return NULL;
    }
    return role_graph_cut(subject->run, tree, count ? count : tree->count, &level->graph) ? level : NULL;
}

static uint32_t group_of(const void *level, size_t vertex) {
    return role_of(level, vertex);
}

static bool groups(Subject *subject, Groups *out) {
    *out = (Groups){group_of, roles_load(subject)};
    return out->context != NULL;
}

const JobType ROLES_JOB = {
    .name = "roles",
    .params = ROLES_PARAMS,
    .summary = ROLES_SUMMARY,
    .costliest = "rank",
    .phases = PHASES("similarity", "clustering"),
    .check_params = roles_check_params,
    .memory = roles_job_memory,
    .execute = roles_execute,
    .verify = roles_verify,
    .results = RESULTS(&ROLES_ROLES, &ROLES_FACTORS, &ROLES_GRAPH, &ROLES_LINKS, &ROLES_COUNTS, &ROLES_DENSITY,
                       &ROLES_VERTEX, &SIMILAR, &SIMILARITY, &ROLES_MAKEUP, &ROLES_PLOT, &ROLES_GEXF, &CHANGES,
                       &ROLES_TABLE, &ROLES_CROSSTAB),
    .vectors = {FACTORS_ARRAY, "the stored factors are missing", .doubles = true, .factors = true},
    .groups = groups,
};
