// Who may call. Without a key, the only danger is a web page in the user's own browser: the Host rule stops one that
// has pointed its name at this machine, and the Origin rule stops the rest.
#include "server/http/internal.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <netdb.h>

static bool is_loopback_name(const char *host) {
    char name[NI_MAXHOST];
    bool bracketed = host[0] == '[';
    int length =
        snprintf(name, sizeof name, "%.*s", (int)strcspn(host + bracketed, bracketed ? "]" : ":"), host + bracketed);
    struct in_addr v4;
    struct in6_addr v6;
    if (length >= (int)sizeof name) {
        return false;
    }
    if (bracketed) {
        return inet_pton(AF_INET6, name, &v6) == 1 && IN6_IS_ADDR_LOOPBACK(&v6);
    }
    const char *last_label = strrchr(name, '.');
    return strcasecmp(last_label ? last_label + 1 : name, "localhost") == 0 ||
           (inet_pton(AF_INET, name, &v4) == 1 && ntohl(v4.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET);
}

// A TLS proxy in front makes the daemon's own origin https.
static bool is_own_origin(const char *origin, const char *host) {
    size_t scheme = strncmp(origin, "http://", 7) == 0 ? 7 : strncmp(origin, "https://", 8) == 0 ? 8 : 0;
    return host && scheme && strcasecmp(origin + scheme, host) == 0;
}

bool access_check_origin(Request *request) {
    const HttpSetup *setup = request->setup;
    const char *host = request_header(request, "Host");
    const char *origin = request_header(request, "Origin");
    if (origin && setup->allows_origin && setup->allows_origin(request, origin)) {
        request->allowed_origin = origin;
    }
    if (!setup->full_key[0] && host && !is_loopback_name(host)) {
        return request_refuse(request, 403, "host_not_allowed",
                              "without a key, the Host must be localhost or a loopback address; start the daemon with "
                              "--api-key to use another name");
    }
    return !origin || request->allowed_origin || is_own_origin(origin, host) ||
           request_refuse(request, 403, "origin_not_allowed",
                          "pages from this origin may not call the daemon; start it with --allow-origin");
}

// Takes the same time however much of the key is right.
static bool is_key(Text given, const char *key) {
    size_t size = strlen(key);
    volatile size_t difference = given.size ^ size;
    for (size_t i = 0; size && i < given.size; i++) {
        difference |= (unsigned char)(given.data[i] ^ key[i % size]);
    }
    return size && difference == 0;
}

bool access_check_key(Request *request) {
    const HttpSetup *setup = request->setup;
    if (!setup->full_key[0] || request->route->access == ACCESS_OPEN) {
        return true;
    }
    static const char SCHEME[] = "Bearer ";
    const char *header = request_header(request, "Authorization");
    Text given = {0};
    if (header && strncasecmp(header, SCHEME, strlen(SCHEME)) == 0) {
        const char *token = header + strlen(SCHEME);
        given = text_of(token + strspn(token, " \t"));
        while (given.size && isspace((unsigned char)given.data[given.size - 1])) {
            given.size--;
        }
    }
    bool full = is_key(given, setup->full_key);
    bool read = is_key(given, setup->read_key);
    if (!full && !read) {
        respond_header(request, "WWW-Authenticate", "Bearer");
        return request_refuse(request, 401, "unauthorized", "%s; send \"Authorization: Bearer <key>\"",
                              header ? "the key is wrong" : "this daemon needs a key");
    }
    return full || request->route->access == ACCESS_READ ||
           request_refuse(request, 403, "forbidden", "the read key cannot do this; use the full key");
}

bool access_answer_preflight(Request *request) {
    respond_header(request, "Access-Control-Allow-Methods", "GET, HEAD, POST, PUT, PATCH, DELETE");
    respond_header(request, "Access-Control-Allow-Headers",
                   "Authorization, Content-Type, Idempotency-Key, If-Match, If-None-Match, Last-Event-ID, Prefer");
    respond_header(request, "Access-Control-Max-Age", "600");
    return respond_empty(request, 204);
}
