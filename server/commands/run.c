// orrery run: one job, from a file to a folder of tables.
#include "server/commands/commands.h"

#include "core/base/parallel.h"
#include "server/base/files.h"
#include "server/commands/outputs.h"
#include "server/commands/progress_bar.h"
#include "server/commands/run_state.h"
#include "server/results/alignment.h"

static bool choose(Run *run, const Config *config, Plan *plan) {
    const JobType *type = job_type_find(config->type);
    json_t *given = fields_from_text(run, type ? type->params : NULL, config->params);
    json_object_update_missing(given, config->params); // for the plan to refuse
    if (config->align_to) {
        json_object_set_new(given, ALIGN_TO, json_string(LATEST_JOB));
    }
    bool ok = given && plan_choose(run, config->type, given, plan);
    json_decref(given);
    return ok;
}

static bool accepts(const Plan *plan, Direction direction) {
    json_auto_t *params = json_deep_copy(plan->params);
    return !plan->type->check_params || plan->type->check_params(&(Run){0}, params, direction);
}

static bool prepare(Run *run, Plan *plan, Inputs *inputs) {
    // The daemon's message names a parameter, which here is a flag.
    if (plan->graph.shape.direction == DIRECTION_UNKNOWN && !accepts(plan, DIRECTION_UNKNOWN) &&
        accepts(plan, DIRECTION_DIRECTED)) {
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
    progress_bar_show(bar, NULL, &progress);
    json_t *found = result ? plan_run(plan, run, &sink.sink, &progress) : NULL;
    bool ok = found && file_sink_finish(&sink);
    json_t *summary = json_pack("{sO ss sO so so?}", "graph", inputs->graph, "type", plan->type->name, "params",
                                plan->params, "timings", progress_timings(&progress), "summary", found);
    progress_bar_show(bar, "writing", NULL);
    run_progress(run, 0);
    ok = ok && outputs_write(run, config, plan, inputs, result, summary);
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
              inputs_read(run, config, &plan, &inputs) && run_state_read(run, config, &plan, &inputs) &&
              prepare(run, &plan, &inputs) && execute(run, config, &plan, &inputs, &bar);
    progress_bar_stop(&bar);
    plan_free(&plan);
    inputs_free(&inputs);
    pool_free(run->pool);
    run->pool = NULL;
    run->budget = NULL;
    return ok;
}
