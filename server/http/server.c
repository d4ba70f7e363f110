// libmicrohttpd calls on_request once with the headers, once for each piece of the body, and once at its end. It can
// reply only at the first and the last of these, and replying at the first closes the connection.
#include "server/http/server.h"

#include "server/base/clock.h"
#include "server/base/log.h"
#include "server/base/machine.h"
#include "server/http/internal.h"

#include <stdlib.h>
#include <sys/queue.h>
#include <sys/socket.h>

// Most clients see a refusal only after they have sent their whole body, so this much of it is read and dropped.
enum { DRAIN_BYTES = 256 << 20, CONNECTION_BUFFER_BYTES = 128 << 10 };

// Past the limit, a connection is spare: it gets one reply, which is 503 unless the route is vital. Without these, the
// daemon would look dead to whatever watches it. Once half of them are taken, each new one ends the oldest.
enum { SPARE_CONNECTIONS = 128 };

typedef struct Peer {
    enum { PEER_SPARE, PEER_SEATED, PEER_LEAVING } state; // the last is not counted, and need not be ended
    int socket;
    TAILQ_ENTRY(Peer) link; // while it is spare
} Peer;

static const double FINISH_SECONDS = 1, ANSWER_SECONDS = 1;

typedef struct Exchange {
    Request request;
    Body body;
    uint64_t drained;
    double started;
    bool preflight;
    LIST_ENTRY(Exchange) link;
    char *method, *path;  // as they came, for the log
    max_align_t memory[]; // the request's state, then those two, then the path to decode
} Exchange;

struct HttpServer {
    HttpSetup setup;
    struct MHD_Daemon *daemon;
    pthread_mutex_t lock;
    uint64_t peers[PEER_LEAVING + 1]; // in each state
    TAILQ_HEAD(, Peer) spares;
    pthread_cond_t idle;
    LIST_HEAD(, Exchange) exchanges;
};

// Needs the lock.
static void move_peer(HttpServer *server, Peer *peer, unsigned state) {
    if (peer->state == PEER_SPARE) {
        TAILQ_REMOVE(&server->spares, peer, link);
    }
    server->peers[peer->state]--;
    server->peers[state]++;
    peer->state = state;
}

// Counts a spare connection against the limit if there is room, and returns whether it is counted.
static bool seat(HttpServer *server, Peer *peer, bool vital) {
    LOCKED(&server->lock);
    bool room = server->peers[PEER_SEATED] < server->setup.max_connections;
    if (peer && peer->state == PEER_SPARE && (room || vital)) {
        move_peer(server, peer, room ? PEER_SEATED : PEER_LEAVING);
    }
    return peer && peer->state == PEER_SEATED;
}

static void on_connection(void *context, struct MHD_Connection *connection, void **own,
                          enum MHD_ConnectionNotificationCode event) {
    HttpServer *server = context;
    bool opened = event == MHD_CONNECTION_NOTIFY_STARTED;
    Peer *peer = opened ? *own = calloc(1, sizeof *peer) : *own;
    if (!peer) {
        return;
    }
    pthread_mutex_lock(&server->lock);
    if (opened) {
        peer->socket = MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
        TAILQ_INSERT_TAIL(&server->spares, peer, link);
        server->peers[PEER_SPARE]++;
    } else {
        move_peer(server, peer, PEER_LEAVING);
        server->peers[PEER_LEAVING]--;
        free(peer);
    }
    if (server->peers[PEER_SPARE] > SPARE_CONNECTIONS / 2) {
        Peer *oldest = TAILQ_FIRST(&server->spares);
        shutdown(oldest->socket, SHUT_RD); // a request that has come is still answered
        move_peer(server, oldest, PEER_LEAVING);
    }
    pthread_mutex_unlock(&server->lock);
    if (opened) {
        seat(server, peer, false);
    }
}

