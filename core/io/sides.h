// Whether the two ends of the edges are two kinds of thing, each with ids of its own.
#pragma once

#include "core/io/columns/columns.h"

// Records what a table's columns say of its ends. Names of two kinds of thing make the graph two-mode.
void sides_from_columns(Reader *reader, const Survey *survey, const ColumnUse *use);

// Asks for two_mode= if an id is at both ends and may be one vertex or two. The vertices are settled.
bool check_sides(Reader *reader, const Ids *ids);

// A user's column named `side` takes another name, or goes if it says the same as the sides.
bool make_way_for_sides(Run *run, const Ids *ids, Attributes *attributes, json_t *reading);

// Gives a two-mode graph its attribute `side`.
bool add_side_attribute(Run *run, const Ids *ids, Attributes *attributes, json_t *reading);
