// The HTTP server. Each connection has a thread, so a handler may block and a slow client holds up nobody else.
#pragma once

#include "server/api/app.h"
#include "server/http/route.h"

typedef struct {
    int socket;
    bool loopback;
    char url[CONFIG_TEXT_SIZE + 16]; // with the port that it got
} Listener;

// `address` is HOST:PORT. The caller closes the socket, after http_stop.
bool listener_open(Run *run, const char *address, Listener *out);

typedef struct HttpServer HttpServer;

HttpServer *http_start(Run *run, App *app, const Route *routes, const Listener *listener);

// Stops accepting, gives requests a second to finish, cancels the rest and frees the server.
void http_stop(HttpServer *server);
