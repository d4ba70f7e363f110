// The real daemon, as built beside the test, and HTTP calls to it. Every reply is checked against the OpenAPI
// description. Tests run from the top of the source tree.
#pragma once

#include "server/base/json.h"
#include "tests/support/check.h"

#include <limits.h>
#include <sys/types.h>

// A list ended by NULL.
#define LIST(...) ((const char *const[]){__VA_ARGS__, NULL})

typedef struct Reply Reply;

typedef struct {
    pid_t pid; // 0 while it is not running
    int port;
    char url[128];
    char folder[128]; // temporary: holds data/ and the file "log"
    char data[160];
    const char *program; // if not daemon_program
    const char *key;     // sent with each call, if set
    Reply *replies;
} Daemon;

// The path of the program under test.
const char *daemon_program(void);

// A daemon with an empty folder, not yet started.
Daemon *daemon_new(void);
// Starts it on a free port, with more flags if those are not NULL. False if it exited instead.
bool daemon_try_launch(Daemon *daemon, const char *const *flags);
void daemon_launch(Daemon *daemon, const char *const *flags);
// daemon_new and daemon_launch.
Daemon *daemon_start(const char *const *flags);
// SIGTERM. Fails the test unless it exits cleanly, which is how a sanitizer's finding shows.
void daemon_stop(Daemon *daemon);
void daemon_kill(Daemon *daemon);
// Stops it if it runs, and removes its folder and its replies.
void daemon_free(Daemon *daemon);

// cmocka's group fixtures, for tests that share one daemon with default flags.
int daemon_setup(void **state);
int daemon_teardown(void **state);

// Its standard error so far. Like a Reply, it lasts until daemon_free.
const char *daemon_log(Daemon *daemon);

struct Reply {
    long status; // 0 if the transfer failed
    char *body;  // followed by a NUL
    size_t size;
    json_t *json; // NULL unless the body is JSON
    char *headers;
    size_t headers_size;
    Reply *older;
};

typedef struct {
    const char *method;
    const char *body;
    size_t size;                // of the body; 0 takes its strlen
    const char *const *headers; // a LIST
} Call;

const Reply *http(Daemon *daemon, Call call, const char *path_format, ...) __attribute__((format(printf, 3, 4)));
#define http_get(daemon, ...) http(daemon, (Call){.method = "GET"}, __VA_ARGS__)
#define http_delete(daemon, ...) http(daemon, (Call){.method = "DELETE"}, __VA_ARGS__)
#define http_put(daemon, text, ...) http(daemon, (Call){.method = "PUT", .body = (text)}, __VA_ARGS__)
#define http_post(daemon, text, ...) http(daemon, (Call){.method = "POST", .body = (text)}, __VA_ARGS__)

// A header's value, or "". Valid until this thread's next call of it.
const char *reply_header(const Reply *reply, const char *name);

const Reply *expect_at(const Reply *reply, long status, const char *code, const char *words, const char *file,
                       int line);
// Returns the reply.
#define expect(status, reply) expect_at(reply, status, NULL, NULL, __FILE__, __LINE__)
// A problem with this code, whose detail has these words.
#define expect_problem(status, code, words, reply) expect_at(reply, status, code, words, __FILE__, __LINE__)

// The JSON of a GET that must succeed, and the "items" of such a table.
#define get_json(daemon, ...) (expect(200, http_get(daemon, __VA_ARGS__))->json)
#define get_items(daemon, ...) json_object_get(get_json(daemon, __VA_ARGS__), "items")

// Each returns the graph.
json_t *upload(Daemon *daemon, const char *name_and_query, const char *file);
json_t *generate(Daemon *daemon, const char *name, const char *model);

// Submits a job and returns its id. `params` is a JSON object.
long submit(Daemon *daemon, const char *graph, const char *type, const char *params);
// Waits for a job to end, and returns it.
json_t *await_job(Daemon *daemon, long id);
// Waits until a job is running.
void await_running(Daemon *daemon, long id);
// Runs a job that must succeed, and returns its id.
long run_job(Daemon *daemon, const char *graph, const char *type, const char *params);

// A connection for bytes that libcurl would not send.
int raw_connect(const Daemon *daemon);
void raw_send(int socket, const char *text);
// Reads until the daemon closes the connection, then closes it too.
const Reply *raw_receive(Daemon *daemon, int socket);

// Runs a shell command and returns its exit status, with its standard output as the body.
const Reply *shell(Daemon *daemon, const char *format, ...) __attribute__((format(printf, 2, 3)));

void sleep_milliseconds(long milliseconds);
