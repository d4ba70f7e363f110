#include "server/jobs/plan.h"

#include "core/base/memory.h"
#include "server/data/graph_bundle.h"

#include <malloc.h>

enum { TRIM_AFTER_BYTES = 64 << 20 };

const Field JOB_REQUEST[] = {
    {"graph", FIELD_GRAPH, "The name of an uploaded graph.", .required = true},
    {"type", FIELD_TEXT, "The type of job.", .choices = JOB_TYPE_NAMES, .required = true},
    {"params", FIELD_ANY, "Those of that type.", .title = "JobParams"},
    {0},
};

static void add_input(Plan *plan, const json_t *name, int64_t bundle) {
    json_object_set_new(plan->inputs.ids, json_string_value(name), json_integer(bundle));
}

static void add_earlier_job(Store *store, Run *run, Plan *plan, const Field *param, int64_t id, json_t *name) {
    Run lookup = {.budget = run->budget}; // its failure means a bad parameter, not a missing resource
    StoredResult earlier = {0};
    bool found = store_find_result(store, &lookup, id, &earlier);
    if (!found && !json_equal(json_object_get(plan->params, param->name), json_object_get(plan->asked, param->name))) {
        store_report_gone(run); // the latest has just made way for a later one
    } else if (!earlier.bundle || choice_index(param->choices, earlier.type) < 0) {
        run_record(run, ERROR_INVALID, 0, "\"%s\" must be the id of a %s job that has succeeded, and %lld is not",
                   param->name, choices_listed(param->choices).text, (long long)id);
    }
    json_auto_t *graph = json_sprintf("%s.graph", json_string_value(name));
    add_input(plan, name, earlier.bundle);
    add_input(plan, graph, earlier.graph_bundle);
}

// The graph's newest successful job of the plan's own type, or if the parameter does not take that, of its first
// choice.
static json_t *latest_job(Store *store, Run *run, const Plan *plan, const Field *param) {
    const char *type = choice_index(param->choices, plan->type->name) >= 0 ? plan->type->name : param->choices[0];
    int64_t id = store_newest_job(store, run, plan->graph.id, 0, type);
    return id ? json_integer(id) : json_null();
}

// Where there is no such job, a parameter becomes null and a list shorter.
static void resolve_latest(Store *store, Run *run, Plan *plan, const Field *param) {
    json_t *given = json_object_get(plan->params, param->name);
    if (json_is_string(given)) {
        json_object_set_new(plan->params, param->name, latest_job(store, run, plan, param));
    }
    for (size_t i = param->list_up_to ? json_array_size(given) : 0; i-- > 0;) {
        if (json_is_string(json_array_get(given, i))) {
            json_auto_t *id = latest_job(store, run, plan, param);
            (void)(json_is_null(id) ? json_array_remove(given, i) : json_array_set(given, i, id));
        }
    }
}

static void add_named(Store *store, Run *run, Plan *plan, const Field *param, const json_t *attributes) {
    const json_t *given = json_object_get(plan->params, param->name);
    for (size_t i = 0; run_ok(run) && i < (param->list_up_to ? json_array_size(given) : 1); i++) {
        const json_t *value = param->list_up_to ? json_array_get(given, i) : given;
        json_auto_t *name = param->list_up_to ? json_sprintf("%s.%zu", param->name, i) : json_string(param->name);
        StoredGraph graph;
        if (param->kind == FIELD_ATTRIBUTE) {
            add_input(plan, name, attribute_find(run, attributes, json_string_value(value)));
        } else if (param->kind == FIELD_JOB) {
            add_earlier_job(store, run, plan, param, json_integer_value(value), name);
        } else if (param->kind == FIELD_GRAPH && store_find_graph(store, run, json_string_value(value), &graph)) {
            add_input(plan, name, graph.bundle);
        }
    }
}

static json_t *unnamed_attributes(const Plan *plan, const json_t *attributes) {
    json_t *names = json_array();
    for (JsonMember attribute = {0}; json_next_member(attributes, &attribute);) {
        bool named = false;
        for (JsonMember input = {0}; json_next_member(plan->inputs.ids, &input);) {
            named |= json_equal(input.value, attribute.value);
        }
        if (!named) {
            json_array_append_new(names, json_string(attribute.name));
        }
    }
    return names;
}

// A job loads its inputs into its own budget, so that its reservation covers them.
static bool open_privately(void *store, Run *run, int64_t id, Bundle *out) {
    return store_open_bundle(store, run, id, false, out);
}

static bool measure(Run *run, Plan *plan) {
    Run alone = {.budget = run->budget};
    plan->memory = plan_memory(plan, run);
    plan->least_memory = plan_memory(plan, &alone);
    return true;
}

// Without a store, the caller has brought the inputs that are no attributes.
static bool complete(Store *store, Run *run, Plan *plan, const json_t *attributes, BundleOpener *open, void *source) {
    const JobType *type = plan->type;
    if (type->check_params && !type->check_params(run, plan->params, plan->graph.shape.direction)) {
        return false;
    }
    plan->inputs.ids = plan->inputs.ids ? plan->inputs.ids : json_object();
    json_object_set_new(plan->inputs.ids, "graph", json_integer(plan->graph.bundle));
    plan->asked = json_deep_copy(plan->params);
    for (const Field *param = type->params; param->name; param++) {
        if (param->kind > FIELD_ATTRIBUTE && !store) {
            continue;
        }
        if (param->kind == FIELD_JOB) {
            resolve_latest(store, run, plan, param);
        }
        if (type->other_attributes && strcmp(param->name, type->other_attributes) == 0 &&
            !json_has(plan->params, param->name)) {
            json_object_set_new(plan->params, param->name, unnamed_attributes(plan, attributes));
        }
        if (param->kind >= FIELD_ATTRIBUTE && json_has(plan->params, param->name)) {
            add_named(store, run, plan, param, attributes);
        }
    }
    bool ok = run_ok(run) && job_inputs_open(run, &plan->inputs, open, source) &&
              (!type->check_inputs || type->check_inputs(run, plan->params, &plan->inputs));
    job_inputs_unload(&plan->inputs);
    return ok && measure(run, plan);
}

