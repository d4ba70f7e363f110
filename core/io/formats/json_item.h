// One node or edge of a JSON graph as a flat list of fields, whichever shape the file gives it.
#pragma once

#include "core/io/formats/scanner.h"

typedef struct {
    size_t name, value, end; // offsets into the item's bytes
    ValueKind kind;
    bool nested; // from `data`, `attributes` or the like
    bool used;
} Field;

typedef struct {
    Buffer bytes, fields;
    size_t count;
    uint64_t line;
} Item;

// An array's first scalars get the names in `positional`, which ends in NULL; a lone scalar gets the first.
bool item_read(Item *item, Scanner *scanner, const char *const *positional);
void item_free(Item *item);

// Ignores letter case, and prefers a field that is not nested. NULL if there is none.
Field *item_find(const Item *item, Text name);

static inline Field *item_field(const Item *item, size_t index) {
    return (Field *)item->fields.data + index;
}

static inline Text field_name(const Item *item, const Field *field) {
    return (Text){item->bytes.data + field->name, field->value - field->name};
}

static inline Text field_value(const Item *item, const Field *field) {
    return (Text){item->bytes.data + field->value, field->end - field->value};
}
