// One row of the routing table. The server checks all that a row states before it calls the handler.
#pragma once

#include "server/base/fields.h"

typedef struct Request Request;

// Either responds and returns true, or fails the request's run and returns false.
typedef bool Handler(Request *request);

typedef enum { ACCESS_OPEN, ACCESS_READ, ACCESS_FULL } Access;

typedef enum {
    BODY_NONE,
    BODY_JSON, // an object, whatever the Content-Type
    BODY_FILE, // raw, or a multipart part named "file"; spooled to disk
} BodyKind;

enum { JSON_BODY_MAX_BYTES = 1 << 20 };

typedef struct {
    const char *method;  // NULL ends the table
    const char *pattern; // a segment in braces matches any text
    Handler *handle;
    Access access;
    const Field *query;   // may be NULL
    const char *suffixes; // that the address may end in, each followed by a space: ".csv "
    BodyKind body;
    bool vital;        // brief, and served even when the server has all the connections that it may
    Handler *check;    // refuses before the body is read, and does not respond; may be NULL
    const void *about; // the handler's own; the server never reads it
} Route;
