#include "server/api/context.h"

#include <stdlib.h>
#include <strings.h>

bool request_idempotency_key(Request *request, const char **out) {
    enum { LONGEST = 255 };
    const char *key = *out = request_header(request, "Idempotency-Key");
    return !key || (key[0] && strlen(key) <= LONGEST) ||
           run_fail(&request->run, ERROR_INVALID, "an Idempotency-Key has 1 to %d characters", LONGEST);
}

Table *request_table(Request *request) {
    Table *table = request->state;
    table->scratch.run = &request->run;
    return table;
}

static void release(Request *request) {
    table_free(request_table(request));
}

static int spool(Request *request) {
    return store_spool(request->app->store, &request->run);
}

static bool exists(Request *request) {
    const char *graph = request_path(request, "name");
    const char *job = request_path(request, "id");
    Run lookup = {.budget = request->run.budget};
    if (graph) {
        store_find_graph(request->app->store, &lookup, graph, &(StoredGraph){0});
    } else if (job) {
        store_find_result(request->app->store, &lookup, strtoll(job, NULL, 10), &(StoredResult){0});
    }
    return lookup.error.kind != ERROR_NOT_FOUND;
}

static bool allows_origin(const Request *request, const char *origin) {
    const Config *config = request->app->config;
    size_t i = 0;
    while (i < config->origin_count && strcasecmp(origin, config->origins[i]) != 0) {
        i++;
    }
    return i < config->origin_count;
}

// The request has let go of its own memory by now.
static bool memory_is_busy(const Request *request) {
    App *app = request->app;
    size_t idle = cache_idle_bytes(app->cache);
    return app->budget.used > idle + app->budget.limit / 8;
}

HttpSetup context_setup(App *app, const Route *routes) {
    const Config *config = app->config;
    return (HttpSetup){.app = app,
                       .routes = routes,
                       .pool = app->pool,
                       .budget = &app->budget,
                       .metrics = &app->metrics,
                       .full_key = config->api_key,
                       .read_key = config->read_key,
                       .max_upload = config->max_upload,
                       .max_connections = config->max_connections,
                       .idle_timeout = config->idle_timeout,
                       .state_size = sizeof(Table),
                       .release = release,
                       .spool = spool,
                       .exists = exists,
                       .allows_origin = config->origin_count ? allows_origin : NULL,
                       .memory_is_busy = memory_is_busy};
}
