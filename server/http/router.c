// libmicrohttpd is told not to decode anything, since it would decode %2F before the path is split and stop at %00.
#include "server/http/internal.h"

typedef struct {
    const char *segments[REQUEST_MAX_SEGMENTS];
    size_t count;
} Path;

static bool decode(Request *request, char *text) {
    size_t size = MHD_http_unescape(text);
    return size == strlen(text) || request_refuse(request, 400, "bad_request", "the address may not hold %%00");
}

static bool is_listed(const char *list, const char *name) {
    for (Text known; text_next_field(&list, ' ', &known);) {
        if (known.size && text_equal(known, text_of(name))) {
            return true;
        }
    }
    return false;
}

// What follows `literal` in the segment, if that is nothing or one of the suffixes; otherwise NULL.
static const char *match_literal(const char *segment, Text literal, const char *suffixes) {
    const char *suffix = strncmp(segment, literal.data, literal.size) == 0 ? segment + literal.size : NULL;
    return suffix && (!*suffix || is_listed(suffixes, suffix)) ? suffix : NULL;
}

static bool match(Request *request, const Route *route, const Path *path) {
    const char *rest = route->pattern + 1;
    size_t i = 0;
    request->path_count = 0;
    request->suffix = "";
    for (Text part; text_next_field(&rest, '/', &part); i++) {
        if (i == path->count) {
            return false;
        }
        if (part.size && part.data[0] == '{' && path->segments[i][0]) {
            request->path[request->path_count++] = (NamedValue){{part.data + 1, part.size - 2}, path->segments[i]};
        } else if (!(request->suffix = match_literal(path->segments[i], part, rest ? NULL : route->suffixes))) {
            return false;
        }
    }
    return i == path->count;
}

bool router_find(Request *request, const char *method, char *url) {
    Path path = {0};
    char *rest = url + (url[0] == '/');
    while (rest && path.count < REQUEST_MAX_SEGMENTS) {
        char *segment = strsep(&rest, "/");
        path.segments[path.count++] = segment;
        if (!decode(request, segment)) {
            return false;
        }
    }
    const char *wanted = strcmp(method, "HEAD") == 0 ? "GET" : method;
    char allowed[REQUEST_HEADER_SIZE] = "";
    for (const Route *route = request->setup->routes; route->method; route++) {
        if (!match(request, route, &path)) {
            continue;
        }
        if (strcmp(route->method, wanted) == 0) {
            request->route = route;
            return true;
        }
        size_t length = strlen(allowed);
        snprintf(allowed + length, sizeof allowed - length, "%s%s%s", length ? ", " : "", route->method,
                 strcmp(route->method, "GET") == 0 ? ", HEAD" : "");
    }
    if (!allowed[0]) {
        return run_fail(&request->run, ERROR_NOT_FOUND, "there is nothing at this address; /docs lists the routes");
    }
    respond_header(request, "Allow", "%s", allowed);
    return request_refuse(request, 405, "method_not_allowed", "this address takes %s", allowed);
}

static char *decoded_copy(Request *request, const char *text) {
    size_t size = strlen(text) + 1;
    char *copy = owner_alloc(&request->owner, size, NULL);
    return copy && decode(request, memcpy(copy, text, size)) ? copy : NULL;
}

static bool add_parameter(Request *request, const char *raw_name, const char *raw_value) {
    const char *name = decoded_copy(request, raw_name);
    const char *value = decoded_copy(request, raw_value ? raw_value : "");
    if (!name || !value) {
        return false;
    }
    const Field *known = request->route->query;
    if (!field_find(known, name)) {
        return request_refuse(request, 400, "unknown_parameter", "\"%.80s\" is not a query parameter here; %s%s", name,
                              known ? "use any of: " : "this route has none", fields_listed(known).text);
    }
    if (json_object_get(request->given, name)) {
        return request_refuse(request, 400, "bad_request", "the query parameter \"%s\" is given twice", name);
    }
    return json_object_set_new(request->given, name, json_string_nocheck(value)) == 0 || run_fail_memory(&request->run);
}

static enum MHD_Result visit_parameter(void *request, enum MHD_ValueKind kind, const char *name, const char *value) {
    (void)kind;
    bool empty = !name[0] && !value; // as in "?a=1&&b=2"
    return empty || add_parameter(request, name, value) ? MHD_YES : MHD_NO;
}

bool router_read_query(Request *request) {
    request->given = owner_keep(&request->owner, json_object());
    MHD_get_connection_values(request->connection, MHD_GET_ARGUMENT_KIND, visit_parameter, request);
    request->query =
        owner_keep(&request->owner, fields_from_text(&request->run, request->route->query, request->given));
    return run_ok(&request->run);
}
