#include "core/io/delimited/row.h"

#include "core/base/util.h"
#include "core/io/words.h"

enum { FIRST_CAPACITY = 16, DATA_CELL = 2 };

void row_free(Row *row) {
    memory_free(row->cells);
    scratch_free(&row->copies);
    *row = row_new(row->copies.run, row->dialect);
}

static bool grow(Row *row) {
    size_t capacity = MAX(FIRST_CAPACITY, 2 * row->capacity);
    Text *cells = memory_resize(row->copies.run, row->cells, capacity, sizeof *cells);
    if (cells) {
        row->cells = cells;
        row->capacity = capacity;
    }
    return cells != NULL;
}

static inline bool ends_cell(const char *at, char delimiter, bool doubled) {
    char c = *at;
    return (c == delimiter && (!doubled || at[1] == c)) || is_line_end(c) || c == '\0' ||
           (c == '\t' && delimiter == ' ');
}

static inline const char *skip_padding(const char *at, char delimiter) {
    while (*at == ' ' || (*at == '\t' && delimiter != '\t')) {
        at++;
    }
    return at;
}

static inline const char *take_plain(const char *at, char delimiter, bool doubled, Text *cell) {
    const char *stop = find_special(at, delimiter);
    while (!ends_cell(stop, delimiter, doubled)) {
        stop = find_special(stop + 1, delimiter);
    }
    const char *last = stop;
    while (last > at && is_blank(last[-1])) {
        last--;
    }
    *cell = (Text){at, last - at};
    return stop;
}

static bool undouble_quotes(Row *row, Text *cell) {
    char *copy = scratch_zeroed(&row->copies, cell->size + WINDOW_PADDING, 1);
    if (!copy) {
        return false;
    }
    size_t size = 0;
    for (size_t i = 0; i < cell->size; i += cell->data[i] == '"' ? 2 : 1) {
        copy[size++] = cell->data[i];
    }
    *cell = (Text){copy, size};
    return true;
}

// Gives what ends the cell: `end` if the quote is still open there.
static const char *take_quoted(Row *row, const char *open, const char *end, Text *cell) {
    char delimiter = row->dialect.delimiter;
    bool doubled = false, broken = false;
    const char *close = find_special(open + 1, '"');
    for (; *close != '"' || close[1] == '"'; close = find_special(close + 1, '"')) {
        if (close == end) {
            return end;
        }
        if (is_line_end(*close) && delimiter == ' ') {
            return take_plain(open, delimiter, row->dialect.doubled, cell);
        }
        broken |= is_line_end(*close);
        doubled |= *close == '"';
        close += *close == '"';
    }
    const char *stop = delimiter == ' ' ? close + 1 : skip_padding(close + 1, delimiter);
    if (!ends_cell(stop, delimiter, row->dialect.doubled)) {
        return take_plain(open, delimiter, row->dialect.doubled, cell);
    }
    *cell = (Text){open + 1, close - open - 1};
    row->lines += broken ? count_line_ends(*cell) : 0;
    return !doubled || undouble_quotes(row, cell) ? stop : end;
}

// Inlined for each value of `doubled`, which would otherwise slow every cell of every file.
__attribute__((always_inline)) static inline bool split(Row *row, const char *at, const char *end, bool doubled) {
    const Dialect dialect = row->dialect;
    size_t count = 0, filled = 0;
    row->lines = 1;
    row->opening = *skip_padding(at, dialect.delimiter);
    for (;; at += 1 + doubled) {
        if (count == row->capacity && !grow(row)) {
            return false;
        }
        at = skip_padding(at, dialect.delimiter);
        Text *cell = &row->cells[count];
        if (*at == '"') {
            at = take_quoted(row, at, end, cell);
        } else {
            at = take_plain(at, dialect.braces && count == DATA_CELL && *at == '{' ? '\n' : dialect.delimiter, doubled,
                            cell);
        }
        if (at == end) {
            return false;
        }
        count++;
        filled = cell->size ? count : filled;
        if (is_line_end(*at)) {
            break;
        }
    }
    row->count = dialect.delimiter == ' ' ? filled : count;
    row->filled = filled;
    row->next = at + 1 + (at[0] == '\r' && at[1] == '\n');
    return true;
}

bool row_split(Row *row, const char *at, const char *end) {
    return row->dialect.doubled ? split(row, at, end, true) : split(row, at, end, false);
}

bool fail_open_quote(Run *run, uint64_t line) {
    return run_fail_at(run, ERROR_MALFORMED, line, "a quote opens a cell and never closes; close it or remove it");
}

bool row_take(Row *row, Window *window, uint64_t *line) {
    Run *run = row->copies.run;
    while (run_ok(run)) {
        scratch_free(&row->copies);
        if (row_split(row, window->at, window->end)) {
            *line = window->line;
            window->at = row->next;
            window->line += row->lines;
            if (row->filled) {
                return true;
            }
        } else if (window->ended) {
            return window->at != window->end && fail_open_quote(run, window->line);
        } else if (!window_extend(window)) {
            return false;
        }
    }
    return false;
}
