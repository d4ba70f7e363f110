// What a handler sees. Everything here lasts until the response has been sent, so a stream may go on using it.
#pragma once

#include "server/base/owner.h"
#include "server/http/route.h"

enum { REQUEST_MAX_SEGMENTS = 8, REQUEST_HEADER_SIZE = 256 };

typedef struct {
    Text name;
    const char *value; // decoded
} NamedValue;

typedef struct HttpSetup HttpSetup;

struct Request {
    struct App *app; // as in HttpSetup
    void *state;     // the same
    Run run;
    Owner owner;
    const Route *route;
    json_t *given;                  // the query, as text
    json_t *query;                  // the same, resolved against the route's fields
    const char *suffix;             // one of the route's, or ""
    json_t *json;                   // for BODY_JSON
    int file;                       // for BODY_FILE
    char etag[REQUEST_HEADER_SIZE]; // a handler sets it, unquoted, for what does not change
    json_t *particulars;            // more members for a problem; the owner keeps it
    bool quiet;                     // a handler that is called all the time sets it, so that a 200 or 409 is not logged

    // The rest belongs to server/http.
    const HttpSetup *setup;
    struct MHD_Connection *connection;
    NamedValue path[REQUEST_MAX_SEGMENTS];
    size_t path_count;
    const char *allowed_origin;
    json_t *headers;  // of the response
    unsigned status;  // of the response, or of the problem if a refusal chose it
    const char *code; // of such a problem
    struct MHD_Response *response;
    Producer *produce;
    void *producer;
    Buffer produced;
    size_t sent; // of `produced`
    bool finished;
    bool unsized; // the response is a stream of unknown length
};

// Each is NULL if the request has none.
const char *request_path(const Request *request, const char *name);
const char *request_header(const Request *request, const char *name);
// For a header that is a list, which may come in several lines.
const char *request_header_list(Request *request, const char *name);

// The first value of `name` in a header such as `a=1, b="2"; c=3`, whose items end at `separator`. `list` may be NULL.
// A value that is too long is empty.
bool header_parameter(const char *list, char separator, const char *name, char out[REQUEST_HEADER_SIZE]);

// Frees the disk space of an upload that has been read.
void request_close_file(Request *request);

// Whether the client has closed the connection.
bool request_abandoned(const Request *request);

// Fails the request with a status and code that no ErrorKind stands for.
#define request_refuse(request, status, code, ...) \
    (request_set_problem(request, status, code), run_fail(&(request)->run, ERROR_INVALID, __VA_ARGS__))
void request_set_problem(Request *request, unsigned status, const char *code);

// Adds a header to whatever the response turns out to be.
void respond_header(Request *request, const char *name, const char *format, ...) __attribute__((format(printf, 3, 4)));

// Takes the reference. With NULL, fails.
bool respond_json(Request *request, unsigned status, json_t *json);
bool respond_empty(Request *request, unsigned status);
// Copies the bytes.
bool respond_bytes(Request *request, const char *media_type, const void *data, size_t size);
// Takes the descriptor.
bool respond_file(Request *request, const char *media_type, int file);
// Produces the first piece at once, so that an early failure is still an error reply. `size`, if not NULL, is read
// after that piece, and is the size of the whole or 0.
bool respond_stream(Request *request, const char *media_type, Producer *produce, void *context, const uint64_t *size);
