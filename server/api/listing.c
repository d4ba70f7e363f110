// Each piece of the reply is a query of its own, which starts after the last row sent. So a listing of any length
// holds no memory, and no reader of the database while it waits for its client.
#include "server/api/table_reply.h"

#include "core/base/util.h"

enum { PIECE_BYTES = 120 << 10 };

typedef struct {
    Request *request;
    Lister *list;
    void (*complete)(Request *request, json_t *row);
    Listing listing;
    Encoder *encoder;
    Buffer *out;
} Stream;

static void free_stream(void *stream) {
    json_decref(((Stream *)stream)->listing.last);
}

static Cell listed_cell(const Column *column, Row row) {
    (void)row;
    const json_t *value = json_object_get(((const Listing *)column->context)->last, column->name);
    if (json_is_string(value)) {
        return TEXT_CELL(text_of(json_string_value(value)));
    }
    return value && !json_is_null(value) ? (Cell){.type = CELL_JSON, .json = value} : NULL_CELL;
}

// Writes the head if that is due, and then one row, or the tail if no row is left. Asked for one byte, an encoder
// writes either the head or a row.
static bool encode_next(Stream *stream) {
    Encoder *encoder = stream->encoder;
    if (!encoder->started) {
        request_table(stream->request)->total = stream->listing.total;
        encoder->end = MIN(encoder->end, MAX(encoder->begin, stream->listing.total));
        encode_some(encoder, 1, stream->out);
    }
    return encoder->finished || encode_some(encoder, 1, stream->out);
}

static bool add_row(void *context, json_t *row) {
    Stream *stream = context;
    json_decref(stream->listing.last);
    stream->listing.last = json_incref(row);
    stream->listing.offset = 0;
    if (stream->complete) {
        stream->complete(stream->request, row);
    }
    return encode_next(stream) && !stream->encoder->finished && stream->out->size < PIECE_BYTES;
}

static bool produce_rows(void *context, Buffer *out, bool *finished) {
    Stream *stream = context;
    Encoder *encoder = stream->encoder;
    stream->out = out;
    if (stream->list(stream->request, &stream->listing) && out->size < PIECE_BYTES) {
        encoder->end = MAX(encoder->begin, encoder->next); // sooner than counted, if rows were deleted meanwhile
        encode_next(stream);
    }
    *finished = encoder->finished;
    return run_ok(out->run);
}

bool respond_listing(Request *request, Lister *list, const Field *columns,
                     void (*complete)(Request *request, json_t *row)) {
    Stream *stream = owner_alloc(&request->owner, sizeof *stream, free_stream);
    bool ok = stream && table_add_fields(request_table(request), columns, listed_cell, &stream->listing);
    Encoder *encoder = ok ? table_encoder(request, request->query) : NULL;
    if (!encoder) {
        return false;
    }
    *stream =
        (Stream){request, list, complete, {encoder->begin, .visit = add_row, .context = stream}, .encoder = encoder};
    return respond_stream(request, encoder->format->media_type, produce_rows, stream, NULL);
}