bool plan_choose(Run *run, const char *type, const json_t *params, Plan *out) {
    *out = (Plan){.type = job_type_find(type)};
    if (!out->type) {
        return run_fail(run, ERROR_INVALID, "\"type\" must be %s", choices_listed(JOB_TYPE_NAMES).text);
    }
    out->params = fields_resolve(run, out->type->params, params);
    return out->params != NULL;
}

bool plan_alone(Run *run, Plan *plan, const json_t *attributes, BundleOpener *open, void *source) {
    return complete(NULL, run, plan, attributes, open, source);
}

static bool try_request(Store *store, Run *run, const json_t *request, Plan *out) {
    *out = (Plan){0};
    json_auto_t *asked = fields_resolve(run, JOB_REQUEST, request);
    bool ok = asked && plan_choose(run, json_get_string(asked, "type"), json_object_get(asked, "params"), out) &&
              store_find_graph(store, run, json_get_string(asked, "graph"), &out->graph);
    // An open version keeps its attributes.
    SCOPED(bundle_close) Bundle version = {0};
    ok = ok && open_privately(store, run, out->graph.bundle, &version);
    json_auto_t *attributes = ok ? store_attributes(store, run, out->graph.bundle) : NULL;
    return attributes && complete(store, run, out, attributes, open_privately, store);
}

bool plan_request(Store *store, Run *run, const json_t *request, Plan *out) {
    for (unsigned tries = 0; !try_request(store, run, request, out) && store_look_again(run, &tries);) {
        plan_free(out);
    }
    return run_ok(run);
}

NewJob plan_record(const Plan *plan, JobTerms terms) {
    return (NewJob){plan->graph.id, plan->graph.version, plan->type->name, plan->params, plan->asked, plan->inputs.ids,
                    terms};
}

bool plan_stored(Store *store, Run *run, int64_t id, Plan *out) {
    json_auto_t *job = store_describe_job(store, run, id);
    // Resolving again gives a job that an earlier release queued the defaults of parameters added since.
    bool ok = plan_choose(run, json_get_string(job, "type"), json_object_get(job, "params"), out);
    out->inputs.ids = ok ? store_job_bundles(store, run, id) : NULL;
    return ok && job_inputs_open(run, &out->inputs, open_privately, store) &&
           store_find_version(store, run, json_get_string(job, "graph"), json_get_integer(job, "version"),
                              &out->graph) &&
           measure(run, out);
}

void plan_free(Plan *plan) {
    job_inputs_free(&plan->inputs);
    json_decref(plan->params);
    json_decref(plan->asked);
}

Job plan_job(Plan *plan, Run *run) {
    return (Job){run, plan->type, plan->params, &plan->inputs, .shape = plan->graph.shape};
}

size_t plan_memory(Plan *plan, Run *run) {
    Job job = plan_job(plan, run);
    return job_memory(&job);
}

json_t *plan_run(Plan *plan, Run *run, Sink *sink, Progress *progress) {
    Job job = plan_job(plan, run);
    job.sink = sink;
    job.progress = progress;
    bool ok = plan->type->execute(&job);
    job_inputs_unload(&plan->inputs);
    if (run->budget->peak > TRIM_AFTER_BYTES) {
        malloc_trim(0);
    }
    json_auto_t *summary = job.summary;
    return ok ? json_incref(summary) : NULL;
}

json_t *plan_order(const Plan *plan) {
    json_t *tokens = json_object();
    const Bundle *next = plan->inputs.bundles;
    for (JsonMember input = {0}; json_next_member(plan->inputs.ids, &input);) {
        json_object_set_new(tokens, input.name, json_string(next++->directory.token));
    }
    return json_pack("{ss sO so sO so}", "type", plan->type->name, "params", plan->params, "graph",
                     shape_json(&plan->graph.shape), "inputs", plan->inputs.ids, "tokens", tokens);
}

const char *order_token(const json_t *order, int64_t id) {
    for (JsonMember input = {0}; json_next_member(json_object_get(order, "inputs"), &input);) {
        if (json_integer_value(input.value) == id) {
            return json_get_string(json_object_get(order, "tokens"), input.name);
        }
    }
    return NULL;
}

bool plan_from_order(Run *run, const json_t *order, BundleOpener *open, void *source, Plan *out) {
    if (!plan_choose(run, json_get_string(order, "type"), json_object_get(order, "params"), out)) {
        return false;
    }
    out->graph.shape = shape_from_json(json_object_get(order, "graph"));
    out->inputs.ids = json_incref(json_object_get(order, "inputs"));
    return job_inputs_open(run, &out->inputs, open, source) && measure(run, out);
}

bool plan_fits(Run *run, const Plan *plan, size_t limit) {
    return plan->memory <= limit ||
           run_fail(run, ERROR_MEMORY,
                    "the job needs %s (%zu bytes) and the memory budget is %s (%zu bytes); raise --memory, or lower "
                    "\"%s\"",
                    memory_describe(plan->memory).text, plan->memory, memory_describe(limit).text, limit,
                    plan->type->costliest);
}
