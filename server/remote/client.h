// A worker's calls to its daemon; the only caller of libcurl. One thread at a time may use a Client.
#pragma once

#include "server/commands/config.h"

#include <curl/curl.h>
#include <jansson.h>

typedef struct {
    const Config *config;
    CURL *handle;            // NULL at first; keeps the connection open between calls
    atomic_bool daemon_away; // as the last pulse found; any thread may set it
} Client;

typedef struct {
    const char *path;
    const json_t *post; // a body to POST; or
    const int *put;     // a file to PUT; with neither, it is a GET
    const int *save;    // a file that the body of a 200 replaces
    double seconds;     // how long it may take; 0 is as long as it makes progress
} Call;

typedef struct {
    long status;  // 0 if there was no whole answer
    json_t *json; // the body; for any failure, {"detail"} and the daemon's "code" if it gave one. The caller frees it.
} Answer;

// Gives up when the run stops, and fails the run only for a fault of this machine.
Answer client_call(Client *client, Run *run, const Call *call);

// Repeats the call for as long as the daemon is away. While it is there, pulses keep the lease, so a call that goes on
// failing is tried ever less often, and then given up.
Answer client_insist(Client *client, Run *run, const Call *call);

// Whether the daemon refused with this code.
bool answer_is(const Answer *answer, const char *code);

void client_close(Client *client);
