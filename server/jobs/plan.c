#include "server/jobs/plan.h"

#include "core/base/memory.h"

#include <stdio.h>

static void add_input(Plan *plan, const char *param, const char *suffix, int64_t bundle) {
    char name[JOB_INPUT_NAME_SIZE];
    snprintf(name, sizeof name, "%s%s", param, suffix);
    json_object_set_new(plan->input_ids, name, json_integer(bundle));
}

static void add_attributes(Run *run, Plan *plan, const char *param, const json_t *attributes) {
    const json_t *names = json_object_get(plan->params, param);
    for (size_t i = 0; attributes && i < json_array_size(names); i++) {
        const char *name = json_string_value(json_array_get(names, i));
        char suffix[24];
        snprintf(suffix, sizeof suffix, ".%zu", i);
        add_input(plan, param, suffix, store_attribute_bundle(run, attributes, name));
    }
}

static void add_earlier_job(Store *store, Run *run, Plan *plan, const char *param) {
    int64_t id = json_get_integer(plan->params, param);
    Run lookup; // its failure means a bad parameter, not a missing resource
    run_init(&lookup, NULL, run->budget);
    StoredResult earlier;
    if (!store_find_result(store, &lookup, id, &earlier) || !earlier.bundle ||
        job_type_find(earlier.type) != plan->type) {
        run_record(run, ERROR_INVALID, 0, "\"%s\" must be the id of a %s job that has succeeded, and %lld is not",
                   param, plan->type->name, (long long)id);
        return;
    }
    add_input(plan, param, "", earlier.bundle);
    add_input(plan, param, ".graph", earlier.graph_bundle);
}

// Asks the store for what it needs, unless it has `attributes`.
static bool find_inputs(Store *store, Run *run, Plan *plan, const json_t *attributes) {
    plan->input_ids = json_object();
    add_input(plan, "graph", "", plan->graph.bundle);
    for (const Param *param = plan->type->params; param->name; param++) {
        if (param->kind == PARAM_ATTRIBUTE && json_has(plan->params, param->name)) {
            json_t *stored = attributes ? NULL : store_attributes(store, run, plan->graph.id);
            add_attributes(run, plan, param->name, attributes ? attributes : stored);
            json_decref(stored);
        } else if (param->kind == PARAM_JOB && json_has(plan->params, param->name)) {
            add_earlier_job(store, run, plan, param->name);
        }
    }
    return run_ok(run);
}

// A job loads its inputs into its own budget, so that its reservation covers them.
static bool open_privately(void *store, Run *run, int64_t id, Bundle *out) {
    return store_open_bundle(store, run, id, false, out);
}

static bool open_and_measure(Run *run, Plan *plan, BundleOpener *open, void *source, bool check) {
    if (!job_inputs_open(run, plan->input_ids, open, source, &plan->inputs) ||
        (check && plan->type->check_inputs && !plan->type->check_inputs(run, plan->params, &plan->inputs))) {
        return false;
    }
    job_inputs_unload(&plan->inputs);
    Run alone;
    run_init(&alone, NULL, run->budget);
    plan->memory = plan_memory(plan, run);
    plan->least_memory = plan_memory(plan, &alone);
    return true;
}

bool plan_choose(Run *run, const char *type, const json_t *params, Plan *out) {
    *out = (Plan){.type = job_type_find(type)};
    if (!out->type) {
        return run_fail(run, ERROR_INVALID, "\"type\" must be \"gne\" or \"roles\"");
    }
    out->params = params_resolve(run, out->type->params, params);
    return out->params != NULL;
}

bool plan_alone(Run *run, Plan *plan, const json_t *attributes, BundleOpener *open, void *source) {
    return plan->type->check_params(run, plan->params, plan->graph.shape.direction) &&
           find_inputs(NULL, run, plan, attributes) && open_and_measure(run, plan, open, source, true);
}

bool plan_request(Store *store, Run *run, const json_t *request, Plan *out) {
    *out = (Plan){0};
    const char *graph = json_get_string(request, "graph");
    if (!params_check_names(run, request, CHOICES("graph", "type", "params"))) {
        return false;
    }
    if (!graph) {
        return run_fail(run, ERROR_INVALID, "\"graph\" must be the name of an uploaded graph");
    }
    return plan_choose(run, json_get_string(request, "type"), json_object_get(request, "params"), out) &&
           store_find_graph(store, run, graph, &out->graph) &&
           out->type->check_params(run, out->params, out->graph.shape.direction) &&
           find_inputs(store, run, out, NULL) && open_and_measure(run, out, open_privately, store, true);
}

