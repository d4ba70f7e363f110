#include "server/api/table_reply.h"

#include "core/base/util.h"

Encoder *table_encoder(Request *request, const json_t *query) {
    Encoder *encoder = owner_alloc(&request->owner, sizeof *encoder, NULL);
    const char *fields = json_get_string(query, "fields");
    if (!encoder || (fields && !table_keep_fields(request_table(request), fields, json_has(query, ATTRIBUTES_GROUP)))) {
        return NULL;
    }
    for (Form form = 0; form < FORMS; form++) {
        encoder->format = strcmp(FORMATS[form]->suffix, request->suffix) == 0 ? FORMATS[form] : encoder->format;
    }
    encoder->table = request_table(request);
    encoder->raw = json_get_boolean(query, "raw");
    encoder->begin = (size_t)json_get_integer(query, "offset");
    encoder->end = encoder->begin + (size_t)(json_has(query, "limit") ? json_get_integer(query, "limit") : INT64_MAX);
    return encoder;
}

bool respond_table(Request *request, const json_t *query) {
    Table *table = request_table(request);
    Encoder *encoder = table_encoder(request, query);
    if (!encoder) {
        return false;
    }
    encoder->begin = MIN(encoder->begin, table->total);
    encoder->end = MIN(encoder->end, table->total);
    table_choose_caching(table, encoder->end - encoder->begin);
    return respond_stream(request, encoder->format->media_type, encoder_produce, encoder, &encoder->size);
}
