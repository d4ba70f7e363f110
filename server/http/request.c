#include "server/http/internal.h"

#include "server/base/files.h"

#include <poll.h>

const char *request_path(const Request *request, const char *name) {
    for (size_t i = 0; i < request->path_count; i++) {
        if (text_equal(request->path[i].name, text_of(name))) {
            return request->path[i].value;
        }
    }
    return NULL;
}

const char *request_header(const Request *request, const char *name) {
    return MHD_lookup_connection_value(request->connection, MHD_HEADER_KIND, name);
}

bool request_abandoned(const Request *request) {
    struct pollfd socket = {MHD_get_connection_info(request->connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd,
                            POLLRDHUP, 0};
    return poll(&socket, 1, 0) > 0;
}

void request_set_problem(Request *request, unsigned status, const char *code) {
    if (run_ok(&request->run)) {
        request->status = status;
        request->code = code;
    }
}

void request_close_file(Request *request) {
    files_close(&request->file);
}

void request_release(Request *request) {
    request->setup->release(request);
    buffer_free(&request->produced);
    owner_free(&request->owner);
    request_close_file(request);
}
