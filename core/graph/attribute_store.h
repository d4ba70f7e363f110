// Gathers attribute values in the order in which a file gives them, and then packs them by vertex.
#pragma once

#include "core/graph/graph.h"
#include "core/graph/id_table.h"

// The row of a column's default value.
#define EVERY_ROW UINT32_MAX

typedef struct {
    Run *run;
    IdTable names;
    Buffer columns; // a Buffer of cells for each name
} AttributeStore;

void attribute_store_init(AttributeStore *store, Run *run);
void attribute_store_free(AttributeStore *store);

// The column with this name, new if need be.
bool attribute_store_column(AttributeStore *store, Text name, uint64_t line, uint32_t *column);

// A later value for a row replaces an earlier one.
bool attribute_store_set(AttributeStore *store, uint32_t column, uint32_t row, Text value);

// Row r is vertex vertex_of[r], or vertex r if that is NULL.
bool attribute_store_values(const AttributeStore *store, uint32_t column, const uint32_t *vertex_of, uint32_t vertices,
                            Strings *out);

// Forgets a column's values.
void attribute_store_clear(AttributeStore *store, uint32_t column);

// Moves every column that was ever set into `out`, in time and space that follow its values.
bool attribute_store_pack(AttributeStore *store, const uint32_t *vertex_of, uint32_t vertices, Attributes *out);
