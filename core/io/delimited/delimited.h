// The delimited family: edge lists, adjacency tables, SIF and lists of neighbours.
#pragma once

#include "core/io/delimited/sample.h"
#include "core/io/reader.h"

#define NO_COLUMN SIZE_MAX

typedef struct {
    const Text *names; // NULL if there is no header
    size_t count;
    bool known; // its names show it to be the header of an edge list
    bool in_comment;
    size_t first; // the sample's first row of data
    Place data;
    size_t titles; // rows passed over above it
} Header;

typedef struct {
    Reader *reader;
    Sample sample;
    Header header;
    Row comment;   // holds a header that was a comment
    bool hashtags; // ids begin with '#'
    bool weights_declared;
} Delimited;

bool find_header(Delimited *file);

// How many of the first rows begin with the label of the column at their position.
size_t labels_in_place(const Sample *sample, size_t first, const Text *labels, size_t count);
bool labels_alike(Text row, Text column);

// Whether the sample is an adjacency or two-mode table. False on failure, too.
bool looks_like_table(Delimited *file);
bool looks_like_sif(const Delimited *file);
// Neo4j's APOC export, with vertices and edges in one table.
bool looks_like_neo4j(const Delimited *file);

bool read_table(Delimited *file);
bool read_edge_list(Delimited *file);
// `skipped` is the number of cells between a source and its targets.
bool read_neighbor_lists(Delimited *file, size_t skipped);
bool read_neo4j(Delimited *file);

// The column that an option gives by name, or by number from 1.
bool find_column(const Delimited *file, const char *option, const char *value, size_t *column);

// The column's name, or "column 3".
Excerpt column_title(const Header *header, size_t column);

bool note_delimiter(Run *run, json_t *reading, char delimiter);