bool plan_stored(Store *store, Run *run, int64_t id, Plan *out) {
    json_t *job = store_describe_job(store, run, id);
    *out = (Plan){.type = job_type_find(json_get_string(job, "type")), .input_ids = store_job_bundles(store, run, id)};
    // Resolving again gives a job that an earlier release queued the defaults of parameters added since.
    out->params = out->type ? params_resolve(run, out->type->params, json_object_get(job, "params")) : NULL;
    bool ok = out->params && store_find_graph(store, run, json_get_string(job, "graph"), &out->graph) &&
              open_and_measure(run, out, open_privately, store, false);
    json_decref(job);
    return ok;
}

void plan_free(Plan *plan) {
    job_inputs_close(&plan->inputs);
    json_decref(plan->params);
    json_decref(plan->input_ids);
}

size_t plan_memory(Plan *plan, Run *run) {
    Job job = plan_job(plan, run);
    return job_memory(plan->type, &job);
}

Job plan_job(Plan *plan, Run *run) {
    return (Job){.run = run, .params = plan->params, .inputs = &plan->inputs, .shape = plan->graph.shape};
}

json_t *shape_json(const GraphShape *shape) {
    bool known = shape->direction != DIRECTION_UNKNOWN;
    return json_pack("{sI sI so sb sI sI sI}", "vertices", (json_int_t)shape->vertices, "edges",
                     (json_int_t)shape->edges, "directed",
                     known ? json_boolean(shape->direction == DIRECTION_DIRECTED) : json_null(), "weighted",
                     shape->weighted, "components", (json_int_t)shape->components, "isolated",
                     (json_int_t)shape->isolated, "self_loops", (json_int_t)shape->self_loops);
}

static GraphShape shape_from_json(const json_t *json) {
    bool directed = json_get_boolean(json, "directed");
    return (GraphShape){.vertices = (size_t)json_get_integer(json, "vertices"),
                        .edges = (size_t)json_get_integer(json, "edges"),
                        .components = (size_t)json_get_integer(json, "components"),
                        .isolated = (size_t)json_get_integer(json, "isolated"),
                        .self_loops = (size_t)json_get_integer(json, "self_loops"),
                        .weighted = json_get_boolean(json, "weighted"),
                        .direction = !json_has(json, "directed") ? DIRECTION_UNKNOWN
                                     : directed                  ? DIRECTION_DIRECTED
                                                                 : DIRECTION_UNDIRECTED};
}

json_t *plan_order(const Plan *plan) {
    json_t *tokens = json_object();
    for (size_t i = 0; i < plan->inputs.count; i++) {
        json_object_set_new(tokens, plan->inputs.names[i], json_string(plan->inputs.bundles[i].directory.token));
    }
    return json_pack("{ss sO so sO so}", "type", plan->type->name, "params", plan->params, "graph",
                     shape_json(&plan->graph.shape), "inputs", plan->input_ids, "tokens", tokens);
}

const char *order_token(const json_t *order, int64_t id) {
    const char *name = NULL;
    json_t *bundle = NULL;
    json_object_foreach(json_object_get(order, "inputs"), name, bundle) {
        if (json_integer_value(bundle) == id) {
            return json_get_string(json_object_get(order, "tokens"), name);
        }
    }
    return NULL;
}

bool plan_from_order(Run *run, const json_t *order, BundleOpener *open, void *source, Plan *out) {
    if (!plan_choose(run, json_get_string(order, "type"), json_object_get(order, "params"), out)) {
        return false;
    }
    out->graph.shape = shape_from_json(json_object_get(order, "graph"));
    out->input_ids = json_incref(json_object_get(order, "inputs"));
    return open_and_measure(run, out, open, source, false);
}

bool plan_fits(Run *run, const Plan *plan, size_t limit) {
    char needed[MEMORY_TEXT_SIZE];
    char budget[MEMORY_TEXT_SIZE];
    return plan->memory <= limit ||
           run_fail(run, ERROR_MEMORY,
                    "the job needs %s (%zu bytes) and the memory budget is %s (%zu bytes); raise --memory, or lower "
                    "\"dimensions\" or \"rank\"",
                    memory_describe(plan->memory, needed), plan->memory, memory_describe(limit, budget), limit);
}
