#include "server/http/internal.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

struct Cleanup {
    Cleanup *older;
    void (*cleanup)(void *memory);
    max_align_t memory[];
};

static const char *find_value(const NamedValue *values, size_t count, const char *name) {
    for (size_t i = 0; i < count; i++) {
        if (text_equal(values[i].name, text_of(name))) {
            return values[i].value;
        }
    }
    return NULL;
}

const char *request_path(const Request *request, const char *name) {
    return find_value(request->path, request->path_count, name);
}

const char *request_query(const Request *request, const char *name) {
    return find_value(request->query, request->query_count, name);
}

const char *request_header(const Request *request, const char *name) {
    return MHD_lookup_connection_value(request->connection, MHD_HEADER_KIND, name);
}

bool query_integer(Request *request, const char *name, uint64_t low, uint64_t high, uint64_t *out) {
    const char *text = request_query(request, name);
    if (!text) {
        return true;
    }
    char *end = NULL;
    errno = 0;
    uint64_t value = strtoull(text, &end, 10);
    if (text[0] < '0' || text[0] > '9' || *end || errno || value < low || value > high) {
        return run_fail(&request->run, ERROR_INVALID, "\"%s\" must be a whole number from %llu to %llu, not \"%.40s\"",
                        name, (unsigned long long)low, (unsigned long long)high, text);
    }
    *out = value;
    return true;
}

bool query_boolean(Request *request, const char *name, bool *out) {
    const char *text = request_query(request, name);
    if (!text) {
        return true;
    }
    // Python and R print True and TRUE.
    *out = strcasecmp(text, "true") == 0 || strcmp(text, "1") == 0;
    return *out || strcasecmp(text, "false") == 0 || strcmp(text, "0") == 0 ||
           run_fail(&request->run, ERROR_INVALID, "\"%s\" must be true or false, not \"%.40s\"", name, text);
}

const char *query_required(Request *request, const char *name) {
    const char *text = request_query(request, name);
    if (!text) {
        run_record(&request->run, ERROR_INVALID, 0, "the query parameter \"%s\" is needed here", name);
    }
    return text;
}

bool request_abandoned(const Request *request) {
    struct pollfd socket = {MHD_get_connection_info(request->connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd,
                            POLLRDHUP, 0};
    return poll(&socket, 1, 0) > 0;
}

// Not charged to the budget: a status call must get through while jobs hold all of it.
void *request_alloc(Request *request, size_t size, void (*cleanup)(void *memory)) {
    Cleanup *entry = calloc(1, sizeof *entry + size);
    if (!entry) {
        run_record(&request->run, ERROR_MEMORY, 0, "the machine is out of memory");
        return NULL;
    }
    entry->older = request->cleanups;
    entry->cleanup = cleanup;
    request->cleanups = entry;
    return entry->memory;
}

static void drop_json(void *memory) {
    json_decref(*(json_t **)memory);
}

json_t *request_keep(Request *request, json_t *json) {
    json_t **kept = request_alloc(request, sizeof(json_t *), drop_json);
    if (!kept) {
        json_decref(json);
        return NULL;
    }
    return *kept = json;
}

void request_set_problem(Request *request, unsigned status, const char *code) {
    if (run_ok(&request->run)) {
        request->status = status;
        request->code = code;
    }
}

void request_close_file(Request *request) {
    if (request->file >= 0) {
        close(request->file);
        request->file = -1;
    }
}

void request_release(Request *request) {
    request->setup->release(request);
    buffer_free(&request->produced);
    while (request->cleanups) {
        Cleanup *entry = request->cleanups;
        request->cleanups = entry->older;
        if (entry->cleanup) {
            entry->cleanup(entry->memory);
        }
        free(entry);
    }
    request_close_file(request);
}
