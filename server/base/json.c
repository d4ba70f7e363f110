#include "server/base/json.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <utf8proc.h>

bool json_next_member(const json_t *object, JsonMember *member) {
    void *at = member->name ? json_object_iter_next((json_t *)object, json_object_key_to_iter(member->name))
                            : json_object_iter((json_t *)object);
    *member = (JsonMember){json_object_iter_key(at), json_object_iter_value(at)};
    return at != NULL;
}

json_t *json_finite(double value) {
    return isfinite(value) ? json_real(value) : json_null();
}

json_t *json_lossy_string(const char *bytes) {
    char *copy = strdup(bytes);
    for (char *next = copy; next && *next;) {
        utf8proc_int32_t point = 0;
        utf8proc_ssize_t size =
            utf8proc_iterate((const utf8proc_uint8_t *)next, (utf8proc_ssize_t)strnlen(next, 4), &point);
        if (size < 0) {
            *next = '?';
        }
        next += size < 0 ? 1 : size;
    }
    json_t *string = json_string(copy);
    free(copy);
    return string;
}

const char *error_code(ErrorKind kind) {
    static const char *const CODES[] = {
        [ERROR_NONE] = "internal",
        [ERROR_INVALID] = "invalid_parameter",
        [ERROR_MALFORMED] = "malformed_file",
        [ERROR_AMBIGUOUS] = "ambiguous_file",
        [ERROR_LIMIT] = "limit_exceeded",
        [ERROR_TOO_LARGE] = "too_large",
        [ERROR_MEMORY] = "out_of_memory",
        [ERROR_NOT_FOUND] = "not_found",
        [ERROR_GONE] = "not_found",
        [ERROR_CONFLICT] = "conflict",
        [ERROR_CANCELLED] = "cancelled",
        [ERROR_NUMERIC] = "numeric_failure",
        [ERROR_DISK_FULL] = "disk_full",
        [ERROR_IO] = "storage_failure",
    };
    return CODES[kind];
}

json_t *error_json(const Error *error) {
    return json_pack("{ss so so*}", "code", error_code(error->kind), "detail", json_lossy_string(error->message),
                     "line", error->line ? json_integer((json_int_t)error->line) : NULL);
}

Error error_from_json(const json_t *json) {
    const char *code = json_get_string(json, "code");
    const char *detail = json_get_string(json, "detail");
    Error error = {.kind = ERROR_INVALID};
    while (error.kind < ERROR_IO && (!code || strcmp(code, error_code(error.kind)) != 0)) {
        error.kind++;
    }
    snprintf(error.message, sizeof error.message, "%s", detail ? detail : "no reason was given");
    return error;
}
