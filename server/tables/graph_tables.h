// The tables of a graph. The bundles must outlast the table.
#pragma once

#include "core/graph/graph.h"
#include "server/tables/table.h"

// Starts a table with a row and an `id` for each vertex.
bool table_of_vertices(Table *table, Bundle *graph);

// Adds an attribute to a table of vertices.
bool table_add_attribute(Table *table, const char *name, Bundle *values);

enum { EDGE_SOURCE, EDGE_TARGET, EDGE_WEIGHT };
extern const Field EDGE_COLUMNS[];

bool table_of_edges(Table *table, Bundle *graph);
