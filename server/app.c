#include "server/app.h"

#include "core/base/parallel.h"

bool app_open(App *app, Run *run, Config *config) {
    *app = (App){.config = config, .pool = pool_new((unsigned)config->threads)};
    budget_init(&app->budget, config->memory);
    metrics_init(&app->metrics);
    app->cache = cache_new(&app->budget);
    if (!app->pool || !app->cache) {
        return run_fail(run, ERROR_MEMORY, "cannot start %u threads", (unsigned)config->threads);
    }
    app->store = store_open(run, config->data, app->cache);
    QueueSetup setup = {app->store, app->pool, &app->budget, &app->metrics, (unsigned)config->workers};
    app->queue = app->store ? queue_start(run, &setup) : NULL;
    return app->queue != NULL;
}

void app_close(App *app) {
    queue_free(app->queue);
    store_close(app->store);
    cache_free(app->cache);
    pool_free(app->pool);
}
