// The cells are read with their positions as keys. The labels then show whether rows and columns are one set of
// vertices or two, and the positions give way to them.
#include "core/io/delimited/table.h"

#include "core/base/util.h"

typedef struct {
    Reader *reader;
    TableShape shape;
    DecimalMark mark;
    IdTable row_labels, column_labels; // each empty if the table has none
    uint32_t rows;
    uint64_t last_line;
} Table;

static bool add_label(IdTable *labels, Text label, const char *side, uint64_t line) {
    uint32_t before = labels->count, number;
    return id_check(labels->run, label, line) && id_table_add(labels, label, &number) &&
           (number == before || run_fail_at(labels->run, ERROR_MALFORMED, line,
                                            "two %ss of the table are labelled '%s'; rename one, or set header= or "
                                            "format= if the file is misread",
                                            side, excerpt(label).text));
}

static bool add_cell(Table *table, Text cell, uint32_t column, uint64_t line) {
    Reader *reader = table->reader;
    double weight = 1;
    if (table_flag(cell)) {
        weight = word_in(cell, "true") ? 1 : 0;
    } else if (column == table->rows && word_in(cell, "NA - x")) { // marks of the diagonal
        weight = 0;
    } else if (!weight_parse(reader->run, cell, table->mark, line, &weight)) {
        return false;
    }
    return weight == 0 || builder_edge(&reader->builder, (Arc){table->rows, column}, reader->unweighted ? 1 : weight,
                                       EDGE_AS_LISTED, line);
}

static bool add_row(Table *table, const Row *row, uint64_t line) {
    const TableShape *shape = &table->shape;
    size_t width = shape->row_labels + shape->columns;
    if (row->filled > width || (row->count < width && row->dialect.delimiter == ' ')) {
        return run_fail_at(table->reader->run, ERROR_MALFORMED, line,
                           "the row has %zu cells where the table has %zu; correct it, or set format= or delimiter=",
                           row->filled, width);
    }
    if (table->rows == GRAPH_MAX_VERTICES) {
        return run_fail(table->reader->run, ERROR_LIMIT, "the table is past the limit of %u rows", GRAPH_MAX_VERTICES);
    }
    if (shape->row_labels && !add_label(&table->row_labels, row->cells[0], "row", line)) {
        return false;
    }
    for (size_t i = shape->row_labels; i < row->filled; i++) {
        Text cell = row->cells[i];
        if (cell.size && !text_is(cell, "0") && !add_cell(table, cell, i - shape->row_labels, line)) {
            return false;
        }
    }
    table->rows++;
    table->last_line = line;
    return true;
}

static bool check_totals(const Table *table) {
    const IdTable *sides[] = {&table->row_labels, &table->column_labels};
    for (size_t i = 0; i < COUNT_OF(sides) && table->reader->format != FORMAT_MATRIX; i++) {
        if (sides[i]->count && name_in(id_table_text(sides[i], sides[i]->count - 1), "total totals grandtotal sum")) {
            input_offer(table->reader->input, one_option("format", "matrix"), "The totals are a vertex like any other");
            return run_fail_at(table->reader->run, ERROR_AMBIGUOUS, table->last_line,
                               "the last %s of the table seems to hold totals; remove it, or say format=matrix if it "
                               "is a vertex",
                               i ? "column" : "row");
        }
    }
    return true;
}

// A side without labels is numbered from 0.
static bool side_keys(Builder *builder, const IdTable *labels, uint32_t count, Key *keys) {
    for (uint32_t i = 0; i < count && run_ok(builder->run); i++) {
        keys[i] = i;
        if (labels->count) {
            builder_key(builder, id_table_text(labels, i), 0, &keys[i]);
        }
    }
    return run_ok(builder->run);
}

typedef enum { TWO_MODE, SAME_LABELS, NAMED_BY_ROWS, NAMED_BY_COLUMNS } Sides;

static Sides compare_sides(const Table *table) {
    const IdTable *rows = &table->row_labels, *columns = &table->column_labels;
    if (table->rows != table->shape.columns || reader_two_mode(table->reader, false)) {
        return TWO_MODE;
    }
    if (rows->count == 0 || columns->count == 0) {
        return rows->count ? NAMED_BY_ROWS : NAMED_BY_COLUMNS;
    }
    size_t in_place = 0, anywhere = 0;
    for (uint32_t i = 0; i < rows->count; i++) {
        in_place += labels_alike(id_table_text(rows, i), id_table_text(columns, i));
        anywhere += id_table_find(columns, id_table_text(rows, i)) != ID_ABSENT;
    }
    return anywhere == rows->count ? SAME_LABELS : 2 * in_place > rows->count ? NAMED_BY_ROWS : TWO_MODE;
}

static bool name_vertices(Table *table) {
    Builder *builder = &table->reader->builder;
    uint32_t rows = table->rows, columns = table->shape.columns;
    Sides sides = compare_sides(table);
    builder->declared = declared_matrix(sides == TWO_MODE);
    Key *keys = memory_alloc(builder->run, (size_t)rows + columns, sizeof *keys);
    bool ok =
        keys &&
        side_keys(builder, sides == NAMED_BY_COLUMNS ? &table->column_labels : &table->row_labels, rows, keys) &&
        side_keys(builder, sides == NAMED_BY_ROWS ? &table->row_labels : &table->column_labels, columns, keys + rows);
    for (uint32_t i = 0; ok && i < MAX(rows, columns); i++) {
        ok = builder_mention(builder, (Arc){MIN(i, rows - 1), MIN(i, columns - 1)});
    }
    ok = ok && builder_map_ends(builder, keys, keys + rows);
    memory_free(keys);
    return ok;
}

bool read_table(Delimited *file) {
    Reader *reader = file->reader;
    Run *run = reader->run;
    if (file->header.first == file->sample.count) {
        return run_fail(run, ERROR_MALFORMED, "the table has no rows below its header");
    }
    Table table = {.reader = reader, .shape = table_shape(file), .row_labels.run = run, .column_labels.run = run};
    Row row = row_new(run, file->sample.splitter.dialect);
    uint64_t line = sample_row(&file->sample, file->header.titles)->start.line;
    table.mark = column_decimal_mark(&table.shape.body, row.dialect.delimiter);
    for (size_t i = 0; table.shape.labels && i < table.shape.columns && run_ok(run); i++) {
        add_label(&table.column_labels, table.shape.labels[i], "column", line);
    }
    window_seek(&reader->window, table.shape.data);
    while (row_take(&row, &reader->window, &line)) {
        if (!row_is_comment(&row, table.shape.row_labels ? file->sample.width : 0)) {
            add_row(&table, &row, line);
        }
    }
    if (table.rows == 0 || table.shape.columns == 0) {
        run_record(run, ERROR_MALFORMED, 0, "the table has no cells besides its labels");
    }
    bool ok = run_ok(run) && check_totals(&table) && name_vertices(&table) &&
              reading_set(run, reader->reading, "header", json_boolean(table.shape.labels)) &&
              reading_set(run, reader->reading, "row_labels", json_boolean(table.shape.row_labels));
    row_free(&row);
    id_table_free(&table.row_labels);
    id_table_free(&table.column_labels);
    return ok;
}