static bool check_room(HttpServer *server, Request *request, Peer *peer) {
    if (seat(server, peer, request->route->vital) || request->route->vital) {
        return true;
    }
    respond_header(request, "Retry-After", "1");
    return request_refuse(request, 503, "too_many_connections",
                          "%llu connections are open; try again later, or raise --max-connections",
                          (unsigned long long)server->setup.max_connections);
}

static bool route(HttpServer *server, Exchange *exchange, char *url, Peer *peer) {
    Request *request = &exchange->request;
    if (!access_check_origin(request)) {
        return false;
    }
    exchange->preflight = strcmp(exchange->method, "OPTIONS") == 0;
    return exchange->preflight ||
           (router_find(request, exchange->method, url) && access_check_key(request) &&
            check_room(server, request, peer) && router_read_query(request) &&
            (!request->route->check || request->route->check(request)) && body_begin(request, &exchange->body));
}

static enum MHD_Result begin(HttpServer *server, struct MHD_Connection *connection, const char *url, const char *method,
                             void **state) {
    Exchange *exchange = calloc(1, sizeof *exchange + server->setup.state_size + strlen(method) + 2 * strlen(url) + 3);
    if (!exchange) {
        return MHD_NO;
    }
    *state = exchange;
    exchange->started = clock_now();
    exchange->method = (char *)exchange->memory + server->setup.state_size;
    exchange->path = stpcpy(exchange->method, method) + 1;
    char *to_decode = stpcpy(exchange->path, url) + 1;
    stpcpy(to_decode, url);

    Request *request = &exchange->request;
    run_init(&request->run, server->setup.pool, server->setup.budget);
    request->owner.run = &request->run;
    request->setup = &server->setup;
    request->app = server->setup.app;
    request->state = exchange->memory;
    request->connection = connection;
    request->file = -1;
    request->headers = json_object();
    request->produced.run = &request->run;
    pthread_mutex_lock(&server->lock);
    LIST_INSERT_HEAD(&server->exchanges, exchange, link);
    pthread_mutex_unlock(&server->lock);

    Peer *peer = MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
    bool routed = route(server, exchange, to_decode, peer);
    bool seated = seat(server, peer, false);
    if (!seated) {
        respond_header(request, "Connection", "close");
    }
    uint64_t drain = seated ? DRAIN_BYTES : JSON_BODY_MAX_BYTES;
    bool refuse_now = !routed && (request_header(request, "Expect") || body_declared_size(request) > drain);
    return refuse_now ? respond_send(request, method) : MHD_YES;
}

static enum MHD_Result on_request(void *context, struct MHD_Connection *connection, const char *url, const char *method,
                                  const char *version, const char *data, size_t *size, void **state) {
    (void)version;
    Exchange *exchange = *state;
    if (!exchange) {
        return begin(context, connection, url, method, state);
    }
    Request *request = &exchange->request;
    bool reading = !exchange->preflight && run_ok(&request->run);
    if (*size) {
        if (reading && body_add(request, &exchange->body, data, *size)) {
            exchange->body.received += *size;
        } else {
            exchange->drained += *size;
        }
        if (!run_ok(&request->run)) {
            request_close_file(request); // others may need the space
            body_free(request, &exchange->body);
        }
        *size = 0;
        return exchange->drained <= DRAIN_BYTES ? MHD_YES : MHD_NO;
    }
    if (reading && body_end(request, &exchange->body) &&
        (strcmp(request->route->method, "GET") == 0 || conditions_check(request, NULL))) {
        request->route->handle(request);
    } else if (exchange->preflight) {
        access_answer_preflight(request);
    }
    if (!request->response) {
        body_free(request, &exchange->body);
    }
    return respond_send(request, exchange->method);
}

