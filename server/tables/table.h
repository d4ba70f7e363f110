// A table is a list of typed columns, each a function of the row. Nothing is computed until an encoder asks for it, so
// any table streams in constant memory, pages at no cost, and comes in every form.
#pragma once

#include "core/base/memory.h"
#include "server/base/fields.h"
#include "server/data/bundle.h"

typedef enum {
    CELL_NULL,
    CELL_TEXT,
    CELL_INTEGER,
    CELL_BOOLEAN,
    CELL_FLOAT,
    CELL_DOUBLE,
    CELL_JSON,
    CELL_INTEGERS, // uint32_t
    CELL_FLOATS,
    CELL_DOUBLES,
} CellType;

// What it points to need only last until the column's next cell.
typedef struct {
    CellType type;
    union {
        Text text;
        int64_t integer;
        double real;
        const json_t *json;
        struct {
            const void *values;
            size_t count;
        };
    };
} Cell;

#define NULL_CELL ((Cell){.type = CELL_NULL})
#define TEXT_CELL(value) ((Cell){.type = CELL_TEXT, .text = (value)})
#define INTEGER_CELL(value) ((Cell){.type = CELL_INTEGER, .integer = (int64_t)(value)})
#define BOOLEAN_CELL(value) ((Cell){.type = CELL_BOOLEAN, .integer = (value)})
#define FLOAT_CELL(value) ((Cell){.type = CELL_FLOAT, .real = (value)})
#define DOUBLE_CELL(value) ((Cell){.type = CELL_DOUBLE, .real = (value)})
#define LIST_CELL(kind, data, length) ((Cell){.type = (kind), .values = (data), .count = (length)})

typedef struct {
    size_t index;    // of the vertex, community or whatever the table lists
    size_t position; // in the table, after any filter
} Row;

// How CSV spreads a list over cells.
typedef struct {
    size_t width;     // 0 if the column is not a list
    CellType type;    // of the list
    const char *stem; // the cells are <stem><number>; if NULL, x and y
    size_t first_number;
} Spread;

typedef struct Column Column;
struct Column {
    const char *name;
    Cell (*get)(const Column *column, Row row); // reports a failure through the table's run
    void *context;
    size_t part;       // for a getter that serves several columns
    const char *group; // neighbouring columns of one group form an object in JSON
    Spread spread;
};

#define ATTRIBUTES_GROUP "attributes"
#define OTHER_ATTRIBUTES_GROUP "other_attributes" // in a table of pairs

typedef struct TableCursor TableCursor;

typedef struct {
    Scratch scratch; // lasts as long as the table
    size_t total;
    const uint32_t *selection; // position -> index; NULL lists every index
    Column *columns;
    size_t column_count;
    bool has_attributes; // JSON shows the group even if it is empty
    TableCursor *cursors;
} Table;

static inline Table table_new(Run *run) {
    return (Table){.scratch = {.run = run}};
}

void table_free(Table *table);

bool table_add(Table *table, Column column);

// A column for each of the fields, whose `part` is its position among them.
bool table_add_fields(Table *table, const Field *fields, Cell (*get)(const Column *column, Row row),
                      const void *context);

// A cursor that lasts as long as the table. NULL on failure, or with no error if the bundle has no such array.
Cursor *table_cursor(Table *table, const Bundle *bundle, const char *array);

// Someone who reads a few rows will be back for more; a download should not push them out of the cache.
void table_choose_caching(Table *table, size_t rows);

// Narrows a table that lists every index to those that `keep` accepts.
bool table_filter(Table *table, bool (*keep)(const void *context, size_t index), const void *context);

// Keeps the columns and groups named in a comma-separated list, and with `keep_attributes` those too.
bool table_keep_fields(Table *table, const char *fields, bool keep_attributes);

// The getter of a column whose context is a Strings; empty text is null.
Cell strings_cell(const Column *column, Row row);

// The getter of a column whose context is an array of doubles, one for each position.
Cell double_at_position(const Column *column, Row row);

// A column of an array's rows, which hold the numbers of `spread`'s type and give it its width.
bool table_add_vectors(Table *table, const char *name, const Bundle *bundle, const char *array, Spread spread);
