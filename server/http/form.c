// Takes the file out of multipart/form-data as it arrives (RFC 7578, and RFC 2046, section 5.1.1). libmicrohttpd's own
// parser refuses an epilogue and a name without quotes.
#include "server/http/internal.h"

#include "core/base/util.h"
#include "server/base/files.h"

enum { WINDOW_BYTES = 64 << 10 };

struct Multipart {
    enum { IN_PREAMBLE, IN_HEADERS, IN_FILE, IN_EPILOGUE } place;
    bool has_file;
    char delimiter[REQUEST_HEADER_SIZE + 4];
    size_t size;
    char window[WINDOW_BYTES]; // what has come and is not yet used
};

static bool refuse(Request *request) {
    return request_refuse(request, 400, "bad_request",
                          "the form must be whole, and have one part named \"file\"; or send the file as the body");
}

Multipart *form_begin(Request *request, const char *media_type) {
    char boundary[REQUEST_HEADER_SIZE];
    bool ok = (header_parameter(media_type, ';', "boundary", boundary) && boundary[0]) || refuse(request);
    Multipart *form = ok ? owner_alloc(&request->owner, sizeof *form, NULL) : NULL;
    if (form) {
        snprintf(form->delimiter, sizeof form->delimiter, "\r\n--%s", boundary);
        form->size = (size_t)sprintf(form->window, "\r\n"); // the first delimiter may start the body
    }
    return form;
}

// This and the next return how many bytes they have used, which is 0 if they need more.
static size_t read_headers(Request *request, Multipart *form) {
    static const char DISPOSITION[] = "\r\nContent-Disposition:";
    if (form->size >= 2 && memcmp(form->window, "--", 2) == 0) {
        form->place = IN_EPILOGUE;
    }
    char *end = form->place == IN_HEADERS ? memmem(form->window, form->size, "\r\n\r\n", 4) : NULL;
    if (!end) {
        return 0;
    }
    *end = 0;
    char name[REQUEST_HEADER_SIZE];
    char *line = strcasestr(form->window, DISPOSITION);
    line = line ? line + strlen(DISPOSITION) : end;
    line[strcspn(line, "\r")] = 0;
    if (!header_parameter(line, ';', "name", name)) {
        name[0] = 0;
    }
    if (strcmp(name, "file") != 0) {
        (void)request_refuse(request, 400, "unknown_parameter",
                             "the form may hold only the part \"file\", not \"%.80s\"; options go in the query", name);
    } else if (form->has_file) {
        refuse(request);
    }
    form->has_file = true;
    form->place = IN_FILE;
    return (size_t)(end + 4 - form->window);
}

static size_t read_content(Request *request, Multipart *form) {
    size_t length = strlen(form->delimiter);
    const char *end = memmem(form->window, form->size, form->delimiter, length);
    size_t content = end ? (size_t)(end - form->window) : form->size - MIN(form->size, length);
    if (form->place == IN_FILE) {
        files_write(&request->run, request->file, form->window, content);
    }
    form->place = end ? IN_HEADERS : form->place;
    return content + (end ? length : 0);
}

bool form_add(Request *request, Multipart *form, const char *data, size_t size) {
    while (form->place != IN_EPILOGUE && run_ok(&request->run)) {
        size_t taken = MIN(size, WINDOW_BYTES - form->size);
        memcpy(form->window + form->size, data, taken);
        form->size += taken;
        data += taken;
        size -= taken;
        size_t used = form->place == IN_HEADERS ? read_headers(request, form) : read_content(request, form);
        if (!used) {
            return form->place == IN_EPILOGUE || form->size < WINDOW_BYTES || refuse(request);
        }
        memmove(form->window, form->window + used, form->size -= used);
    }
    return run_ok(&request->run);
}

bool form_end(Request *request, const Multipart *form) {
    return (form->place == IN_EPILOGUE && form->has_file) || refuse(request);
}
