// One item to a line, which keeps a large table easy to page through and to grep.
#include "server/tables/encode.h"

static bool needs_escape(Text text) {
    bool needed = false;
    for (size_t i = 0; i < text.size; i++) {
        needed |= (unsigned char)text.data[i] < ' ' || text.data[i] == '"' || text.data[i] == '\\';
    }
    return needed;
}

// The text is valid UTF-8.
static void encode_json_text(Text text, Buffer *out) {
    if (needs_escape(text)) {
        json_auto_t *string = json_stringn_nocheck(text.data, text.size);
        encode_json_value(string, out);
        return;
    }
    buffer_append_byte(out, '"');
    buffer_append(out, text.data, text.size);
    buffer_append_byte(out, '"');
}

static void write_cell(Cell cell, Buffer *out) {
    if (cell.type == CELL_NULL) {
        buffer_append_text(out, "null");
    } else if (cell.type == CELL_TEXT) {
        encode_json_text(cell.text, out);
    } else if (cell.type == CELL_JSON) {
        encode_json_value(cell.json, out);
    } else if (cell.type >= CELL_INTEGERS) {
        buffer_append_byte(out, '[');
        encode_plain(cell, ',', out);
        buffer_append_byte(out, ']');
    } else {
        encode_plain(cell, ',', out);
    }
}

static void write_key(const char *name, bool first, Buffer *out) {
    if (!first) {
        buffer_append_byte(out, ',');
    }
    encode_json_text(text_of(name), out);
    buffer_append_byte(out, ':');
}

static bool same_group(const char *a, const char *b) {
    return a && b && strcmp(a, b) == 0;
}

void encode_json_object(const Table *table, Row row, Buffer *out) {
    bool attributes_shown = false;
    buffer_append_byte(out, '{');
    for (size_t i = 0; i < table->column_count; i++) {
        const Column *column = &table->columns[i];
        bool opens = column->group && (i == 0 || !same_group(column->group, column[-1].group));
        if (opens) {
            write_key(column->group, i == 0, out);
            buffer_append_byte(out, '{');
            attributes_shown |= same_group(column->group, ATTRIBUTES_GROUP);
        }
        write_key(column->name, opens || i == 0, out);
        write_cell(column->get(column, row), out);
        if (column->group && (i + 1 == table->column_count || !same_group(column->group, column[1].group))) {
            buffer_append_byte(out, '}');
        }
    }
    if (table->has_attributes && !attributes_shown) {
        write_key(ATTRIBUTES_GROUP, table->column_count == 0, out);
        buffer_append_text(out, "{}");
    }
    buffer_append_byte(out, '}');
}

static bool write_head(Encoder *encoder, Buffer *out) {
    return encoder->opening ? buffer_printf(out, "%s[", encoder->opening)
                            : buffer_printf(out, "{\"total\":%zu,\"items\":[", encoder->table->total);
}

static void write_row(const Encoder *encoder, Row row, Buffer *out) {
    buffer_append_text(out, row.position == encoder->begin ? "\n" : ",\n");
    encode_json_object(encoder->table, row, out);
}

const Format JSON_FORMAT = {"", "application/json", write_head, write_row, "\n]}\n"};
