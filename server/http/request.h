// What a handler sees. Everything here lasts until the response has been sent, so a stream may go on using it.
#pragma once

#include "core/base/text.h"
#include "server/base/json.h"
#include "server/http/route.h"

enum { REQUEST_MAX_VALUES = 24, REQUEST_HEADER_SIZE = 256 };

typedef struct {
    Text name;
    const char *value; // decoded
} NamedValue;

typedef struct Cleanup Cleanup;
typedef struct HttpSetup HttpSetup;

// Appends the next piece of a body, and sets *finished after the last. May block.
typedef bool Producer(void *context, Buffer *out, bool *finished);

struct Request {
    struct App *app; // as in HttpSetup
    void *state;     // the same
    Run run;
    const Route *route;
    const char *suffix;             // one of the route's, or ""
    json_t *json;                   // for BODY_JSON
    int file;                       // for BODY_FILE
    char etag[REQUEST_HEADER_SIZE]; // a handler sets it, unquoted, for what does not change
    bool quiet;                     // a handler that is called all the time sets it, so that a 200 or 409 is not logged

    // The rest belongs to server/http.
    const HttpSetup *setup;
    struct MHD_Connection *connection;
    NamedValue path[REQUEST_MAX_VALUES], query[REQUEST_MAX_VALUES];
    size_t path_count, query_count;
    Cleanup *cleanups;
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
const char *request_query(const Request *request, const char *name);
const char *request_header(const Request *request, const char *name);
// For a header that is a list, which may come in several lines.
const char *request_header_list(Request *request, const char *name);

// The first value of `name` in a header such as `a=1, b="2"; c=3`, whose items end at `separator`. `list` may be NULL.
// A value that is too long is empty.
bool header_parameter(const char *list, char separator, const char *name, char out[REQUEST_HEADER_SIZE]);

// These leave *out alone if the parameter is absent, and refuse a wrong value.
bool query_integer(Request *request, const char *name, uint64_t low, uint64_t high, uint64_t *out);
bool query_boolean(Request *request, const char *name, bool *out);
// NULL, and a refusal, if it is absent.
const char *query_required(Request *request, const char *name);

// Frees the disk space of an upload that has been read.
void request_close_file(Request *request);

// Whether the client has closed the connection.
bool request_abandoned(const Request *request);

// Zeroed memory that is given to `cleanup`, if that is not NULL, and freed when the request ends, newest first.
void *request_alloc(Request *request, size_t size, void (*cleanup)(void *memory));
// Takes the reference. Returns `json`, or NULL if that is NULL or on failure.
json_t *request_keep(Request *request, json_t *json);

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
