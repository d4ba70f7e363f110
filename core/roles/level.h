// Finished roles, read at one count.
#pragma once

#include "core/base/memory.h"
#include "core/graph/members.h"
#include "core/roles/roles.h"

typedef struct {
    Roles roles;
    RoleGraph graph;
    const uint32_t *lineages; // for lineage_of
} RoleLevel;

// Isolated vertices have the role after the last.
static inline uint32_t role_of(const RoleLevel *level, size_t vertex) {
    uint16_t group = level->roles.group[vertex];
    return group == NO_GROUP ? level->graph.count : level->graph.role_of_group[group];
}

// The roles, and that of the isolated vertices if there are any.
static inline uint32_t role_level_size(const RoleLevel *level) {
    return level->graph.count + (level->roles.tree.isolated > 0);
}

// Each role's members, the isolated vertices' included: by falling degree, unless that is NULL, and then in id order.
// One role's follow another's in memory.
const Members *role_members(Scratch *scratch, const RoleLevel *level, const uint32_t *degrees, uint32_t vertices);
