#include "core/io/formats/json_item.h"

void item_free(Item *item) {
    buffer_free(&item->bytes);
    buffer_free(&item->fields);
}

Field *item_find(const Item *item, Text name) {
    Field *found = NULL;
    for (size_t i = 0; i < item->count; i++) {
        Field *field = item_field(item, i);
        if (field->value - field->name == name.size && (!found || (found->nested && !field->nested)) &&
            words_equal(field_name(item, field), name)) {
            found = field;
        }
    }
    return found;
}

// D3's simulation replaces each end of a link by its whole node.
static bool take_inner_id(Item *item, Scanner *scanner, Field *field) {
    Buffer name = {.run = scanner->run};
    unsigned best = 0;
    for (scanner_enter(scanner); scanner_next_member(scanner, &name); name.size = 0) {
        unsigned rank = word_in((Text){name.data, name.size}, "index name id");
        if (rank > best) {
            best = rank;
            item->bytes.size = field->value;
            scanner_value(scanner, &item->bytes, &field->kind);
        } else {
            scanner_skip(scanner);
        }
    }
    buffer_free(&name);
    return run_ok(scanner->run);
}

// The field's name is in the bytes already, from `name` on.
static bool add_field(Item *item, Scanner *scanner, size_t name, bool nested) {
    Field field = {.name = name, .value = item->bytes.size, .nested = nested};
    bool is_end = scanner_peek(scanner) == '{' && word_in(field_name(item, &field), "source target");
    if (!(is_end ? take_inner_id(item, scanner, &field) : scanner_value(scanner, &item->bytes, &field.kind))) {
        return false;
    }
    if (item->bytes.size > 2 * (size_t)MAX_LINE_BYTES || item->count > ATTRIBUTE_MAX_COLUMNS) {
        return run_fail_at(scanner->run, ERROR_LIMIT, item->line,
                           "a node or edge is past the limit of %d fields or %d MiB", ATTRIBUTE_MAX_COLUMNS,
                           2 * MAX_LINE_MIB);
    }
    field.end = item->bytes.size;
    if (!buffer_append(&item->fields, &field, sizeof field)) {
        return false;
    }
    item->count++;
    return true;
}

static bool add_members(Item *item, Scanner *scanner, bool nested) {
    scanner_enter(scanner);
    for (size_t name = item->bytes.size; scanner_next_member(scanner, &item->bytes); name = item->bytes.size) {
        if (!nested && scanner_peek(scanner) == '{' &&
            word_in((Text){item->bytes.data + name, item->bytes.size - name},
                    "data attributes properties metadata position")) {
            add_members(item, scanner, true);
        } else {
            add_field(item, scanner, name, nested);
        }
    }
    return run_ok(scanner->run);
}

static bool add_named(Item *item, Scanner *scanner, const char *name) {
    size_t start = item->bytes.size;
    return buffer_append_text(&item->bytes, name) && add_field(item, scanner, start, false);
}

bool item_read(Item *item, Scanner *scanner, const char *const *positional) {
    char opener = scanner_peek(scanner);
    item->bytes.size = item->fields.size = item->count = 0;
    item->line = scanner->window->line;
    if (opener == '{') {
        return add_members(item, scanner, false);
    }
    if (opener != '[') {
        return add_named(item, scanner, positional[0]);
    }
    for (scanner_enter(scanner); scanner_next_element(scanner);) {
        if (item->count && scanner_peek(scanner) == '{') {
            add_members(item, scanner, true);
        } else if (*positional) {
            add_named(item, scanner, *positional++);
        } else {
            scanner_fail(scanner, "']', as in [source, target, weight],");
        }
    }
    return run_ok(scanner->run);
}
