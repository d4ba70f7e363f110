// Text that users attach to vertices. Empty text is a missing value.
#pragma once

#include "core/base/text.h"

enum { ATTRIBUTE_MAX_COLUMNS = 4096 };

// A column has a value for each vertex, or, if most are missing, only for those that it lists.
typedef struct {
    char *name;
    Strings values;
    uint32_t *vertices; // of each value, rising; NULL if value i is that of vertex i
} Attribute;

#define NO_VALUE UINT32_MAX

// Where the vertex's value is in `values`; NO_VALUE if a sparse column does not list it.
uint32_t attribute_position(const Attribute *column, uint32_t vertex);

// The first position whose vertex is not below `vertex`.
uint32_t attribute_lower_bound(const Attribute *column, uint32_t vertex);

static inline uint32_t attribute_vertex(const Attribute *column, uint32_t position) {
    return column->vertices ? column->vertices[position] : position;
}

static inline Text attribute_at(const Attribute *column, uint32_t vertex) {
    uint32_t position = column->vertices ? attribute_position(column, vertex) : vertex;
    return position == NO_VALUE ? text_of("") : strings_at(&column->values, position);
}

// Whether so few values are better listed with their vertices.
static inline bool attribute_is_sparse(size_t values, uint32_t vertices) {
    return values < vertices / 4;
}

// Gives `column` the values of `old` for each vertex that is not marked as `changed`.
bool attribute_keep_unchanged(Run *run, Attribute *column, const Attribute *old, const bool *changed,
                              uint32_t vertices);

typedef struct {
    Attribute *columns;
    size_t count;
} Attributes;

// Makes one column for a graph of `vertices`, in which vertex v of `old` is vertex_of[v], or gone if that is not among
// them. The values of `newer`, which may be NULL, come before its own.
bool attribute_follow(Run *run, const Attribute *old, const uint32_t *vertex_of, const Attribute *newer,
                      uint32_t vertices, Attributes *out);

// Adds a column with a value for each vertex, and owns `values` even if it fails.
bool attributes_add(Run *run, Attributes *attributes, Text name, Strings *values);
// NULL if there is none.
Attribute *attributes_find(const Attributes *attributes, const char *name);
void attributes_remove(Attributes *attributes, Attribute *column);
void attributes_free(Attributes *attributes);
