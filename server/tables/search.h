// Finds vertices by a part of their id or of an attribute, whatever its case.
#pragma once

#include "server/tables/table.h"

enum { SEARCH_MAX_MATCHES = 1000 };

typedef struct {
    const char *attribute; // NULL for the ids
    Strings values;
} SearchField;

// Narrows a table of vertices to the best matches: whole values, then beginnings, then the rest, each in id order.
// Adds `attribute` and `value`, from the first field that matches best. The fields must outlast the table.
bool table_keep_matches(Table *table, const SearchField *fields, size_t field_count, Text query);
