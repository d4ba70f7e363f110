// Matrix Market: a banner, a size line, and entries either listed or dense by columns.
#include "core/base/util.h"
#include "core/io/delimited/edge_rows.h"

enum { MAX_SIZES = 3 };

typedef struct {
    bool dense, pattern, complex, half, skew;
    uint32_t rows, columns;
    uint64_t entries;
} Banner;

static bool read_banner(Reader *reader, Banner *banner) {
    Text line = {0};
    while (window_take_line(&reader->window, &line) && text_trim(line).size == 0) {
    }
    if (!run_ok(reader->run)) {
        return false;
    }
    Text words[5];
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        words[i] = text_take_word(&line);
    }
    unsigned storage = word_in(words[2], "coordinate array");
    unsigned field = word_in(words[3], "pattern complex real double integer unsigned-integer");
    unsigned symmetry = word_in(words[4], "general skew-symmetric symmetric hermitian");
    if (!word_in(words[1], "matrix") || !storage || !field || !symmetry) {
        return run_fail_at(reader->run, ERROR_MALFORMED, 1,
                           "the Matrix Market banner is not like '%%%%MatrixMarket matrix coordinate real general'");
    }
    *banner = (Banner){storage == 2, field == 1, field == 2, symmetry > 2, .skew = symmetry == 2};
    if (banner->half && reader_two_mode(reader, false)) {
        return run_fail(reader->run, ERROR_INVALID,
                        "the rows and columns of a symmetric matrix are one set of vertices; leave two_mode= out");
    }
    return !banner->complex || (reader->unweighted && !banner->dense) ||
           run_fail_at(reader->run, ERROR_MALFORMED, 1,
                       "complex entries cannot be weights; weight=none reads the pattern of a coordinate file");
}

static bool take_data_row(Reader *reader, Row *row, uint64_t *line) {
    while (row_take(row, &reader->window, line)) {
        if (!is_comment_mark(row->opening)) {
            return true;
        }
    }
    return false;
}

static bool read_sizes(Reader *reader, Row *row, Banner *banner) {
    uint64_t sizes[MAX_SIZES] = {0}, line = 0;
    bool ok = take_data_row(reader, row, &line) && row->count == (size_t)MAX_SIZES - banner->dense;
    for (size_t i = 0; ok && i < row->count; i++) {
        ok = count_parse(row->cells[i], &sizes[i]);
    }
    if (!ok || !sizes[0] || !sizes[1] || ((banner->half || banner->skew) && sizes[0] != sizes[1])) {
        return run_fail_at(reader->run, ERROR_MALFORMED, line,
                           "the size line must give the rows, the columns (as many, if symmetric)%s",
                           banner->dense ? "" : " and the entries");
    }
    if (MAX(sizes[0], sizes[1]) > GRAPH_MAX_VERTICES) {
        return run_fail_at(reader->run, ERROR_LIMIT, line, "the matrix has more vertices than the limit of %u",
                           GRAPH_MAX_VERTICES);
    }
    banner->rows = sizes[0];
    banner->columns = sizes[1];
    banner->entries = sizes[2];
    return true;
}

static bool fail_count(Reader *reader, const char *found) {
    return run_fail(reader->run, ERROR_MALFORMED,
                    "the matrix has %s entries than its size line says; the file may be cut short or edited", found);
}

static bool read_dense(Reader *reader, Row *row, const Banner *banner) {
    EdgeKind kind = banner->half ? EDGE_UNDIRECTED : EDGE_AS_LISTED;
    bool triangle = banner->half || banner->skew;
    Arc at = {1 + banner->skew, 1};
    uint64_t line;
    while (take_data_row(reader, row, &line)) {
        for (size_t i = 0; i < row->count; i++) {
            double value;
            if (at.target > banner->columns || at.source > banner->rows) {
                return fail_count(reader, "more");
            }
            if (!weight_parse(reader->run, row->cells[i], DECIMAL_POINT, line, &value) ||
                (value != 0 && !builder_edge(&reader->builder, at, reader->unweighted ? 1 : value, kind, line)) ||
                (value != 0 && banner->skew &&
                 !builder_edge(&reader->builder, (Arc){at.target, at.source}, reader->unweighted ? 1 : -value, kind,
                               line))) {
                return false;
            }
            if (++at.source > banner->rows) {
                at.target++;
                at.source = triangle ? at.target + banner->skew : 1;
            }
        }
    }
    return run_ok(reader->run) &&
           (at.target > banner->columns || at.source > banner->rows || fail_count(reader, "fewer"));
}

// The cells of the first entry, which stays unread; 0 if there is none.
static size_t peek_width(Window *window, Row *row) {
    for (Text passed; run_ok(row->copies.run);) {
        if (!row_split(row, window->at, window->end)) {
            if (window->ended || !window_extend(window)) {
                break;
            }
        } else if (row->filled && !is_comment_mark(row->opening)) {
            return row->count;
        } else {
            window_take_line(window, &passed);
        }
    }
    return 0;
}

static bool read_listed(Reader *reader, Row *row, const Banner *banner) {
    EdgeLayout layout = {.dialect = row->dialect, .target = 1, .type = NO_COLUMN, .dict = NO_COLUMN};
    layout.width = peek_width(&reader->window, row); // some files have values that their banner denies
    layout.used = layout.width = MIN(MAX(layout.width, banner->pattern ? 2U : 3U), 3U + banner->complex);
    layout.weight = layout.width > 2 && !reader->unweighted ? 2 : NO_COLUMN;
    layout.mark = DECIMAL_POINT;
    layout.kind = banner->half || (banner->skew && reader->unweighted) ? EDGE_UNDIRECTED : EDGE_AS_LISTED;
    layout.skew = banner->skew && !reader->unweighted;
    layout.rows = banner->rows;
    layout.columns = banner->columns;
    if (!run_ok(reader->run) || !read_edge_rows(reader, &layout)) {
        return false;
    }
    uint64_t found = reader->builder.report.edges.rows / (layout.skew ? 2 : 1);
    return found == banner->entries || fail_count(reader, found < banner->entries ? "fewer" : "more");
}

bool mention_sides(Reader *reader, uint32_t rows, uint32_t columns, uint32_t first) {
    for (uint32_t i = 0; i < MAX(rows, columns); i++) {
        if (!builder_mention(&reader->builder, (Arc){first + MIN(i, rows - 1), first + MIN(i, columns - 1)})) {
            return false;
        }
    }
    return true;
}

bool declare_matrix(Reader *reader, uint32_t rows, uint32_t columns, uint32_t first) {
    Builder *builder = &reader->builder;
    builder->declared = declared_matrix(reader_two_mode(reader, rows != columns));
    return builder->declared.two_mode ? mention_sides(reader, rows, columns, first)
                                      : builder_vertex_range(builder, first, MAX(rows, columns));
}

bool read_matrix_market(Reader *reader) {
    Banner banner = {0};
    Row row = row_new(reader->run, (Dialect){.delimiter = ' '});
    bool ok = reader_note(reader, "format", "mtx") && read_banner(reader, &banner) &&
              read_sizes(reader, &row, &banner) && (banner.dense ? read_dense : read_listed)(reader, &row, &banner) &&
              declare_matrix(reader, banner.rows, banner.columns, 1);
    row_free(&row);
    return ok;
}
