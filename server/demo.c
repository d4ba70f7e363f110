#include "server/demo.h"

#include "server/log.h"
#include "server/models.h"

#define DEMO_NAME "demo"

static const char MODEL[] = "{\"model\": \"hierarchical\", \"vertices\": 1500, \"branching\": [5, 4], \"degree\": 14,"
                            " \"heavy_tails\": true}";

static bool submit(App *app, Run *run, const JobType *type) {
    json_t *request = json_pack("{ss ss}", "graph", DEMO_NAME, "type", type->name);
    char key[64]; // a crash before the mark must not queue it twice
    snprintf(key, sizeof key, "orrery-demo-%s", type->name);
    Plan plan;
    bool ok = plan_request(app->store, run, request, &plan) && queue_submit(app->queue, run, &plan, key);
    plan_free(&plan);
    json_decref(request);
    return ok;
}

void demo_add(App *app) {
    Run run;
    run_init(&run, app->pool, &app->budget);
    if (store_is_marked(app->store, &run, DEMO_NAME)) {
        return;
    }
    ReadGraph made;
    json_t *model = json_loads(MODEL, 0, NULL);
    if (model_generate(&run, model, &made)) {
        json_decref(
            store_put_graph(app->store, &run, DEMO_NAME, &made.graph, &made.attributes, made.reading, &(bool){0}));
    }
    bool ok = run_ok(&run);
    for (const JobType *const *type = JOB_TYPES; ok && *type; type++) {
        ok = submit(app, &run, *type);
    }
    if (!ok || !store_mark(app->store, &run, DEMO_NAME)) {
        log_event("warning", "demo_failed", error_json(&run.error));
    }
    read_graph_free(&made);
    json_decref(model);
}
