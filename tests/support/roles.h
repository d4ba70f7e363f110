// Runs both stages of role extraction, and scores the result.
#pragma once

#include "core/graph/generate.h"
#include "core/roles/roles.h"
#include "tests/support/similarity.h"

typedef struct {
    Graph graph;
    uint32_t *truth; // NULL unless planted
    FlowParams flow_params;
    Flow flow;
    Similarity similarity;
} RolesCase;

// Owns the graph, and runs stage 1 on it.
RolesCase case_of_graph(Run *run, Graph graph, bool normalize);
RolesCase case_of_model(Run *run, RolesModel model);
void case_free(RolesCase *c);

typedef struct {
    Roles roles;
    RoleGraph cut; // at the chosen count
} Found;

// Also checks the memory bound, and all that must be true of any result.
Found case_solve(Run *run, const RolesCase *c, RolesParams params);
void found_free(Found *found);

static inline uint32_t found_role(const Found *found, uint32_t vertex) {
    return found->cut.role_of_group[found->roles.group[vertex]];
}

// The adjusted Rand index, over the vertices that have edges.
double found_agreement(Run *run, const RolesCase *c, const Found *found);
