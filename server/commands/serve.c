#include "server/commands/commands.h"

#include "core/linalg/dense.h"
#include "server/api/context.h"
#include "server/api/routes.h"
#include "server/base/files.h"
#include "server/base/keys.h"
#include "server/base/log.h"
#include "server/base/signals.h"
#include "server/commands/demo.h"

static void announce(const Listener *listener, const Config *config) {
    log_event("info", "started",
              json_pack("{ss ss so sI sI ss}", "version", ORRERY_VERSION, "url", listener->url, "data",
                        json_lossy_string(config->data), "threads", (json_int_t)config->threads, "memory_bytes",
                        (json_int_t)config->memory, "blas_kernels", dense_kernel_name()));
    log_flush();
    printf("listening on %s\n", listener->url);
    fflush(stdout);
}

bool command_serve(Run *run, Config *config) {
    App app = {0};
    Listener listener = {.socket = -1};
    HttpServer *server = NULL;
    SCOPED(owner_free) Owner owner = {.run = run};
    const Route *routes = routes_make(&owner);
    if (routes && signals_catch(run) && app_open(&app, run, config) && listener_open(run, config->listen, &listener) &&
        ((listener.loopback && !config->read_key[0]) || keys_ensure(run, config))) {
        if (config->demo) {
            demo_add(&app);
        }
        HttpSetup setup = context_setup(&app, routes);
        server = http_start(run, &setup, &listener);
    }
    if (server) {
        announce(&listener, config);
        signals_await();
        log_event("info", "stopping", json_object());
        queue_stop(app.queue);
        http_stop(server);
    }
    files_close(&listener.socket);
    app_close(&app);
    return server != NULL;
}
