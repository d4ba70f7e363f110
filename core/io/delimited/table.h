// Adjacency and two-mode tables.
#pragma once

#include "core/io/delimited/delimited.h"

typedef struct {
    const Text *labels; // of the columns, or NULL
    bool row_labels;
    size_t columns; // without the one that holds the rows' labels
    size_t first;   // the sample's first row of data
    Place data;
    ColumnFacts body;
} TableShape;

TableShape table_shape(const Delimited *file);

static inline bool table_flag(Text cell) {
    return cell.size >= strlen("true") && is_letter(cell.data[0]) && word_in(cell, "true false");
}
