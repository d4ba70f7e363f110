#include "server/tables/encode.h"

#include "core/base/decimal.h"

#include <math.h>

const Format *const FORMATS[FORMS] = {
    [FORM_JSON] = &JSON_FORMAT, [FORM_CSV] = &CSV_FORMAT, [FORM_NPY] = &NPY_FORMAT, [FORM_TXT] = &TXT_FORMAT};

bool encode_some(Encoder *encoder, size_t bytes, Buffer *out) {
    size_t enough = out->size + bytes;
    if (!encoder->started) {
        encoder->started = true;
        encoder->next = encoder->begin;
        encoder->format->head(encoder, out);
    }
    const uint32_t *selection = encoder->table->selection;
    for (; encoder->next < encoder->end && out->size < enough && run_ok(out->run); encoder->next++) {
        encoder->format->row(encoder, (Row){selection ? selection[encoder->next] : encoder->next, encoder->next}, out);
    }
    if (encoder->next == encoder->end) {
        encoder->finished = buffer_append_text(out, encoder->format->tail);
    }
    return run_ok(out->run);
}

bool encoder_produce(void *context, Buffer *out, bool *finished) {
    enum { PIECE_BYTES = 120 << 10 };
    bool ok = encode_some(context, PIECE_BYTES, out);
    *finished = ((Encoder *)context)->finished;
    return ok;
}

// A sum of weights can overflow, and no form has a word for that but this.
static char *put_double(char *end, double value) {
    return isfinite(value) ? decimal_double(end, value) : stpcpy(end, "null");
}

static char *put_list(char *end, Cell cell, char separator) {
    for (size_t i = 0; i < cell.count; i++) {
        *end = separator;
        end += i > 0;
        end = cell.type == CELL_FLOATS    ? decimal_float(end, ((const float *)cell.values)[i])
              : cell.type == CELL_DOUBLES ? put_double(end, ((const double *)cell.values)[i])
                                          : decimal_unsigned(end, ((const uint32_t *)cell.values)[i]);
    }
    return end;
}

void encode_plain(Cell cell, char separator, Buffer *out) {
    bool list = cell.type >= CELL_INTEGERS;
    char *end = buffer_reserve(out, (list ? cell.count + 1 : 2) * DECIMAL_SIZE);
    if (!end) {
        return;
    }
    if (list) {
        end = put_list(end, cell, separator);
    } else if (cell.type == CELL_BOOLEAN) {
        end = stpcpy(end, cell.integer ? "true" : "false");
    } else if (cell.type == CELL_INTEGER) {
        *end = '-';
        end = decimal_unsigned(end + (cell.integer < 0), (uint64_t)(cell.integer < 0 ? -cell.integer : cell.integer));
    } else {
        end = cell.type == CELL_FLOAT ? decimal_float(end, (float)cell.real) : put_double(end, cell.real);
    }
    out->size = (size_t)(end - out->data);
}

static int append_dumped(const char *bytes, size_t size, void *out) {
    return buffer_append(out, bytes, size) ? 0 : -1;
}

void encode_json_value(const json_t *value, Buffer *out) {
    json_dump_callback(value, append_dumped, out, JSON_COMPACT | JSON_ENCODE_ANY);
}
