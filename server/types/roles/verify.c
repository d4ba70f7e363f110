// Checks of a result that a worker made, beyond what its arrays declare.
#include "server/types/roles/parts.h"

#include "core/base/util.h"
#include "core/roles/merge.h"
#include "server/results/alignment.h"

// Each merge joins two clusters that are still there, and ends the second.
static bool merges_form_a_tree(const RoleTree *tree, bool *gone) {
    for (size_t i = 0; i + 1 < tree->groups; i++) {
        uint32_t kept = tree->merges[2 * i];
        uint32_t joined = tree->merges[2 * i + 1];
        if (kept >= tree->groups || joined >= tree->groups || kept == joined || gone[kept] || gone[joined]) {
            return false;
        }
        gone[joined] = true;
    }
    return true;
}

static bool sizes_count_the_members(const Roles *roles, size_t vertices, uint32_t *counts) {
    const RoleTree *tree = &roles->tree;
    size_t isolated = 0;
    for (size_t vertex = 0; vertex < vertices; vertex++) {
        uint16_t group = roles->group[vertex];
        if (group == NO_GROUP) {
            isolated++;
        } else if (group < tree->groups) {
            counts[group]++;
        } else {
            return false;
        }
    }
    bool ok = isolated == tree->isolated;
    for (size_t group = 0; group < tree->groups; group++) {
        ok &= counts[group] > 0 && counts[group] == tree->sizes[group];
    }
    return ok;
}

// `typical` lists members of each of `count` sets of groups, which have these sizes.
static bool lists_members(const Roles *roles, size_t vertices, const uint32_t *typical, size_t count,
                          const uint32_t *set_of_group, const uint32_t *sizes) {
    bool ok = true;
    for (size_t i = 0; ok && i < count * ROLE_TYPICAL_MEMBERS; i++) {
        size_t set = i / ROLE_TYPICAL_MEMBERS;
        uint32_t group = typical[i] < vertices ? roles->group[typical[i]] : NO_GROUP;
        ok = i % ROLE_TYPICAL_MEMBERS < sizes[set] ? group != NO_GROUP && set_of_group[group] == set
                                                   : typical[i] == NO_VERTEX;
    }
    return ok;
}

// `spare` has two zeros for each group.
static bool typical_are_members(const Roles *roles, size_t vertices, uint32_t *spare) {
    const RoleTree *tree = &roles->tree;
    uint32_t *set_of_group = spare, *role_sizes = spare + tree->groups;
    fill_identity(set_of_group, tree->groups);
    bool ok = lists_members(roles, vertices, tree->typical, tree->groups, set_of_group, tree->sizes);
    merge_cut(tree->merges, tree->groups, tree->count, set_of_group);
    for (size_t group = 0; group < tree->groups; group++) {
        role_sizes[set_of_group[group]] += tree->sizes[group];
    }
    return ok && lists_members(roles, vertices, tree->role_typical, tree->count, set_of_group, role_sizes);
}

static bool has_an_edge(const RoleTree *tree) {
    bool found = tree->groups == 0;
    for (size_t cell = 0; cell < (size_t)tree->groups * tree->groups; cell++) {
        found |= tree->edges[cell] >= 1;
    }
    return found;
}

static bool summary_agrees(const json_t *summary, const RoleTree *tree) {
    json_int_t rank = json_get_integer(summary, "rank");
    return json_get_integer(summary, "roles") == tree->count &&
           json_get_integer(summary, "max_count") == tree->groups &&
           json_get_integer(summary, "isolated") == tree->isolated && rank >= 1 && rank <= SIMILARITY_MAX_RANK &&
           json_is_array(json_object_get(summary, "spectrum")) && json_is_array(json_object_get(summary, "history"));
}

static bool verify_origin(const Job *job, Transfer *check) {
    RolesOrigin due = roles_origin(job->params, json_get_number(job->summary, "noise_level")), *given = NULL;
    return transfer_roles_origin(check, &given) &&
           transfer_roles_origin(&(Transfer){.bundle = check->bundle}, &given) &&
           verify_that(check,
                       given->similarity_params == due.similarity_params &&
                           given->clustering_params == due.clustering_params && given->noise_level == due.noise_level,
                       "origin");
}

bool roles_verify(const Job *job, Transfer *check) {
    Roles roles = {0};
    const RoleTree *tree = &roles.tree;
    size_t vertices = job->shape.vertices;
    if (!transfer_roles(check, &roles, &job->shape) ||
        !verify_that(check, tree->groups <= vertices && tree->groups < NO_GROUP, "sizes") ||
        !transfer_roles(&(Transfer){.bundle = check->bundle}, &roles, &job->shape)) {
        return false;
    }
    FlowParams flow = roles_flow_params(job->params);
    Scratch scratch = {.run = job->run};
    bool *gone = scratch_zeroed(&scratch, tree->groups, sizeof *gone);
    uint32_t *counts = scratch_zeroed(&scratch, tree->groups, 3 * sizeof *counts);
    bool ok =
        gone && counts &&
        verify_that(check, tree->count <= MIN(tree->groups, ROLES_MAX) && (tree->count || !tree->groups), "facts") &&
        verify_that(check, tree->symmetric == flow_is_symmetric(job->shape.direction, &flow), "facts") &&
        verify_that(check, merges_form_a_tree(tree, gone), "merges") &&
        verify_that(check, sizes_count_the_members(&roles, vertices, counts), "group or sizes") &&
        verify_that(check, typical_are_members(&roles, vertices, counts + tree->groups), "typical") &&
        verify_that(check, has_an_edge(tree), "block_edges") &&
        verify_that(check, summary_agrees(job->summary, tree), "summary");
    scratch_free(&scratch);
    return ok && verify_origin(job, check) && alignment_verify(job, check, tree->count) &&
           transfer_factors(check, matrix_of(NULL, vertices, (size_t)json_get_integer(job->summary, "rank")), NULL);
}
