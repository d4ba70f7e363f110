// The delimited family: edge lists, adjacency tables, SIF and lists of neighbours.
#pragma once

#include "core/io/columns/columns.h"
#include "core/io/delimited/sample.h"
#include "core/io/reader.h"

typedef struct {
    const Text *names; // NULL if there is no header
    size_t count;
    bool known; // its names show it to be the header of an edge list
    bool in_comment;
    size_t first; // the sample's first row of data
    Place data;
    size_t titles;        // rows passed over above it
    bool unlike_the_rest; // there is no header, but the first row has a sign of being one
} Header;

typedef struct {
    Reader *reader;
    Sample sample;
    Header header;
    Row comment;                     // holds a header that was a comment
    bool hashtags;                   // ids begin with '#'
    bool declared, weights_declared; // by KONECT's first line
} Delimited;

bool find_header(Delimited *file);
// The two answers to header=. The label says what the first row does if it is one.
void offer_header(Reader *reader, const char *label);

// How many of the first rows begin with the label of the column at their position.
size_t labels_in_place(const Sample *sample, size_t first, const Text *labels, size_t count);
bool labels_alike(Text row, Text column);

// Whether the sample is an adjacency or two-mode table. False on failure, too.
bool looks_like_table(Delimited *file);
bool looks_like_sif(const Delimited *file);
// Asks for format= if the rows have many lengths, as lists of neighbours do.
bool check_not_lists(Delimited *file);
// Neo4j's APOC export, with vertices and edges in one table.
bool looks_like_neo4j(const Delimited *file);

bool read_table(Delimited *file);
bool read_edge_list(Delimited *file);
// `skipped` is the number of cells between a source and its targets.
bool read_neighbor_lists(Delimited *file, size_t skipped);
bool read_neo4j(Delimited *file);

// The column that an option gives by name, or by number from 1.
bool find_column(const Delimited *file, const char *option, const char *value, size_t *column);

static inline Excerpt header_title(const Header *header, size_t column) {
    return column_title(column < header->count ? header->names[column] : text_of(""), column);
}

// Keeps the ends of the first row, since only the finished graph can tell whether it is a header after all.
bool keep_possible_header(const Delimited *file, size_t source, size_t target);

// Records the delimiter, unless the cells are a sheet's, and previews the header and the rows.
bool note_cells(Input *input, const Sample *sample, const Header *header);
