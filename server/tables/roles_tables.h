// The tables of a roles job's result. The bundle must outlast the table.
#pragma once

#include "core/roles/level.h"
#include "server/tables/table.h"

// `count` 0 is the job's own choice. The level lasts as long as the table.
const RoleLevel *table_role_level(Table *table, Bundle *result, uint32_t count);

// Adds role and confidence to a table of vertices.
bool table_add_roles(Table *table, const RoleLevel *level);

// The role alone.
bool table_add_role(Table *table, const RoleLevel *level);

// Puts a table's least certain vertices first, and equals in id order. Only the job's own count has confidences.
bool table_order_by_confidence(Table *table, const RoleLevel *level);

bool table_add_factors(Table *table, const char *name, Bundle *result);

// from, to, weight, density, lift, present: for every ordered pair of roles.
bool table_of_role_links(Table *table, const RoleLevel *level);

// An array of {"id", "size", "isolated", "typical"}.
json_t *role_level_json(const RoleLevel *level, const Ids *ids);
