// Finds vertices by a part of their id or of an attribute, whatever its case and accents.
#pragma once

#include "core/base/buffer.h"
#include "core/graph/graph.h"
#include "server/tables/table.h"

enum { SEARCH_MAX_MATCHES = 1000 };

extern const Field MATCH_COLUMNS[];

// Without case or accents, in place of what the buffer held. Bytes that are not UTF-8 stay as they are.
Text search_fold(Text text, Buffer *buffer);

// Narrows a table of vertices to the best matches: whole values, then beginnings, then the rest, each in id order.
// Adds `attribute` and `value`, from the id or else the first attribute that matches best. Both must outlast the table.
bool table_keep_matches(Table *table, const Ids *ids, const Attributes *attributes, Text query);

// Narrows a table of vertices to all of its rows that match, in the order that they have.
bool table_keep_containing(Table *table, const Ids *ids, const Attributes *attributes, Text query);
