#include "server/api/app.h"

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
    QueueSetup setup = {app->store,
                        app->pool,
                        &app->budget,
                        &app->metrics,
                        (unsigned)config->workers,
                        .remote = config->queue[0],
                        .worker_timeout = (double)config->worker_timeout,
                        .worker_wait = (double)config->worker_wait};
    app->queue = app->store ? queue_start(run, &setup) : NULL;
    app->publisher = app->queue && setup.remote ? publisher_start(run, config, app->queue) : NULL;
    return run_ok(run);
}

void app_close(App *app) {
    if (app->publisher) {
        queue_stop(app->queue);
        publisher_free(app->publisher);
    }
    queue_free(app->queue);
    store_close(app->store);
    cache_free(app->cache);
    pool_free(app->pool);
    metrics_free(&app->metrics);
}
