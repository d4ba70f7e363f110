#include "server/http/internal.h"

#include "core/base/util.h"

#include <sys/stat.h>
#include <unistd.h>

enum { STREAM_BLOCK_BYTES = 128 << 10 };

void respond_header(Request *request, const char *name, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    json_object_set_new(request->headers, name, json_vsprintf(format, arguments));
    va_end(arguments);
}

static bool adopt(Request *request, unsigned status, const char *media_type, struct MHD_Response *response) {
    if (!response) {
        return run_fail_memory(&request->run);
    }
    if (media_type) {
        MHD_add_response_header(response, "Content-Type", media_type);
    }
    request->status = status;
    request->response = response;
    return true;
}

static bool adopt_json(Request *request, unsigned status, const char *media_type, json_t *json) {
    char *text = json_dumps(json, JSON_COMPACT);
    json_decref(json);
    if (!text) {
        return adopt(request, status, NULL, NULL);
    }
    size_t size = strlen(text);
    text[size] = '\n'; // in place of the NUL, so that a terminal's prompt starts a line
    return adopt(request, status, media_type, MHD_create_response_from_buffer(size + 1, text, MHD_RESPMEM_MUST_FREE));
}

bool respond_json(Request *request, unsigned status, json_t *json) {
    return adopt_json(request, status, "application/json", json);
}

bool respond_empty(Request *request, unsigned status) {
    return adopt(request, status, NULL, MHD_create_response_from_buffer(0, NULL, MHD_RESPMEM_PERSISTENT));
}

bool respond_bytes(Request *request, const char *media_type, const void *data, size_t size) {
    return adopt(request, 200, media_type, MHD_create_response_from_buffer(size, (void *)data, MHD_RESPMEM_MUST_COPY));
}

bool respond_file(Request *request, const char *media_type, int file) {
    struct stat status;
    struct MHD_Response *response =
        fstat(file, &status) == 0 ? MHD_create_response_from_fd64((uint64_t)status.st_size, file) : NULL;
    if (!response) {
        close(file);
    }
    return adopt(request, 200, media_type, response);
}

static bool produce_next(Request *request) {
    request->produced.size = request->sent = 0;
    return request->produce(request->producer, &request->produced, &request->finished) && run_ok(&request->run);
}

// Never returns 0, on which libmicrohttpd would spin.
static ssize_t read_stream(void *context, uint64_t position, char *out, size_t room) {
    (void)position;
    Request *request = context;
    while (request->sent == request->produced.size) {
        if (request->finished) {
            return MHD_CONTENT_READER_END_OF_STREAM;
        }
        if (!produce_next(request)) {
            return MHD_CONTENT_READER_END_WITH_ERROR;
        }
    }
    size_t size = MIN(room, request->produced.size - request->sent);
    memcpy(out, request->produced.data + request->sent, size);
    request->sent += size;
    return (ssize_t)size;
}

bool respond_stream(Request *request, const char *media_type, Producer *produce, void *context, const uint64_t *size) {
    request->produce = produce;
    request->producer = context;
    if (!produce_next(request)) {
        return false;
    }
    if (request->finished) {
        return respond_bytes(request, media_type, request->produced.data, request->produced.size);
    }
    request->unsized = !size || !*size;
    return adopt(request, 200, media_type,
                 MHD_create_response_from_callback(request->unsized ? MHD_SIZE_UNKNOWN : *size, STREAM_BLOCK_BYTES,
                                                   read_stream, request, NULL));
}

static unsigned status_of(ErrorKind kind) {
    static const unsigned STATUSES[ERROR_IO + 1] = {
        [ERROR_INVALID] = 422,   [ERROR_MALFORMED] = 422, [ERROR_AMBIGUOUS] = 422, [ERROR_LIMIT] = 422,
        [ERROR_TOO_LARGE] = 413, [ERROR_MEMORY] = 413,    [ERROR_NOT_FOUND] = 404, [ERROR_GONE] = 404,
        [ERROR_CONFLICT] = 409,  [ERROR_CANCELLED] = 503, [ERROR_DISK_FULL] = 507};
    return STATUSES[kind] ? STATUSES[kind] : 500;
}

static void make_problem(Request *request) {
    const Error *error = &request->run.error;
    json_t *problem = error_json(error);
    json_object_update(problem, request->particulars);
    request->particulars = NULL;
    request_release(request);
    unsigned status = request->code ? request->status : status_of(error->kind);
    if (request->code) {
        json_object_set_new(problem, "code", json_string(request->code));
    } else if (error->kind == ERROR_CANCELLED) {
        json_object_update_new(problem, json_pack("{ss ss}", "code", "stopping", "detail",
                                                  "the daemon is stopping; send this again once it is back"));
    } else if (error->kind == ERROR_MEMORY && request->setup->memory_is_busy(request)) {
        status = 429;
        respond_header(request, "Retry-After", "5");
        json_object_set_new(problem, "code", json_string("memory_busy"));
        json_object_set_new(problem, "detail",
                            json_sprintf("other work holds the memory, so try again later: %s", error->message));
    }
    json_t *document = json_pack("{ss ss si}", "type", "about:blank", "title", MHD_get_reason_phrase_for(status),
                                 "status", (int)status);
    json_object_update_new(document, problem);
    request->etag[0] = 0;
    adopt_json(request, status, "application/problem+json", document);
}

static void add_headers(const Request *request, const char *etag) {
    struct MHD_Response *response = request->response;
    for (JsonMember header = {0}; json_next_member(request->headers, &header);) {
        MHD_add_response_header(response, header.name, json_string_value(header.value));
    }
    MHD_add_response_header(response, "X-Content-Type-Options", "nosniff");
    MHD_add_response_header(response, "Cache-Control", etag ? "private, no-cache" : "no-store");
    if (etag) {
        MHD_add_response_header(response, "ETag", etag);
    }
    if (request->setup->allows_origin) {
        MHD_add_response_header(response, "Vary", "Origin");
    }
    if (request->allowed_origin) {
        MHD_add_response_header(response, "Access-Control-Allow-Origin", request->allowed_origin);
        MHD_add_response_header(response, "Access-Control-Expose-Headers", "Location, ETag, Retry-After");
    }
}

enum MHD_Result respond_send(Request *request, const char *method) {
    bool head = strcmp(method, "HEAD") == 0;
    bool unchanged = false;
    if (request->response && (head || strcmp(method, "GET") == 0) && !conditions_check(request, &unchanged)) {
        MHD_destroy_response(request->response);
        request->response = NULL;
    }
    if (!request->response) {
        make_problem(request);
    }
    if (!request->response) {
        return MHD_NO;
    }
    if (unchanged) {
        request->status = 304;
        MHD_del_response_header(request->response, "Content-Type",
                                MHD_get_response_header(request->response, "Content-Type"));
    }
    // libmicrohttpd leaves out the body of these two, and keeps its true length. Where that is unknown, it would send
    // a last chunk all the same; this flag makes it close the connection instead.
    if ((head || unchanged) && request->unsized && run_ok(&request->run)) {
        MHD_set_response_options(request->response, MHD_RF_HTTP_VERSION_1_0_ONLY, MHD_RO_END);
    }
    char etag[REQUEST_HEADER_SIZE + 2];
    snprintf(etag, sizeof etag, "\"%s\"", request->etag);
    add_headers(request, request->etag[0] ? etag : NULL);
    enum MHD_Result queued = MHD_queue_response(request->connection, request->status, request->response);
    MHD_destroy_response(request->response);
    return queued;
}
