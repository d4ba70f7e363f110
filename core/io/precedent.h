// A file that amends a graph is read as the graph's first file was, wherever it is laid out alike. A few rows often
// cannot show by themselves whether they have a header, or which of their columns are the ends and the weights.
//
// The precedent is an object: the options that the first file was given, `columns` if it was a table, and `both_ways`.
#pragma once

#include "core/io/columns/columns.h"

// After a first file has been read.
json_t *precedent_of(const Reader *reader);

// The rest do nothing, or give false or NULL, unless the reader amends a graph.

// Gives the options that are not set those of the first file, once the format is known.
bool precedent_inherit(const Reader *reader, ReadOptions *options);

// Whether the first file's `reading` has this value.
bool precedent_read(const Reader *reader, const char *key, const char *value);

// The first file's delimiter, if it cuts this line into as many cells as that file had.
const char *precedent_delimiter(const Reader *reader, Text line);

// Whether the row has the names that the first file's header gave the ends.
bool precedent_is_header(const Reader *reader, const Text *cells, size_t count);

// For a row as wide as the first file's, how many of its ends are vertices already; otherwise -1.
int precedent_known_ends(const Reader *reader, const Text *cells, size_t count);

// Whether such a row is surely an edge: one of its ends is a vertex, or it has a number where the weights were.
bool precedent_is_edge(const Reader *reader, const Text *cells, size_t count);

// Whether the first file had rows as wide as this one, and no header.
bool precedent_is_headerless(const Reader *reader, const Text *cells, size_t count);

// Settles the columns that the options leave open and the table shares with the first file.
void precedent_columns(const Reader *reader, const Survey *survey, ColumnUse *use);
