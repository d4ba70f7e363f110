#include "core/graph/attributes.h"

#include "core/base/memory.h"
#include "core/graph/attribute_store.h"

uint32_t attribute_lower_bound(const Attribute *column, uint32_t vertex) {
    if (!column->vertices) {
        return vertex;
    }
    uint32_t low = 0;
    for (uint32_t high = column->values.count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (column->vertices[middle] < vertex) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

uint32_t attribute_position(const Attribute *column, uint32_t vertex) {
    uint32_t position = attribute_lower_bound(column, vertex);
    return position < column->values.count && attribute_vertex(column, position) == vertex ? position : NO_VALUE;
}

static void attribute_free(Attribute *column) {
    memory_free(column->name);
    memory_free(column->vertices);
    strings_free(&column->values);
}

static void store_values(AttributeStore *store, const Attribute *from, const bool *changed, bool wanted) {
    for (uint32_t i = 0; i < from->values.count && run_ok(store->run); i++) {
        uint32_t vertex = attribute_vertex(from, i);
        if (strings_at(&from->values, i).size && changed[vertex] == wanted) {
            attribute_store_set(store, 0, vertex, strings_at(&from->values, i));
        }
    }
}

// A column that is packed even if it gets no value.
static bool start_column(AttributeStore *store, Text name) {
    return attribute_store_column(store, name, 0, &(uint32_t){0}) &&
           attribute_store_set(store, 0, EVERY_ROW, text_of(""));
}

static void store_renumbered(AttributeStore *store, const Attribute *from, const uint32_t *vertex_of,
                             uint32_t vertices) {
    for (uint32_t i = 0; i < from->values.count && run_ok(store->run); i++) {
        uint32_t vertex = vertex_of ? vertex_of[attribute_vertex(from, i)] : attribute_vertex(from, i);
        if (strings_at(&from->values, i).size && vertex < vertices) {
            attribute_store_set(store, 0, vertex, strings_at(&from->values, i));
        }
    }
}

bool attribute_follow(Run *run, const Attribute *old, const uint32_t *vertex_of, const Attribute *newer,
                      uint32_t vertices, Attributes *out) {
    SCOPED(attribute_store_free) AttributeStore store;
    attribute_store_init(&store, run);
    if (start_column(&store, text_of("values"))) {
        store_renumbered(&store, old, vertex_of, vertices);
    }
    if (newer) {
        store_renumbered(&store, newer, NULL, vertices);
    }
    return run_ok(run) && attribute_store_pack(&store, NULL, vertices, out);
}

bool attribute_keep_unchanged(Run *run, Attribute *column, const Attribute *old, const bool *changed,
                              uint32_t vertices) {
    AttributeStore store;
    Attributes merged = {0};
    attribute_store_init(&store, run);
    if (start_column(&store, text_of(column->name))) {
        store_values(&store, old, changed, false);
        store_values(&store, column, changed, true);
    }
    if (run_ok(run) && attribute_store_pack(&store, NULL, vertices, &merged) && merged.count) {
        Attribute replaced = *column;
        *column = merged.columns[0];
        merged.columns[0] = replaced;
    }
    attributes_free(&merged);
    attribute_store_free(&store);
    return run_ok(run);
}

bool attributes_add(Run *run, Attributes *attributes, Text name, Strings *values) {
    char *copy = memory_zeroed(run, name.size + 1, 1);
    Attribute *columns = copy ? memory_resize(run, attributes->columns, attributes->count + 1, sizeof *columns) : NULL;
    if (!columns) {
        memory_free(copy);
        strings_free(values);
        return false;
    }
    if (name.size) {
        memcpy(copy, name.data, name.size);
    }
    columns[attributes->count++] = (Attribute){copy, *values, NULL};
    attributes->columns = columns;
    *values = (Strings){0};
    return true;
}

Attribute *attributes_find(const Attributes *attributes, const char *name) {
    for (size_t i = 0; i < attributes->count; i++) {
        if (strcmp(attributes->columns[i].name, name) == 0) {
            return &attributes->columns[i];
        }
    }
    return NULL;
}

void attributes_remove(Attributes *attributes, Attribute *column) {
    attribute_free(column);
    memmove(column, column + 1, (attributes->columns + --attributes->count - column) * sizeof *column);
}

void attributes_free(Attributes *attributes) {
    for (size_t i = 0; i < attributes->count; i++) {
        attribute_free(&attributes->columns[i]);
    }
    memory_free(attributes->columns);
    *attributes = (Attributes){0};
}
