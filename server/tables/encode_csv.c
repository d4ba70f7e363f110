// RFC 4180, with LF between rows.
#include "server/tables/encode.h"

#include <ctype.h>

static size_t skip_digits(Text text, size_t i) {
    while (i < text.size && isdigit((unsigned char)text.data[i])) {
        i++;
    }
    return i;
}

// After its sign: digits with at most one point, and perhaps an exponent.
static bool is_signed_number(Text text) {
    size_t point = skip_digits(text, 1);
    size_t end = point < text.size && text.data[point] == '.' ? skip_digits(text, point + 1) : point;
    if (point == 1 && end <= 2) {
        return false;
    }
    if (end + 1 < text.size && tolower((unsigned char)text.data[end]) == 'e') {
        size_t exponent = end + 1 + (text.data[end + 1] == '-' || text.data[end + 1] == '+');
        return exponent < text.size && skip_digits(text, exponent) == text.size;
    }
    return end == text.size;
}

static bool is_handle(Text text) {
    size_t i = 1;
    while (i < text.size && (isalnum((unsigned char)text.data[i]) || text.data[i] == '_')) {
        i++;
    }
    return i == text.size && i > 1;
}

static bool spreadsheet_would_evaluate(Text text) {
    switch (text.size ? text.data[0] : 0) {
    case '+':
    case '-':
        return !is_signed_number(text);
    case '@':
        return !is_handle(text);
    case '=':
    case '\t':
    case '\r':
        return true;
    default:
        return false;
    }
}

static void write_text(const Encoder *encoder, Text text, Buffer *out) {
    // Semicolons and tabs are quoted too: where a spreadsheet splits on them, what follows could start a formula.
    bool quoted = text.size && (text.data[0] == ' ' || text.data[text.size - 1] == ' ');
    for (size_t i = 0; i < text.size; i++) {
        char c = text.data[i];
        quoted |= c == ',' || c == '"' || c == '\n' || c == '\r' || c == ';' || c == '\t';
    }
    char *end = buffer_reserve(out, 2 * text.size + 3);
    if (!end) {
        return;
    }
    *end = '"';
    end += quoted;
    *end = '\'';
    end += !encoder->raw && spreadsheet_would_evaluate(text);
    for (size_t i = 0; i < text.size; i++) {
        *end = '"';
        end += text.data[i] == '"';
        *end++ = text.data[i];
    }
    *end = '"';
    out->size = (size_t)(end + quoted - out->data);
}

// An attribute keeps its own name, unless one of the table's columns has it.
static bool needs_prefix(const Table *table, const Column *column) {
    bool needed = column->group && strcmp(column->group, ATTRIBUTES_GROUP) != 0;
    for (size_t i = 0; column->group && i < table->column_count; i++) {
        const Column *other = &table->columns[i];
        const char *stem = other->spread.stem;
        bool in_spread = stem ? strncmp(column->name, stem, strlen(stem)) == 0 && column->name[strlen(stem)] &&
                                    skip_digits(text_of(column->name), strlen(stem)) == strlen(column->name)
                              : strcmp(column->name, "x") == 0 || strcmp(column->name, "y") == 0;
        needed |= other->spread.width ? in_spread : !other->group && strcmp(other->name, column->name) == 0;
    }
    return needed;
}

static void write_name(const Encoder *encoder, const Column *column, Buffer *out) {
    const Spread *spread = &column->spread;
    if (spread->width && !spread->stem) {
        buffer_append_text(out, "x,y");
    } else if (spread->width) {
        for (size_t i = 0; i < spread->width; i++) {
            buffer_printf(out, "%s%s%zu", i ? "," : "", spread->stem, spread->first_number + i);
        }
    } else {
        SCOPED(buffer_free) Buffer name = {.run = out->run};
        bool prefixed = needs_prefix(encoder->table, column);
        buffer_printf(&name, "%s%s%s", prefixed ? column->group : "", prefixed ? "_" : "", column->name);
        write_text(encoder, (Text){name.data, name.size}, out);
    }
}

static bool write_head(Encoder *encoder, Buffer *out) {
    for (size_t i = 0; i < encoder->table->column_count; i++) {
        if (i > 0) {
            buffer_append_byte(out, ',');
        }
        write_name(encoder, &encoder->table->columns[i], out);
    }
    return buffer_append_byte(out, '\n');
}

static void write_cell(const Encoder *encoder, Cell cell, Buffer *out) {
    if (cell.type == CELL_TEXT) {
        write_text(encoder, cell.text, out);
    } else if (cell.type == CELL_JSON) {
        SCOPED(buffer_free) Buffer json = {.run = out->run};
        encode_json_value(cell.json, &json);
        write_text(encoder, (Text){json.data, json.size}, out);
    } else if (cell.type != CELL_NULL) {
        encode_plain(cell, ',', out);
    }
}

static void write_row(const Encoder *encoder, Row row, Buffer *out) {
    size_t start = out->size;
    for (size_t i = 0; i < encoder->table->column_count; i++) {
        const Column *column = &encoder->table->columns[i];
        Cell cell = column->get(column, row);
        if (i > 0) {
            buffer_append_byte(out, ',');
        }
        write_cell(encoder, cell, out);
        for (size_t filled = cell.type >= CELL_INTEGERS && cell.count ? cell.count : 1; filled < column->spread.width;
             filled++) {
            buffer_append_byte(out, ',');
        }
    }
    buffer_append_text(out, out->size == start ? "\"\"\n" : "\n"); // readers skip a blank line
}

const Format CSV_FORMAT = {".csv", "text/csv; charset=utf-8", write_head, write_row, ""};
