// A seeded graph with all that a view must cope with: weights, loops, mutual edges, isolated vertices and gaps.
#pragma once

#include "tests/support/daemon.h"

enum { TOWN_VERTICES = 300, TOWN_ISOLATED = 4 };

// Ids are 0 to TOWN_VERTICES - 1. Attributes: name (distinct), trade (12 values, some missing) and height (numbers).
void town_upload(Daemon *daemon, const char *name, bool directed);

// An item's id, or another member that holds one, as a number.
size_t town_vertex(const json_t *item, const char *member);

// A vertex's value of an attribute in the `vertices` table, or NULL.
const char *town_value(const json_t *vertices, size_t vertex, const char *attribute);
