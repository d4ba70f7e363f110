// The routing table.
#pragma once

#include "server/base/owner.h"
#include "server/http/route.h"

// A shape is a media type, or the name of a JSON document in schema/shapes.c.
typedef struct {
    unsigned status;
    const char *help, *shape;
} ReplyShape;

// For the OpenAPI description: the `about` of each route that does not serve a Result.
typedef struct {
    const char *summary;
    ReplyShape replies[3];
    const char *body; // the shape of the request's, if it is or may be JSON
    const Field *headers;
} About;

// The routes that every daemon has, then those of the graphs' and the job types' results. NULL on failure.
const Route *routes_make(Owner *owner);
