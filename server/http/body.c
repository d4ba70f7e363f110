#include "server/http/internal.h"

#include "core/base/memory.h"
#include "server/base/files.h"

#include <stdlib.h>
#include <sys/statvfs.h>
#include <unistd.h>

enum { MULTIPART_BUFFER_BYTES = 64 << 10 };

uint64_t body_declared_size(const Request *request) {
    const char *length = request_header(request, "Content-Length");
    return length ? strtoull(length, NULL, 10) : 0;
}

static bool within_limit(Request *request, uint64_t size) {
    bool file = request->route->body == BODY_FILE;
    uint64_t limit = file ? request->setup->max_upload : JSON_BODY_MAX_BYTES;
    char text[MEMORY_TEXT_SIZE];
    return size <= limit || run_fail(&request->run, ERROR_TOO_LARGE, "the body is over the limit of %s%s",
                                     memory_describe(limit, text), file ? "; raise --max-upload" : "");
}

static bool refuse_multipart(Request *request) {
    return request_refuse(request, 400, "bad_request",
                          "the form must be whole, and have one part named \"file\"; or send the file as the body");
}

typedef struct {
    Request *request;
    Body *body;
} Upload;

static enum MHD_Result take_part(void *context, enum MHD_ValueKind kind, const char *name, const char *filename,
                                 const char *type, const char *encoding, const char *data, uint64_t offset,
                                 size_t size) {
    (void)kind;
    (void)filename;
    (void)type;
    (void)encoding;
    const Upload *upload = context;
    Request *request = upload->request;
    if (!name || strcmp(name, "file") != 0) {
        (void)request_refuse(request, 400, "unknown_parameter",
                             "the form may hold only the part \"file\", not \"%.80s\"; options go in the query",
                             name ? name : "");
    } else if (offset != upload->body->file_bytes) {
        refuse_multipart(request);
    } else {
        upload->body->has_file = true;
        upload->body->file_bytes += size;
        files_write(&request->run, request->file, data, size);
    }
    return run_ok(&request->run) ? MHD_YES : MHD_NO;
}

static bool begin_multipart(Request *request, Body *body, const char *type) {
    // libmicrohttpd takes the rest of the header for the boundary, so what follows it is cut off, in its own buffer.
    char *boundary = strstr(type, "boundary=");
    if (boundary) {
        boundary[strcspn(boundary, ";")] = 0;
    }
    Upload *upload = request_alloc(request, sizeof *upload, NULL);
    if (upload) {
        *upload = (Upload){request, body};
        body->multipart = MHD_create_post_processor(request->connection, MULTIPART_BUFFER_BYTES, take_part, upload);
    }
    return body->multipart || refuse_multipart(request);
}

// Found in mid-body, a full disk could be told to the sender of a large file only by closing the connection.
static bool has_room(Request *request) {
    struct statvfs disk;
    char text[MEMORY_TEXT_SIZE];
    uint64_t size = body_declared_size(request);
    return fstatvfs(request->file, &disk) != 0 || !disk.f_blocks || size <= disk.f_bavail * disk.f_frsize ||
           run_fail(&request->run, ERROR_DISK_FULL, "the disk is full: it has no room for this body of %s",
                    memory_describe(size, text));
}

bool body_begin(Request *request, Body *body) {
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
           (!type || strncasecmp(type, MULTIPART, strlen(MULTIPART)) != 0 || begin_multipart(request, body, type));
}

bool body_add(Request *request, Body *body, const char *data, size_t size) {
    if (!within_limit(request, body->received + size)) {
        return false;
    }
    if (body->multipart) {
        return MHD_post_process(body->multipart, data, size) == MHD_YES || refuse_multipart(request);
    }
    if (request->route->body == BODY_FILE) {
        return files_write(&request->run, request->file, data, size);
    }
    char *text = realloc(body->text, body->received + size);
    if (!text) {
        return run_fail(&request->run, ERROR_MEMORY, "the machine is out of memory");
    }
    body->text = text;
    memcpy(text + body->received, data, size);
    return true;
}

static bool parse_json(Request *request, const Body *body) {
    json_error_t error;
    request->json = request_keep(request, json_loadb(body->text ? body->text : "", body->received,
                                                     JSON_REJECT_DUPLICATES | JSON_DECODE_ANY, &error));
    if (!request->json) {
        return request_refuse(request, 400, "invalid_json", "the body is not JSON: %s (line %d, column %d)", error.text,
                              error.line, error.column);
    }
    return json_is_object(request->json) ||
           request_refuse(request, 400, "invalid_json", "the body must be a JSON object");
}

bool body_end(Request *request, Body *body) {
    if (body->multipart) {
        // A form that was cut short shows only here.
        bool whole = MHD_destroy_post_processor(body->multipart) == MHD_YES;
        body->multipart = NULL;
        if (!whole || !body->has_file) {
            return refuse_multipart(request);
        }
    }
    if (request->route->body == BODY_FILE) {
        return lseek(request->file, 0, SEEK_SET) == 0 || run_fail_errno(&request->run, "rewind the upload");
    }
    if (request->route->body == BODY_NONE && body->received == 0) {
        return true;
    }
    // Many clients send {} where there is nothing to send.
    return parse_json(request, body) && (request->route->body == BODY_JSON || json_object_size(request->json) == 0 ||
                                         request_refuse(request, 400, "bad_request", "this route takes no body"));
}

void body_free(Body *body) {
    if (body->multipart) {
        MHD_destroy_post_processor(body->multipart);
    }
    free(body->text);
}
