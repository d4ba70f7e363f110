// orrery run: one job, from a file to a folder of tables.
#include "server/commands/commands.h"

#include "core/base/parallel.h"
#include "server/base/files.h"
#include "server/commands/outputs.h"
#include "server/commands/progress_bar.h"

// Text that is not JSON stays text, for params_resolve to refuse in its own words.
static json_t *value_of(const Param *param, Text text) {
    bool word = param->kind == PARAM_CHOICE || param->kind == PARAM_ATTRIBUTE;
    json_t *value = word ? NULL : json_loadb(text.data, text.size, JSON_DECODE_ANY, NULL);
    value = value ? value : json_stringn(text.data, text.size);
    return value ? value : json_string("?");
}

static json_t *list_of(const Param *param, const char *text) {
    json_t *list = text[0] == '[' ? json_loads(text, 0, NULL) : NULL;
    if (!list) {
        list = json_array();
        for (Text item; text_next_field(&text, ',', &item);) {
            json_array_append_new(list, value_of(param, item));
        }
    }
    return list;
}

static bool choose(Run *run, const Config *config, Plan *plan) {
    const JobType *type = job_type_find(config->type);
    json_t *given = json_object();
    for (size_t i = 0; type && i < config->param_count; i++) {
        const char *name = config->params[i].name;
        const char *text = config->params[i].value;
        const Param *param = type->params;
        while (param->name && strcmp(param->name, name) != 0) {
            param++;
        }
        json_object_set_new(given, name, param->list_up_to ? list_of(param, text) : value_of(param, text_of(text)));
    }
    bool ok = plan_choose(run, config->type, given, plan);
    json_decref(given);
    return ok;
}

static bool prepare(Run *run, Plan *plan, Inputs *inputs) {
    // The daemon's message names a parameter, which here is a flag.
    if (plan->graph.shape.direction == DIRECTION_UNKNOWN && json_object_get(plan->params, "directed")) {
        return run_fail(run, ERROR_INVALID,
                        "the file does not say whether its edges have a direction, and %s depend on it; add "
                        "--directed true or --directed false",
                        plan->type->name);
    }
    return plan_alone(run, plan, inputs->attributes, inputs_open, inputs) && plan_fits(run, plan, run->budget->limit);
}

static bool execute(Run *run, const Config *config, Plan *plan, Inputs *inputs, ProgressBar *bar) {
    FileSink sink;
    Progress progress;
    progress_init(&progress);
    int64_t result = inputs_add(inputs, config->out, &sink);
    Job job = plan_job(plan, run);
    job.sink = &sink.sink;
    job.progress = &progress;
    progress_bar_show(bar, NULL, &progress);
    bool ok = result && plan->type->execute(&job) && file_sink_finish(&sink);
    json_t *summary = json_pack("{sO ss sO so so?}", "graph", inputs->graph, "type", plan->type->name, "params",
                                plan->params, "timings", progress_timings(&progress), "summary", job.summary);
    progress_bar_show(bar, "writing", NULL);
    run_progress(run, 0);
    job_inputs_unload(&plan->inputs);
    ok = ok && outputs_write_tables(run, config, plan, inputs, result) && outputs_write_summary(run, config, summary);
    json_decref(summary);
    return ok;
}

bool command_run(Run *run, Config *config) {
    Budget budget;
    budget_init(&budget, config->memory);
    run_init(run, pool_new((unsigned)config->threads), &budget);
    Plan plan = {0};
    Inputs inputs = {0};
    ProgressBar bar;
    progress_bar_start(&bar, run, "reading");
    bool ok = (run->pool || run_fail(run, ERROR_MEMORY, "cannot start %u threads", (unsigned)config->threads)) &&
              choose(run, config, &plan) && files_make_folder(run, config->out, 0777) &&
              inputs_read(run, config, &plan, &inputs) && prepare(run, &plan, &inputs) &&
              execute(run, config, &plan, &inputs, &bar);
    progress_bar_stop(&bar);
    plan_free(&plan);
    inputs_free(&inputs);
    pool_free(run->pool);
    run->pool = NULL;
    run->budget = NULL;
    return ok;
}
