// Reading the values of headers, and the conditions that they set (RFC 9110, sections 5.6 and 13).
#include "server/http/internal.h"

static const char BLANKS[] = " \t";

// Reads a word up to one of `ends`, without its quotes, escapes and outer blanks. Returns where it ended, and sets
// *size even past `room`.
static const char *read_word(const char *text, const char *ends, char *out, size_t room, size_t *size) {
    bool quoted = false;
    *size = 0;
    text += strspn(text, BLANKS);
    for (size_t at = 0; *text && (quoted || !strchr(ends, *text)); text++) {
        if (*text == '"') {
            quoted = !quoted;
            continue;
        }
        text += quoted && text[0] == '\\' && text[1];
        if (at < room) {
            out[at] = *text;
        }
        at++;
        *size = quoted || !strchr(BLANKS, *text) ? at : *size;
    }
    return text;
}

bool header_parameter(const char *list, char separator, const char *name, char out[REQUEST_HEADER_SIZE]) {
    size_t size = 0;
    for (; list && *list; list += *list != 0) {
        list = read_word(list, "=,;", out, REQUEST_HEADER_SIZE, &size);
        if (size == strlen(name) && strncasecmp(out, name, size) == 0) {
            read_word(list + (*list == '='), ",;", out, REQUEST_HEADER_SIZE, &size);
            out[size < REQUEST_HEADER_SIZE ? size : 0] = 0;
            return true;
        }
        list = read_word(list, (char[]){separator, 0}, NULL, 0, &size);
    }
    return false;
}

typedef struct {
    const char *name;
    json_t *joined;
} Lines;

static enum MHD_Result join_line(void *context, enum MHD_ValueKind kind, const char *name, const char *value) {
    (void)kind;
    Lines *lines = context;
    if (strcasecmp(name, lines->name) == 0) {
        json_auto_t *line = json_lossy_string(value ? value : ""), *before = lines->joined;
        lines->joined =
            before ? json_sprintf("%s,%s", json_string_value(before), json_string_value(line)) : json_incref(line);
    }
    return MHD_YES;
}

const char *request_header_list(Request *request, const char *name) {
    Lines lines = {name, NULL};
    MHD_get_connection_values(request->connection, MHD_HEADER_KIND, join_line, &lines);
    return lines.joined ? json_string_value(owner_keep(&request->owner, lines.joined)) : NULL;
}

// Whether a list of ETags, or "*", covers something that exists and has this ETag, which may be empty.
static bool covers(const char *list, const char *etag, bool weak_too) {
    const char *found = etag[0] ? strstr(list, etag) : NULL;
    for (; found; found = strstr(found + 1, etag)) {
        if (found > list && found[-1] == '"' && found[strlen(etag)] == '"' &&
            (weak_too || found - 1 == list || found[-2] != '/')) {
            return true;
        }
    }
    return list[0] == '*';
}

bool conditions_check(Request *request, bool *unchanged) {
    const char *wanted = request_header_list(request, "If-Match");
    const char *held = request_header_list(request, "If-None-Match");
    if (!wanted && !held) {
        return run_ok(&request->run);
    }
    bool exists = unchanged || request->setup->exists(request);
    if (!exists && strcmp(request->route->method, "DELETE") == 0) {
        return true; // "not found" comes first
    }
    const char *etag = unchanged ? request->etag : ""; // what can be changed has none
    if (wanted && !(exists && covers(wanted, etag, false))) {
        return request_refuse(request, 412, "precondition_failed", "If-Match does not hold, since %s",
                              !exists   ? "there is nothing at this address"
                              : etag[0] ? "the ETag is another"
                                        : "this address has no ETag; leave it out, or send *");
    }
    bool same = held && exists && covers(held, etag, true);
    if (unchanged) {
        *unchanged = same && etag[0];
    }
    return unchanged || !same ||
           request_refuse(request, 412, "precondition_failed",
                          "If-None-Match does not hold, since this exists already");
}
