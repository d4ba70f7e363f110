#include "server/tables/table.h"

#include "core/base/util.h"

enum { SMALL_PAGE_ROWS = 10000 };

struct TableCursor {
    Cursor cursor;
    TableCursor *next;
};

void table_free(Table *table) {
    for (TableCursor *open = table->cursors; open; open = open->next) {
        cursor_close(&open->cursor);
    }
    memory_free(table->columns);
    scratch_free(&table->scratch);
    *table = table_new(table->scratch.run);
}

bool table_add(Table *table, Column column) {
    Column *columns = memory_resize(table->scratch.run, table->columns, table->column_count + 1, sizeof column);
    if (columns) {
        columns[table->column_count++] = column;
        table->columns = columns;
    }
    return columns != NULL;
}

bool table_add_fields(Table *table, const Field *fields, Cell (*get)(const Column *column, Row row),
                      const void *context) {
    for (size_t part = 0; fields[part].name; part++) {
        table_add(table, (Column){fields[part].name, get, (void *)context, .part = part});
    }
    return run_ok(table->scratch.run);
}

Cursor *table_cursor(Table *table, const Bundle *bundle, const char *array) {
    const Array *found = bundle_find(bundle, array);
    TableCursor *open = found ? scratch_alloc(&table->scratch, 1, sizeof *open) : NULL;
    if (!open) {
        return NULL;
    }
    *open = (TableCursor){{.bundle = bundle, .array = found}, table->cursors};
    table->cursors = open;
    return &open->cursor;
}

void table_choose_caching(Table *table, size_t rows) {
    for (TableCursor *open = table->cursors; open; open = open->next) {
        open->cursor.keep = rows <= SMALL_PAGE_ROWS;
    }
}

bool table_filter(Table *table, bool (*keep)(const void *context, size_t index), const void *context) {
    size_t kept = 0;
    for (size_t index = 0; index < table->total; index++) {
        kept += keep(context, index);
    }
    uint32_t *selection = scratch_alloc(&table->scratch, kept, sizeof *selection);
    for (size_t index = 0, position = 0; selection && position < kept; index++) {
        selection[position] = (uint32_t)index;
        position += keep(context, index);
    }
    table->selection = selection;
    table->total = kept;
    return selection != NULL;
}

static bool is_named(const Column *column, Text field) {
    bool attribute = column->group && strcmp(column->group, ATTRIBUTES_GROUP) == 0;
    return (column->group && text_equal(field, text_of(column->group))) ||
           ((!column->group || attribute) && text_equal(field, text_of(column->name)));
}

static bool is_listed(const Column *column, const char *fields) {
    for (Text field; text_next_field(&fields, ',', &field);) {
        if (is_named(column, field)) {
            return true;
        }
    }
    return false;
}

static bool refuse_field(const Table *table, Text field) {
    SCOPED(buffer_free) Buffer names = {.run = table->scratch.run};
    for (size_t i = 0; i < table->column_count; i++) {
        const Column *column = &table->columns[i];
        if (i == 0 || !column->group || column->group != column[-1].group) {
            buffer_printf(&names, "%s%s", i ? ", " : "", column->group ? column->group : column->name);
        }
    }
    run_record(names.run, ERROR_INVALID, 0, "this table has no field \"%.*s\"; it has %.*s", (int)MIN(field.size, 200),
               field.data, (int)names.size, names.data);
    return false;
}

bool table_keep_fields(Table *table, const char *fields, bool keep_attributes) {
    const Column attributes = {.name = "", .group = ATTRIBUTES_GROUP};
    const char *rest = fields;
    for (Text field; text_next_field(&rest, ',', &field);) {
        bool known = table->has_attributes && text_equal(field, text_of(ATTRIBUTES_GROUP));
        for (size_t i = 0; i < table->column_count; i++) {
            known |= is_named(&table->columns[i], field);
        }
        if (!known) {
            return refuse_field(table, field);
        }
    }
    size_t kept = 0;
    for (size_t i = 0; i < table->column_count; i++) {
        const Column *column = &table->columns[i];
        if (is_listed(column, fields) ||
            (keep_attributes && is_listed(column, ATTRIBUTES_GROUP "," OTHER_ATTRIBUTES_GROUP))) {
            table->columns[kept++] = *column;
        }
    }
    table->column_count = kept;
    table->has_attributes &= is_listed(&attributes, fields);
    return true;
}

Cell strings_cell(const Column *column, Row row) {
    Text text = strings_at(column->context, row.index);
    return text.size ? TEXT_CELL(text) : NULL_CELL;
}

Cell double_at_position(const Column *column, Row row) {
    return DOUBLE_CELL(((const double *)column->context)[row.position]);
}

static Cell vector_cell(const Column *column, Row row) {
    const void *values = cursor_row(column->context, row.index);
    return values ? LIST_CELL(column->spread.type, values, column->spread.width) : NULL_CELL;
}

bool table_add_vectors(Table *table, const char *name, const Bundle *bundle, const char *array, Spread spread) {
    Cursor *cursor = table_cursor(table, bundle, array);
    if (!cursor) {
        return run_fail(table->scratch.run, ERROR_IO, "the stored array \"%s\" is missing", array);
    }
    spread.width = cursor->array->row_bytes / (spread.type == CELL_FLOATS ? sizeof(float) : sizeof(double));
    return table_add(table, (Column){name, vector_cell, cursor, .spread = spread});
}
