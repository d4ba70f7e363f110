// Reads rows of edges, in parallel, once their layout is known.
#pragma once

#include "core/io/delimited/delimited.h"

// A header cell or key, kept after the window has moved on. Size 0 matches nothing.
typedef struct {
    char data[EXCERPT_SIZE];
    size_t size;
} ShortText;

static inline ShortText short_text(Text text) {
    ShortText kept = {.size = text.size <= sizeof kept.data ? text.size : 0};
    memcpy(kept.data, text.data, kept.size);
    return kept;
}

typedef struct {
    Dialect dialect;
    size_t width; // cells in a row
    size_t used;  // a longer row is refused unless its cells from here on are empty
    bool ragged;  // rows may have any width
    bool marks_are_data;
    size_t source, target;
    size_t weight, type, dict; // each may be NO_COLUMN; `type` is Gephi's
    DecimalMark mark;
    ShortText dict_key;
    ShortText source_name, target_name; // a row with both repeats the header
    EdgeKind kind;
    uint32_t rows, columns; // unless 0, the ends are indices from 1 into a matrix of this size
    bool skew;              // each entry also stands for its negative across the diagonal
} EdgeLayout;

static inline bool outside_matrix(const EdgeLayout *layout, Arc ends) {
    return ends.source - 1 >= layout->rows || ends.target - 1 >= layout->columns;
}

// Reads to the end of the file.
bool read_edge_rows(Reader *reader, const EdgeLayout *layout);
