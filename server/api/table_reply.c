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

Encoder *table_encoder(Request *request) {
    Encoder *encoder = request_alloc(request, sizeof *encoder, NULL);
    const char *fields = request_query(request, "fields");
    uint64_t offset = 0;
    uint64_t limit = INT64_MAX;
    if (!encoder || !query_integer(request, "offset", 0, INT64_MAX, &offset) ||
        !query_integer(request, "limit", 0, INT64_MAX, &limit) || !query_boolean(request, "raw", &encoder->raw) ||
        (fields && !table_keep_fields(request_table(request), fields, request_query(request, "attributes")))) {
        return NULL;
    }
    for (Form form = 0; form < FORMS; form++) {
        encoder->format = strcmp(FORMATS[form]->suffix, request->suffix) == 0 ? FORMATS[form] : encoder->format;
    }
    encoder->table = request_table(request);
    encoder->begin = offset;
    encoder->end = offset + limit;
    return encoder;
}

bool respond_table_inside(Request *request, const char *opening) {
    Table *table = request_table(request);
    Encoder *encoder = table_encoder(request);
    if (!encoder) {
        return false;
    }
    encoder->opening = opening;
    encoder->begin = MIN(encoder->begin, table->total);
    encoder->end = MIN(encoder->end, table->total);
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