// The query stays out of the log, in case someone puts a key in it.
static void record(HttpServer *server, const Exchange *exchange, bool completed) {
    enum { CLIENT_WENT_AWAY = 499 };
    const Request *request = &exchange->request;
    const Route *found = request->route;
    unsigned status = request->status ? request->status : CLIENT_WENT_AWAY;
    double seconds = clock_now() - exchange->started;
    metrics_count_request(server->setup.metrics, found ? found->method : "other", found ? found->pattern : "other",
                          status, seconds);
    if (request->quiet && (status == 200 || status == 409)) {
        return;
    }
    json_t *fields = json_pack("{so so si sf}", "method", json_lossy_string(exchange->method), "path",
                               json_lossy_string(exchange->path), "status", (int)status, "seconds", seconds);
    if (!completed) {
        json_object_set_new(fields, "aborted", json_true());
    }
    bool fault = !run_ok(&request->run) && (status >= 500 || status == 200);
    if (fault) {
        json_object_set_new(fields, "error", error_json(&request->run.error));
    }
    log_event(fault ? "error" : "info", "request", fields);
}

static void on_completed(void *context, struct MHD_Connection *connection, void **state,
                         enum MHD_RequestTerminationCode how) {
    (void)connection;
    HttpServer *server = context;
    Exchange *exchange = *state;
    if (!exchange) {
        return;
    }
    record(server, exchange, how == MHD_REQUEST_TERMINATED_COMPLETED_OK);
    body_free(&exchange->request, &exchange->body);
    request_release(&exchange->request);
    json_decref(exchange->request.headers);
    pthread_mutex_lock(&server->lock);
    LIST_REMOVE(exchange, link);
    pthread_cond_signal(&server->idle);
    pthread_mutex_unlock(&server->lock);
    free(exchange);
    *state = NULL;
}

static size_t leave_encoded(void *context, struct MHD_Connection *connection, char *text) {
    (void)context;
    (void)connection;
    return strlen(text);
}

HttpServer *http_start(Run *run, const HttpSetup *setup, const Listener *listener) {
    machine_allow_most_files();
    HttpServer *server = malloc(sizeof *server);
    if (server) {
        *server = (HttpServer){.setup = *setup, .lock = PTHREAD_MUTEX_INITIALIZER, .idle = PTHREAD_COND_INITIALIZER};
        TAILQ_INIT(&server->spares);
        const struct MHD_OptionItem options[] = {
            {MHD_OPTION_LISTEN_SOCKET, listener->socket, NULL},
            {MHD_OPTION_CONNECTION_LIMIT, (intptr_t)setup->max_connections + SPARE_CONNECTIONS, NULL},
            {MHD_OPTION_NOTIFY_CONNECTION, (intptr_t)on_connection, server},
            {MHD_OPTION_CONNECTION_TIMEOUT, (intptr_t)setup->idle_timeout, NULL},
            {MHD_OPTION_CONNECTION_MEMORY_LIMIT, CONNECTION_BUFFER_BYTES, NULL},
            {MHD_OPTION_NOTIFY_COMPLETED, (intptr_t)on_completed, server},
            {MHD_OPTION_UNESCAPE_CALLBACK, (intptr_t)leave_encoded, NULL},
            {MHD_OPTION_END, 0, NULL},
        };
        server->daemon = MHD_start_daemon(MHD_USE_THREAD_PER_CONNECTION | MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC, 0,
                                          NULL, NULL, on_request, server, MHD_OPTION_ARRAY, options, MHD_OPTION_END);
    }
    if (!server || !server->daemon) {
        run_fail_errno(run, "start the HTTP server");
        free(server);
        return NULL;
    }
    return server;
}

static void await_idle(HttpServer *server, double seconds) {
    double deadline = clock_now() + seconds;
    while (!LIST_EMPTY(&server->exchanges) && clock_wait(&server->idle, &server->lock, deadline)) {
    }
}

// MHD_stop_daemon would drop the replies of handlers that are still at work.
void http_stop(HttpServer *server) {
    MHD_quiesce_daemon(server->daemon);
    pthread_mutex_lock(&server->lock);
    await_idle(server, FINISH_SECONDS);
    Exchange *exchange = NULL;
    LIST_FOREACH(exchange, &server->exchanges, link) {
        run_cancel(&exchange->request.run);
    }
    await_idle(server, ANSWER_SECONDS);
    pthread_mutex_unlock(&server->lock);
    MHD_stop_daemon(server->daemon);
    free(server);
}
