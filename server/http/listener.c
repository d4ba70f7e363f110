#include "server/http/server.h"

#include <netdb.h>
#include <netinet/in.h>
#include <stdio.h>
#include <stdlib.h>

static bool is_loopback(const struct sockaddr *address) {
    return address->sa_family == AF_INET6
               ? IN6_IS_ADDR_LOOPBACK(&((const struct sockaddr_in6 *)address)->sin6_addr)
               : ntohl(((const struct sockaddr_in *)address)->sin_addr.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
}

static bool bind_to(Run *run, const char *address, const struct addrinfo *found, Listener *out) {
    struct sockaddr_storage bound;
    socklen_t size = sizeof bound;
    char host[NI_MAXHOST];
    char port[NI_MAXSERV];
    out->socket = socket(found->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (out->socket < 0 || setsockopt(out->socket, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) != 0 ||
        bind(out->socket, found->ai_addr, found->ai_addrlen) != 0 || listen(out->socket, SOMAXCONN) != 0 ||
        getsockname(out->socket, (struct sockaddr *)&bound, &size) != 0 ||
        getnameinfo((struct sockaddr *)&bound, size, host, sizeof host, port, sizeof port,
                    NI_NUMERICHOST | NI_NUMERICSERV) != 0) {
        return run_fail(run, ERROR_IO, "cannot listen on %s: %m; choose another --listen", address);
    }
    out->loopback = is_loopback(found->ai_addr);
    snprintf(out->url, sizeof out->url, found->ai_family == AF_INET6 ? "http://[%.64s]:%.5s" : "http://%.64s:%.5s",
             host, port);
    return true;
}

bool listener_open(Run *run, const char *address, Listener *out) {
    const char *colon = strrchr(address, ':');
    char *end = NULL;
    if (!colon || !colon[1] || strtoul(colon + 1, &end, 10) > UINT16_MAX || *end) {
        return run_fail(run, ERROR_INVALID, "--listen must be HOST:PORT, such as 127.0.0.1:7447, not \"%s\"", address);
    }
    char host[NI_MAXHOST];
    int bracket = address[0] == '[' && colon[-1] == ']';
    snprintf(host, sizeof host, "%.*s", (int)(colon - address) - 2 * bracket, address + bracket);
    struct addrinfo *found = NULL;
    int status = getaddrinfo(host[0] ? host : NULL, colon + 1,
                             &(struct addrinfo){.ai_socktype = SOCK_STREAM, .ai_flags = AI_PASSIVE}, &found);
    if (status != 0) {
        return run_fail(run, ERROR_INVALID, "cannot listen on %s: %s", address, gai_strerror(status));
    }
    bool ok = bind_to(run, address, found, out);
    freeaddrinfo(found);
    return ok;
}
