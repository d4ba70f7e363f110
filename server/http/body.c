#include "server/http/internal.h"

#include "core/base/memory.h"
#include "core/base/util.h"
#include "server/base/files.h"

#include <stdlib.h>
#include <unistd.h>

// What a body needs beyond this is charged to the budget. Within it, calls get through while jobs hold all of that.
enum { FREE_BYTES = 32 << 10 };
// The kernel takes large, aligned writes at half the cost of the pieces that arrive.
enum { WRITE_BYTES = 256 << 10 };

uint64_t body_declared_size(const Request *request) {
    const char *length = request_header(request, "Content-Length");
    return length ? strtoull(length, NULL, 10) : 0;
}

static bool within_limit(Request *request, uint64_t size) {
    bool file = request->route->body == BODY_FILE;
    uint64_t limit = file ? request->setup->max_upload : JSON_BODY_MAX_BYTES;
    return size <= limit || run_fail(&request->run, ERROR_TOO_LARGE, "the body is over the limit of %s%s",
                                     memory_describe(limit).text, file ? "; raise --max-upload" : "");
}

static bool charge(Request *request, Body *body, size_t needed) {
    size_t more = needed > FREE_BYTES + body->charged ? needed - FREE_BYTES - body->charged : 0;
    Budget *budget = request->run.budget;
    if (more && !budget_charge(budget, more)) {
        return run_fail(&request->run, ERROR_MEMORY,
                        "the body needs %s, which does not fit in the memory budget of %s; raise --memory",
                        memory_describe(needed).text, memory_describe(budget->limit).text);
    }
    body->charged += more;
    return true;
}

// A bound on the text and on what jansson makes of it. Every value or key but the first follows one of these marks.
static size_t parsed_bytes(const Body *body) {
    enum { OBJECT_BYTES = 224, ARRAY_BYTES = 128, ITEM_BYTES = 112, TEXT_COPIES = 5 };
    size_t bytes = TEXT_COPIES * body->received;
    for (size_t i = 0; i < body->received; i++) {
        char c = body->text[i];
        bytes += c == '{'               ? OBJECT_BYTES + ITEM_BYTES
                 : c == '['             ? ARRAY_BYTES + ITEM_BYTES
                 : c == ',' || c == ':' ? ITEM_BYTES
                                        : 0;
    }
    return bytes;
}

// Found in mid-body, a full disk could be told to the sender of a large file only by closing the connection.
static bool has_room(Request *request) {
    uint64_t size = body_declared_size(request);
    return size <= files_free_bytes(request->file) ||
           run_fail(&request->run, ERROR_DISK_FULL, "the disk is full: it has no room for this body of %s",
                    memory_describe(size).text);
}

bool body_begin(Request *request, Body *body) {
    if (request->route->body != BODY_NONE && request_header(request, "Content-Range")) {
        return request_refuse(request, 400, "bad_request",
                              "a body cannot come in pieces; send all of it, without Content-Range");
    }
    if (!within_limit(request, body_declared_size(request))) {
        return false;
    }
    if (request->route->body != BODY_FILE) {
        return true;
    }
    static const char MULTIPART[] = MHD_HTTP_POST_ENCODING_MULTIPART_FORMDATA;
    const char *type = request_header(request, "Content-Type");
    request->file = request->setup->spool(request);
    return request->file >= 0 && has_room(request) &&
           (!type || strncasecmp(type, MULTIPART, strlen(MULTIPART)) != 0 || (body->form = form_begin(request, type)));
}

// Without memory to gather them in, the pieces are written as they come.
static void start_gathering(Request *request, Body *body) {
    if (budget_charge(request->run.budget, WRITE_BYTES)) {
        body->charged = WRITE_BYTES;
        body->text = malloc(WRITE_BYTES);
    }
}

static bool add_to_file(Request *request, Body *body, const char *data, size_t size) {
    if (body->received == 0 && body_declared_size(request) > WRITE_BYTES) {
        start_gathering(request, body);
    }
    if (!body->text) {
        return files_write(&request->run, request->file, data, size);
    }
    for (size_t done = 0, held = body->received % WRITE_BYTES; done < size; held = 0) {
        size_t part = MIN(size - done, WRITE_BYTES - held);
        memcpy(body->text + held, data + done, part);
        done += part;
        if (held + part == WRITE_BYTES && !files_write(&request->run, request->file, body->text, WRITE_BYTES)) {
            return false;
        }
    }
    return true;
}

static bool end_file(Request *request, Body *body) {
    bool ok = !body->text || files_write(&request->run, request->file, body->text, body->received % WRITE_BYTES);
    free(body->text);
    body->text = NULL;
    budget_refund(request->run.budget, body->charged);
    body->charged = 0;
    return ok && (lseek(request->file, 0, SEEK_SET) == 0 || run_fail_errno(&request->run, "rewind the upload"));
}

bool body_add(Request *request, Body *body, const char *data, size_t size) {
    if (!within_limit(request, body->received + size)) {
        return false;
    }
    if (body->form) {
        return form_add(request, body->form, data, size);
    }
    if (request->route->body == BODY_FILE) {
        return add_to_file(request, body, data, size);
    }
    if (!charge(request, body, body->received + size)) {
        return false;
    }
    char *text = realloc(body->text, body->received + size);
    if (!text) {
        return run_fail_memory(&request->run);
    }
    body->text = text;
    memcpy(text + body->received, data, size);
    return true;
}

static bool parse_json(Request *request, Body *body) {
    if (!charge(request, body, parsed_bytes(body))) {
        return false;
    }
    json_error_t error;
    request->json =
        json_loadb(body->text ? body->text : "", body->received, JSON_REJECT_DUPLICATES | JSON_DECODE_ANY, &error);
    if (!request->json) {
        return request_refuse(request, 400, "invalid_json", "the body is not JSON: %s (line %d, column %d)", error.text,
                              error.line, error.column);
    }
    return json_is_object(request->json) ||
           request_refuse(request, 400, "invalid_json", "the body must be a JSON object");
}

bool body_end(Request *request, Body *body) {
    if (body->form && !form_end(request, body->form)) {
        return false;
    }
    if (request->route->body == BODY_FILE) {
        return end_file(request, body);
    }
    if (request->route->body == BODY_NONE && body->received == 0) {
        return true;
    }
    // Many clients send {} where there is nothing to send.
    return parse_json(request, body) && (request->route->body == BODY_JSON || json_object_size(request->json) == 0 ||
                                         request_refuse(request, 400, "bad_request", "this route takes no body"));
}

void body_free(Request *request, Body *body) {
    json_decref(request->json);
    request->json = NULL;
    free(body->text);
    budget_refund(request->run.budget, body->charged);
    *body = (Body){0};
}
