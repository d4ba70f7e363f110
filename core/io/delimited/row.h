// Splits delimited text into cells, after RFC 4180, with the blanks around each cell dropped.
//
// A quote is special only at the start of a cell. If its partner is followed by more text, the cell is taken as it
// stands, quotes and all.
#pragma once

#include "core/base/memory.h"
#include "core/io/bytes/window.h"

#include <endian.h>

typedef struct {
    char delimiter; // ' ' is any run of spaces and tabs; a quoted cell then stays on one line
    bool braces;    // a third cell that opens with '{' runs to the end of the line
    bool doubled;   // it takes two of the delimiter to end a cell, as in a::b
} Dialect;

typedef struct {
    Dialect dialect;
    Text *cells; // each with eight readable bytes
    size_t count, capacity;
    size_t filled;    // the count without empty cells at the end
    uint64_t lines;   // more than 1 if a cell holds line breaks
    char opening;     // the first character that is not blank
    const char *next; // where the next row begins
    Scratch copies;   // of cells with doubled quotes; the owner frees these when it likes
} Row;

static inline Row row_new(Run *run, Dialect dialect) {
    return (Row){.dialect = dialect, .copies.run = run};
}

void row_free(Row *row);

// Splits the row at `at` in a window that stops at `end`. False if the window lacks the row's end, or the run fails.
bool row_split(Row *row, const char *at, const char *end);

// Takes the window's next row that is not blank, and gives its first line. False at the end, too.
bool row_take(Row *row, Window *window, uint64_t *line);

// For text that is left over when the file has ended.
bool fail_open_quote(Run *run, uint64_t line);

static inline Text row_cell(const Row *row, size_t column) {
    static const char nothing[WINDOW_PADDING];
    return column < row->count ? row->cells[column] : (Text){nothing, 0};
}

// The first byte that is `wanted` or a control character up to CR, looking at eight at a time.
static inline const char *find_special(const char *at, char wanted) {
    static const uint64_t EACH_BYTE = 0x0101010101010101U, HIGH_BITS = 0x8080808080808080U;
    for (;; at += sizeof(uint64_t)) {
        uint64_t word;
        memcpy(&word, at, sizeof word);
        word = le64toh(word);
        uint64_t other = word ^ (EACH_BYTE * (unsigned char)wanted);
        uint64_t hits = (((other - EACH_BYTE) & ~other) | ((word - EACH_BYTE * ('\r' + 1)) & ~word)) & HIGH_BITS;
        if (hits) {
            return at + __builtin_ctzll(hits) / 8;
        }
    }
}

static inline bool is_comment_mark(char c) {
    return c == '#' || c == '%';
}

// Among the data, a row that opens with a mark is data if it has `width` cells: hashtags are ids. A width of 0 makes
// every such row a comment.
static inline bool row_is_comment(const Row *row, size_t width) {
    return is_comment_mark(row->opening) &&
           (row->count != width || (row->dialect.delimiter == ' ' && row->cells[0].size == 1));
}
