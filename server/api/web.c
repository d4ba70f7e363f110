// The explorer's pages and their files, from the copies in the binary.
#include "server/api/handlers.h"

#include "core/base/util.h"
#include "server/base/assets.h"

#include <inttypes.h>
#include <xxhash.h>

enum { ASSET_PATH_SIZE = 256 };

// Trusted Types make the browser refuse innerHTML and its like, so users' text cannot become markup even by mistake.
static const char POLICY[] = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; font-src 'self';"
                             " connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none';"
                             " require-trusted-types-for 'script'";
_Static_assert(sizeof POLICY <= REQUEST_HEADER_SIZE, "the policy must fit in a header");

static const char *media_type_of(const char *path) {
    static const char *const TYPES[][2] = {
        {".html", "text/html; charset=utf-8"},
        {".js", "text/javascript; charset=utf-8"},
        {".css", "text/css; charset=utf-8"},
        {".svg", "image/svg+xml"},
        {".woff2", "font/woff2"},
    };
    const char *suffix = strrchr(path, '.');
    for (size_t i = 0; suffix && i < COUNT_OF(TYPES); i++) {
        if (strcmp(suffix, TYPES[i][0]) == 0) {
            return TYPES[i][1];
        }
    }
    return "text/plain; charset=utf-8";
}

static bool respond_asset(Request *request, const char *path) {
    const Asset *asset = asset_find(path);
    if (!asset) {
        return run_fail(&request->run, ERROR_NOT_FOUND, "the explorer has no such file; reload its page");
    }
    snprintf(request->etag, sizeof request->etag, "%016" PRIx64, XXH3_64bits(asset->data, asset->size));
    respond_header(request, "Content-Security-Policy", "%s", POLICY);
    respond_header(request, "Referrer-Policy", "same-origin");
    return respond_bytes(request, media_type_of(path), asset->data, asset->size);
}

bool get_explorer(Request *request) {
    return respond_asset(request, "server/web/explorer.html");
}

bool get_reference(Request *request) {
    return respond_asset(request, "server/web/reference.html");
}

bool get_asset(Request *request) {
    char path[ASSET_PATH_SIZE];
    snprintf(path, sizeof path, "server/web/%s/%s", request_path(request, "folder"), request_path(request, "file"));
    return respond_asset(request, path);
}
