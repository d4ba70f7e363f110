// What joins the HTTP server to the daemon: the server's hooks, and what a handler gets from the App.
#pragma once

#include "server/api/app.h"
#include "server/http/server.h"
#include "server/tables/table.h"

// Takes the keys from the configuration, so they must be settled.
HttpSetup context_setup(App *app, const Route *routes);

// NULL if the request has none.
bool request_idempotency_key(Request *request, const char **out);

// The table that a handler answers with. It starts empty.
Table *request_table(Request *request);
