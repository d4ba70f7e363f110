// The tables of a gne job's result. The bundle must outlast the table.
#pragma once

#include "core/community/paths.h"
#include "core/gne/map/map.h"
#include "server/tables/table.h"

// The result's tree, which lasts as long as the table.
const Hierarchy *table_hierarchy(Table *table, Bundle *result);

// Each adds one column to a table of vertices. An output that the job left out is ERROR_NOT_FOUND.
bool table_add_embedding(Table *table, const char *name, Bundle *result);
bool table_add_features(Table *table, const char *name, Bundle *result);
bool table_add_map(Table *table, const char *name, Bundle *result);
bool table_add_path(Table *table, const char *name, Bundle *result);

bool table_of_communities(Table *table, Bundle *result);

// Narrows a table of vertices to one community's members.
bool table_keep_members(Table *table, const Hierarchy *tree, uint32_t community);

// The discs and points, which belong to the bundle, or ERROR_NOT_FOUND.
bool result_map(Bundle *result, Map *out);

// The features array, or ERROR_NOT_FOUND.
const Array *result_features(const Bundle *result);

// from, to, weight
bool table_of_ties(Table *table, Bundle *graph, const Hierarchy *tree, uint32_t parent);

// source, target, weight
bool table_of_inner_edges(Table *table, Bundle *graph, const Hierarchy *tree, uint32_t community);
