#include "server/api/handlers.h"

#include "server/base/assets.h"
#include "server/base/log.h"
#include "server/base/machine.h"

bool get_liveness(Request *request) {
    return respond_json(request, 200, json_pack("{ss}", "status", "ok"));
}

// A full disk does not make the daemon unready: it must stay reachable for the deletions that cure it.
bool get_readiness(Request *request) {
    store_is_marked(request->app->store, &request->run, "");
    if (!queue_wait(request->app->queue, 0, 0)) {
        run_cancel(&request->run);
    }
    return run_ok(&request->run) && get_liveness(request);
}

bool get_metrics(Request *request) {
    App *app = request->app;
    // Metrics matter most when the budget is spent, so they do not come out of it.
    Budget own;
    Run run = {.budget = &own};
    budget_init(&own, SIZE_MAX);
    SCOPED(buffer_free) Buffer out = {.run = &run};
    QueueLength length = queue_length(app->queue);
    metrics_write(&app->metrics, &out);
    metrics_write_value(&out, "orrery_jobs_queued", "Jobs waiting to run.", length.queued + length.parked);
    metrics_write_value(&out, "orrery_jobs_running", "Jobs running.", length.running);
    if (app->publisher) {
        metrics_write_value(&out, "orrery_workers", "Workers heard from lately.", length.remote_workers);
    }
    metrics_write_value(&out, "orrery_memory_budget_bytes", "The value of --memory.", app->budget.limit);
    metrics_write_value(&out, "orrery_memory_used_bytes", "Of the budget, used or reserved.", app->budget.used);
    metrics_write_value(&out, "orrery_memory_cache_bytes", "Of that, what the cache would give up.",
                        cache_idle_bytes(app->cache));
    metrics_write_value(&out, "orrery_database_bytes", "The database and its log on disk.", store_bytes(app->store));
    metrics_write_value(&out, "orrery_log_lines_dropped_total", "Lines that the log had no room for.", log_dropped());
    metrics_write_value(&out, "process_resident_memory_bytes", "Resident memory.", machine_resident_bytes());
    bool ok = run_ok(&run) ? respond_bytes(request, "text/plain; version=0.0.4; charset=utf-8", out.data, out.size)
                           : run_fail(&request->run, run.error.kind, "%s", run.error.message);
    return ok;
}

bool get_backup(Request *request) {
    int file = store_backup(request->app->store, &request->run);
    if (file >= 0) {
        respond_header(request, "Content-Disposition", "attachment; filename=\"orrery.db\"");
    }
    return file >= 0 && respond_file(request, "application/vnd.sqlite3", file);
}

bool get_openapi(Request *request) {
    const Asset *description = asset_find("schema/openapi.json");
    return respond_bytes(request, "application/json", description->data, description->size);
}
