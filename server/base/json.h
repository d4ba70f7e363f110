// Shorthands for jansson. Each getter gives 0, false or NULL for a missing member.
#pragma once

#include "core/base/error.h"

#include <jansson.h>
#include <stdbool.h>

static inline int64_t json_get_integer(const json_t *object, const char *key) {
    return json_integer_value(json_object_get(object, key));
}

static inline double json_get_number(const json_t *object, const char *key) {
    return json_number_value(json_object_get(object, key));
}

static inline const char *json_get_string(const json_t *object, const char *key) {
    return json_string_value(json_object_get(object, key));
}

static inline bool json_get_boolean(const json_t *object, const char *key) {
    return json_is_true(json_object_get(object, key));
}

// Whether the member is there and not null.
static inline bool json_has(const json_t *object, const char *key) {
    const json_t *value = json_object_get(object, key);
    return value && !json_is_null(value);
}

typedef struct {
    const char *name;
    json_t *value;
} JsonMember;

// Moves a member that starts as {0} to the next one, in order; false after the last.
bool json_next_member(const json_t *object, JsonMember *member);

// A number, or null for one that JSON cannot hold.
json_t *json_finite(double value);

// A string from bytes that may not be UTF-8, such as a message that was cut short; bad bytes become '?'.
json_t *json_lossy_string(const char *bytes);

// The stable name of a kind of error.
const char *error_code(ErrorKind kind);

// {"code", "detail"}, and "line" if the error has one.
json_t *error_json(const Error *error);

// The reverse, for JSON from elsewhere. An unknown code is ERROR_IO.
Error error_from_json(const json_t *json);
