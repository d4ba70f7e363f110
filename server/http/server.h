// The HTTP server. Each connection has a thread, so a handler may block and a slow client holds up nobody else.
#pragma once

#include "server/base/metrics.h"
#include "server/http/request.h"

typedef struct {
    int socket;
    bool loopback;
    char url[96]; // with the port that it got
} Listener;

// `address` is HOST:PORT. The caller closes the socket, after http_stop.
bool listener_open(Run *run, const char *address, Listener *out);

// All that the server knows of the program around it. What it points to must outlast the server.
struct HttpSetup {
    struct App *app; // opaque here, and handed to every request
    const Route *routes;
    Pool *pool;
    Budget *budget;
    Metrics *metrics;
    const char *full_key, *read_key; // each may be empty
    uint64_t max_upload, max_connections, idle_timeout;

    size_t state_size;                 // each request has this many zeroed bytes as its `state`
    void (*release)(Request *request); // empties the state, before the request's own memory goes; may be called twice
    int (*spool)(Request *request);    // a temporary file for the body, or -1
    bool (*allows_origin)(const Request *request, const char *origin); // NULL allows only the server's own
    bool (*exists)(Request *request);               // whether there is what a request is about to change
    bool (*memory_is_busy)(const Request *request); // whether a request that ran out of memory might fit later
};

typedef struct HttpServer HttpServer;

HttpServer *http_start(Run *run, const HttpSetup *setup, const Listener *listener);

// Stops accepting, gives requests a second to finish, cancels the rest and frees the server.
void http_stop(HttpServer *server);
