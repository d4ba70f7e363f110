// The forms that hold one matrix: NumPy's .npy, version 1.0, and word2vec's text.
#include "server/tables/encode.h"

#include <stdio.h>

enum { NPY_HEAD_BYTES = 128, NPY_PREAMBLE_BYTES = 10 };

static bool is_vector(const Column *column) {
    return column->spread.width && column->spread.type != CELL_INTEGERS;
}

static bool find_matrix(Encoder *encoder, Run *run) {
    const Table *table = encoder->table;
    for (size_t i = 0; i < table->column_count; i++) {
        if (table->columns[i].group) {
            return run_fail(run, ERROR_INVALID, "this form has no room for attributes; ask for .csv or JSON");
        }
        encoder->matrix = is_vector(&table->columns[i]) ? &table->columns[i] : encoder->matrix;
    }
    return encoder->matrix || run_fail(run, ERROR_INVALID, "this form holds the vectors, which \"fields\" leaves out");
}

static size_t row_bytes(const Column *matrix) {
    return matrix->spread.width * (matrix->spread.type == CELL_FLOATS ? sizeof(float) : sizeof(double));
}

static bool write_npy_head(Encoder *encoder, Buffer *out) {
    if (!find_matrix(encoder, out->run)) {
        return false;
    }
    size_t rows = encoder->end - encoder->begin;
    char description[NPY_HEAD_BYTES - NPY_PREAMBLE_BYTES];
    snprintf(description, sizeof description, "{'descr': '<f%d', 'fortran_order': False, 'shape': (%zu, %zu), }",
             encoder->matrix->spread.type == CELL_FLOATS ? 4 : 8, rows, encoder->matrix->spread.width);
    encoder->size = NPY_HEAD_BYTES + rows * row_bytes(encoder->matrix);
    const unsigned char preamble[NPY_PREAMBLE_BYTES] = {0x93, 'N', 'U', 'M', 'P', 'Y', 1, 0, sizeof description, 0};
    return buffer_append(out, preamble, sizeof preamble) &&
           buffer_printf(out, "%-*s\n", (int)sizeof description - 1, description);
}

static void write_npy_row(const Encoder *encoder, Row row, Buffer *out) {
    Cell cell = encoder->matrix->get(encoder->matrix, row);
    if (cell.type != CELL_NULL) {
        buffer_append(out, cell.values, row_bytes(encoder->matrix));
    }
}

const Format NPY_FORMAT = {".npy", "application/octet-stream", write_npy_head, write_npy_row, ""};

static bool write_txt_head(Encoder *encoder, Buffer *out) {
    if (!find_matrix(encoder, out->run)) {
        return false;
    }
    if (encoder->matrix == encoder->table->columns) {
        return run_fail(out->run, ERROR_INVALID, "this form holds the ids, which \"fields\" leaves out");
    }
    return buffer_printf(out, "%zu %zu\n", encoder->end - encoder->begin, encoder->matrix->spread.width);
}

static bool looks_escaped(Text id, size_t percent) {
    static const char *const ESCAPES[] = {"%20", "%09", "%0A", "%0D", "%25"};
    bool found = false;
    for (size_t i = 0; i < sizeof ESCAPES / sizeof *ESCAPES && percent + 3 <= id.size; i++) {
        found |= memcmp(id.data + percent, ESCAPES[i], 3) == 0;
    }
    return found;
}

// The form has no quoting, so white space is percent-encoded, and so is a % that would look like that.
static void write_txt_row(const Encoder *encoder, Row row, Buffer *out) {
    const Column *ids = encoder->table->columns;
    Text id = ids->get(ids, row).text;
    for (size_t i = 0; i < id.size; i++) {
        char c = id.data[i];
        if (c == ' ' || c == '\t' || c == '\n' || c == '\r' || (c == '%' && looks_escaped(id, i))) {
            buffer_printf(out, "%%%02X", c);
        } else {
            buffer_append_byte(out, c);
        }
    }
    buffer_append_byte(out, ' ');
    encode_plain(encoder->matrix->get(encoder->matrix, row), ' ', out);
    buffer_append_byte(out, '\n');
}

const Format TXT_FORMAT = {".txt", "text/plain; charset=utf-8", write_txt_head, write_txt_row, ""};
