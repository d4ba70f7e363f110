#include "server/api/table_reply.h"

#include "core/base/util.h"

enum { PIECE_BYTES = 120 << 10, SMALL_PAGE_ROWS = 10000 };

static bool produce_table(void *encoder, Buffer *out, bool *finished) {
    bool ok = encode_some(encoder, PIECE_BYTES, out);
    *finished = ((Encoder *)encoder)->finished;
    return ok;
}

// Someone who reads a few rows will be back for more; a download should not push them out of the cache.
static void choose_caching(Table *table, size_t rows) {
    for (size_t i = 0; i < table->cursor_count; i++) {
        table->cursors[i].keep = rows <= SMALL_PAGE_ROWS;
    }
}

static bool query_page(Request *request, uint64_t *offset, uint64_t *limit) {
    *offset = 0;
    *limit = INT64_MAX;
    return query_integer(request, "offset", 0, INT64_MAX, offset) &&
           query_integer(request, "limit", 0, INT64_MAX, limit);
}

bool respond_table_inside(Request *request, const char *opening) {
    Table *table = request_table(request);
    Encoder *encoder = request_alloc(request, sizeof *encoder, NULL);
    const char *fields = request_query(request, "fields");
    uint64_t offset = 0;
    uint64_t limit = 0;
    if (!encoder || !query_page(request, &offset, &limit) || !query_boolean(request, "raw", &encoder->raw) ||
        (fields && !table_keep_fields(table, fields, request_query(request, "attributes")))) {
        return false;
    }
    for (Form form = 0; form < FORMS; form++) {
        encoder->format = strcmp(FORMATS[form]->suffix, request->suffix) == 0 ? FORMATS[form] : encoder->format;
    }
    encoder->table = table;
    encoder->opening = opening;
    encoder->begin = MIN(offset, table->total);
    encoder->end = MIN(offset + limit, table->total);
    choose_caching(table, encoder->end - encoder->begin);
    return respond_stream(request, encoder->format->media_type, produce_table, encoder, &encoder->size);
}

bool respond_table(Request *request) {
    return respond_table_inside(request, NULL);
}

bool respond_row(Request *request, size_t index) {
    Buffer out = {.run = &request->run};
    choose_caching(request_table(request), 1);
    encode_json_object(request_table(request), (Row){index, 0}, &out);
    buffer_append_byte(&out, '\n');
    bool ok = run_ok(out.run) && respond_bytes(request, JSON_FORMAT.media_type, out.data, out.size);
    buffer_free(&out);
    return ok;
}

// A page of a listing is read at one moment and kept as text, which is a tenth the size of jansson's values.
typedef struct {
    Request *request;
    void (*complete)(Request *request, json_t *row);
    Buffer text; // one row after another, each ended by a NUL
    size_t read; // of `text`
    size_t position;
    json_t *row; // the one at `position`
} Page;

static void free_page(void *memory) {
    Page *page = memory;
    buffer_free(&page->text);
    json_decref(page->row);
}

static bool add_row(void *context, json_t *row) {
    Page *page = context;
    if (page->complete) {
        page->complete(page->request, row);
    }
    encode_json_value(row, &page->text);
    return buffer_append_byte(&page->text, 0);
}

// Encoders take the rows in order.
static Cell listed_cell(const Column *column, Row row) {
    Page *page = column->context;
    if (!page->row || page->position != row.position) {
        const char *text = page->text.data + page->read;
        json_decref(page->row);
        page->row = json_loads(text, JSON_ALLOW_NUL, NULL);
        page->read += strlen(text) + 1;
        page->position = row.position;
    }
    const json_t *value = json_object_get(page->row, column->name);
    if (json_is_string(value)) {
        return TEXT_CELL(text_of(json_string_value(value)));
    }
    return json_has(page->row, column->name) ? (Cell){.type = CELL_JSON, .json = value} : NULL_CELL;
}

bool respond_listing(Request *request, Lister *list, const char *const *columns,
                     void (*complete)(Request *request, json_t *row)) {
    Page *page = request_alloc(request, sizeof *page, free_page);
    Listing listing = {.visit = add_row, .context = page};
    if (!page || !query_page(request, &listing.offset, &listing.limit)) {
        return false;
    }
    *page = (Page){.request = request, .complete = complete, .text = {.run = &request->run}};
    bool ok = list(request, &listing);
    request_table(request)->total = listing.total;
    for (size_t i = 0; ok && columns[i]; i++) {
        ok = table_add(request_table(request), (Column){columns[i], listed_cell, .context = page});
    }
    return ok && respond_table(request);
}
