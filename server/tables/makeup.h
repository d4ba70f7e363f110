// A table with a row for each of some communities or roles, which says what it is made of.
#pragma once

#include "server/tables/census.h"

typedef struct {
    const Hierarchy *tree; // the rows are communities; if NULL, they are `roles`
    const Members *roles;
    uint32_t first, count; // the ids of the rows
    Ids ids;
    const uint32_t *degrees;
    const Categories *names; // of the hubs; may be NULL
    Categories other_roles;  // from another job; may be all zero

    // The table's own:
    uint32_t *counts;
    json_t *cell;
} Makeup;

// id, size, label, hubs and, with other_roles, roles. The Makeup must outlast the table.
bool table_of_makeup(Table *table, Makeup *makeup);
bool table_add_census(Table *table, Makeup *makeup, const Categories *attribute);

// For request_alloc.
void makeup_free(void *makeup);
