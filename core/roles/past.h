// Earlier roles of a graph that has changed since, and how much there is to reconsider.
#pragma once

#include "core/roles/roles.h"

typedef enum {
    SCOPE_LOCAL,   // only a vertex whose edges changed may move, and there is no search
    SCOPE_MEASURE, // the same, but a search supplies the basis that the earlier result lacks
    SCOPE_REVIEW,  // a search, whose roles replace the earlier ones if they are clearly better
    SCOPE_RENEW,   // a search, whose roles replace them: other roles are asked for
} Scope;

struct RolesPast {
    Roles roles;
    const uint32_t *role_of_group;
    const uint32_t *earlier; // today's vertex -> the earlier one, or NO_VERTEX
    const float *changed;    // by today's vertex: the share of its weight that changed

    // From past_assess:
    Scope scope;
    double drift; // as in RoleBasis, with today's changes
    bool touched; // some row's edges have changed
};

// The earlier group of a row of today's Flow, or NO_GROUP.
static inline uint32_t past_group(const RolesPast *past, const Flow *flow, uint32_t row) {
    uint32_t vertex = past->earlier[flow->vertex[row]];
    return vertex == NO_VERTEX ? NO_GROUP : past->roles.group[vertex];
}

// False, with no error, if no row had a role, so that there is nothing to follow. `alike` says whether the earlier
// parameters were today's, as far as that is known.
bool past_assess(const Flow *flow, const RolesParams *params, bool alike, RolesPast *past);
