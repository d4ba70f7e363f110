// Turns a table into bytes, a piece at a time.
#pragma once

#include "server/tables/table.h"

typedef enum { FORM_JSON, FORM_CSV, FORM_NPY, FORM_TXT, FORMS } Form;

typedef struct Encoder Encoder;

typedef struct {
    const char *suffix, *media_type;
    bool (*head)(Encoder *encoder, Buffer *out); // may refuse the table
    void (*row)(const Encoder *encoder, Row row, Buffer *out);
    const char *tail;
} Format;

extern const Format JSON_FORMAT, CSV_FORMAT, NPY_FORMAT, TXT_FORMAT;
extern const Format *const FORMATS[FORMS];

struct Encoder {
    const Format *format;
    const Table *table;
    size_t begin, end;   // the positions to write
    bool raw;            // CSV: do not guard against spreadsheets
    const char *opening; // JSON: if set, replaces {"total": N, "items":
    // The encoder's own:
    const Column *matrix;
    uint64_t size; // of the whole, if the form knows it after the head; otherwise 0
    size_t next;
    bool started, finished;
};

// Appends at least `bytes`, unless the table ends first.
bool encode_some(Encoder *encoder, size_t bytes, Buffer *out);

// Its context is an Encoder.
Producer encoder_produce;

// One row as a JSON object.
void encode_json_object(const Table *table, Row row, Buffer *out);

// A number, a boolean, or a list of numbers with `separator` between them.
void encode_plain(Cell cell, char separator, Buffer *out);

// A JSON value, compact.
void encode_json_value(const json_t *value, Buffer *out);
