#include "core/graph/attribute_store.h"

#include "core/base/excerpt.h"
#include "core/base/memory.h"

#include <stdlib.h>

// Followed by the value's bytes.
typedef struct {
    uint32_t row, size;
} Cell;

static Buffer *cells_of(const AttributeStore *store, uint32_t column) {
    return (Buffer *)store->columns.data + column;
}

void attribute_store_init(AttributeStore *store, Run *run) {
    *store = (AttributeStore){.run = run, .names.run = run, .columns.run = run};
}

void attribute_store_free(AttributeStore *store) {
    for (size_t column = 0; column < store->columns.size / sizeof(Buffer); column++) {
        buffer_free(cells_of(store, column));
    }
    buffer_free(&store->columns);
    id_table_free(&store->names);
}

bool attribute_store_column(AttributeStore *store, Text name, uint64_t line, uint32_t *column) {
    *column = id_table_find(&store->names, name);
    if (*column != ID_ABSENT) {
        return true;
    }
    if (store->names.count == ATTRIBUTE_MAX_COLUMNS) {
        return run_fail_at(store->run, ERROR_LIMIT, line, "the vertices have more attributes than the limit of %d",
                           ATTRIBUTE_MAX_COLUMNS);
    }
    if (name.size > ID_MAX_BYTES) {
        return run_fail_at(store->run, ERROR_LIMIT, line,
                           "the attribute name '%s' is longer than the limit of %d bytes", excerpt(name).text,
                           ID_MAX_BYTES);
    }
    return buffer_append(&store->columns, &(Buffer){.run = store->run}, sizeof(Buffer)) &&
           id_table_add(&store->names, name, column);
}

bool attribute_store_set(AttributeStore *store, uint32_t column, uint32_t row, Text value) {
    Buffer *cells = cells_of(store, column);
    return buffer_append(cells, &(Cell){row, (uint32_t)value.size}, sizeof(Cell)) &&
           buffer_append(cells, value.data, value.size);
}

typedef struct {
    const char **cells; // of each vertex, or NULL
    const char *fallback;
} Column;

static Text value_at(void *context, uint32_t vertex) {
    const Column *column = context;
    const char *at = column->cells[vertex] ? column->cells[vertex] : column->fallback;
    if (!at) {
        return text_of("");
    }
    Cell cell;
    memcpy(&cell, at, sizeof cell);
    return (Text){at + sizeof cell, cell.size};
}

bool attribute_store_values(const AttributeStore *store, uint32_t column, const uint32_t *vertex_of, uint32_t vertices,
                            Strings *out) {
    const Buffer *cells = cells_of(store, column);
    Column found = {.cells = memory_zeroed(store->run, vertices, sizeof(const char *))};
    if (!found.cells) {
        return false;
    }
    Cell cell;
    for (size_t at = 0; at < cells->size; at += sizeof cell + cell.size) {
        memcpy(&cell, cells->data + at, sizeof cell);
        if (cell.row == EVERY_ROW) {
            found.fallback = cells->data + at;
        } else {
            found.cells[vertex_of ? vertex_of[cell.row] : cell.row] = cells->data + at;
        }
    }
    bool ok = run_ok(store->run) && strings_collect(store->run, vertices, value_at, &found, out);
    memory_free(found.cells);
    return ok;
}

void attribute_store_clear(AttributeStore *store, uint32_t column) {
    buffer_free(cells_of(store, column));
    *cells_of(store, column) = (Buffer){.run = store->run};
}

typedef struct {
    uint32_t vertex;
    Text value;
} Entry;

// Then by place in the column's cells, which is the order of arrival.
static int by_vertex(const void *left, const void *right) {
    const Entry *a = left, *b = right;
    return a->vertex != b->vertex ? (a->vertex > b->vertex) - (a->vertex < b->vertex)
                                  : (a->value.data > b->value.data) - (a->value.data < b->value.data);
}

static Text entry_value(void *entries, uint32_t index) {
    return ((const Entry *)entries)[index].value;
}

// False if they are too many for a sparse column, or there is a default.
static bool list_entries(const Buffer *cells, const uint32_t *vertex_of, uint32_t vertices, Buffer *entries) {
    Cell cell;
    size_t present = 0;
    for (size_t at = 0; at < cells->size; at += sizeof cell + cell.size) {
        memcpy(&cell, cells->data + at, sizeof cell);
        present += cell.size > 0;
        if ((cell.row == EVERY_ROW && cell.size) || !attribute_is_sparse(present, vertices)) {
            return false;
        }
        if (cell.row != EVERY_ROW) {
            Entry entry = {vertex_of ? vertex_of[cell.row] : cell.row, {cells->data + at + sizeof cell, cell.size}};
            buffer_append(entries, &entry, sizeof entry);
        }
    }
    return buffer_reserve(entries, 1) && run_ok(entries->run);
}

static bool add_sparse(Run *run, Entry *entries, size_t count, Text name, Attributes *out) {
    qsort(entries, count, sizeof *entries, by_vertex);
    uint32_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (entries[i].value.size && (i + 1 == count || entries[i + 1].vertex != entries[i].vertex)) {
            entries[kept++] = entries[i];
        }
    }
    Strings values;
    if (!strings_collect(run, kept, entry_value, entries, &values) || !attributes_add(run, out, name, &values)) {
        return false;
    }
    uint32_t *vertices = out->columns[out->count - 1].vertices = memory_alloc(run, kept, sizeof *vertices);
    for (uint32_t i = 0; vertices && i < kept; i++) {
        vertices[i] = entries[i].vertex;
    }
    return vertices != NULL;
}

bool attribute_store_pack(AttributeStore *store, const uint32_t *vertex_of, uint32_t vertices, Attributes *out) {
    for (uint32_t column = 0; column < store->names.count && run_ok(store->run); column++) {
        Text name = id_table_text(&store->names, column);
        Buffer entries = {.run = store->run};
        Strings values;
        if (cells_of(store, column)->size == 0) {
            continue;
        }
        if (list_entries(cells_of(store, column), vertex_of, vertices, &entries)) {
            add_sparse(store->run, (Entry *)entries.data, entries.size / sizeof(Entry), name, out);
        } else if (attribute_store_values(store, column, vertex_of, vertices, &values)) {
            attributes_add(store->run, out, name, &values);
        }
        buffer_free(&entries);
        attribute_store_clear(store, column);
    }
    return run_ok(store->run);
}
