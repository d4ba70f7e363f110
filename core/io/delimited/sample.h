// The first rows of a delimited file, from which its delimiter, header and columns are judged.
#pragma once

#include "core/io/delimited/row.h"
#include "core/io/number.h"

enum { MAX_TITLE_ROWS = 10 };

typedef struct {
    const char *at;
    uint64_t line;
} Place;

typedef struct {
    size_t first_cell, count, filled, values; // `values` counts the cells that are not empty
    Place start, next;
} SampleRow;

// Points into the window, so it lasts only until that is extended. Has no blank rows and no plain comments.
typedef struct {
    Run *run;
    Row splitter;
    Buffer rows, cells;
    size_t count;
    size_t width;    // the most common count of cells
    bool whole;      // it reaches the end of the file
    bool from_sheet; // its delimiter is none of the user's
    Text comments;   // the lines above the first row
    Place tight;     // where the last comments begin that have no blank after their mark, as hashtags have none
} Sample;

// Finds the delimiter unless the option gives it. The caller frees the sample even on failure.
bool sample_take(Sample *sample, Window *window, const char *delimiter);
void sample_free(Sample *sample);

// Takes the rows again, from another place or in another dialect.
bool sample_split(Sample *sample, const Window *window, Place from, Dialect dialect);

void sample_preview(const Sample *sample, Input *input);

// Refuses a sample that has no rows.
bool sample_check_rows(const Sample *sample);

// Splits the last comment, without its mark, into `out`, which the caller frees. False if there is none.
bool sample_last_comment(const Sample *sample, const Window *window, Row *out);

static inline const SampleRow *sample_row(const Sample *sample, size_t row) {
    return (const SampleRow *)sample->rows.data + row;
}

static inline const Text *sample_cells(const Sample *sample, size_t row) {
    return (const Text *)sample->cells.data + sample_row(sample, row)->first_cell;
}

static inline Text sample_cell(const Sample *sample, size_t row, size_t column) {
    return column < sample_row(sample, row)->count ? sample_cells(sample, row)[column] : text_of("");
}

static inline void window_seek(Window *window, Place place) {
    window->at = place.at;
    window->line = place.line;
}

// The rest look at the rows from `first` on.

typedef struct {
    size_t rows, blanks, numbers, texts;
    size_t zeros, ones, fractions; // among the numbers
    size_t points, commas;         // numbers with each decimal mark
    bool sure_comma;               // some comma cannot mark thousands
    bool counting;                 // 0, 1, 2, ... or 1, 2, 3, ...
    bool rising;                   // whole numbers, each above the last
} ColumnFacts;

ColumnFacts column_facts(const Sample *sample, size_t first, size_t column);
void column_facts_add(ColumnFacts *facts, Text cell);

// The mark that the column's numbers may use.
DecimalMark column_decimal_mark(const ColumnFacts *facts, char delimiter);

// Counts of distinct values.
typedef struct {
    size_t left, right, shared;
} Overlap;

Overlap column_overlap(const Sample *sample, size_t first, size_t left, size_t right);

// Whether either of two columns holds `value` in a row that is no copy of `row`.
bool sample_repeats(const Sample *sample, size_t row, Text value, size_t left, size_t right);

bool is_number(Text cell);
