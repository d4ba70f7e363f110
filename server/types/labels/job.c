#include "server/types/labels/parts.h"

#include "core/base/scope.h"
#include "server/data/graph_bundle.h"
#include "server/jobs/attribute_inputs.h"

// A fault goes to `run`, and not to the inputs' own, so that an estimate can do without the count.
static bool count_classes(Run *run, const json_t *params, JobInputs *inputs, Target *out) {
    Bundle *bundle = job_input(inputs, "target");
    Run *owner = bundle->run, reading;
    run_init(&reading, NULL, owner->budget);
    bundle->run = &reading;
    Text missing[MOST_MISSING];
    Attribute column;
    TargetParams how;
    bool ok =
        labels_load_target(params, inputs, missing, &column, &how) && target_read(&reading, &column, &how, out, NULL);
    bundle_unload(bundle);
    bundle->run = owner;
    return ok || run_fail(run, reading.error.kind, "%s", reading.error.message);
}

bool labels_check_inputs(Run *run, const json_t *params, JobInputs *inputs) {
    return count_classes(run, params, inputs, &(Target){0});
}

// Ten classes and a thousand differ too much for one bound, so this one estimate reads an input.
size_t labels_memory(const Job *job) {
    Run dry = rehearsal_of(job->run);
    Scratch held = {.run = &dry};
    Target target;
    if (!count_classes(&dry, job->params, job->inputs, &target)) {
        target = (Target){.classes = LABELS_MAX_CLASSES, .known = (uint32_t)job->shape.vertices};
    }
    ColumnShape shapes[ATTRIBUTE_MAX_COLUMNS];
    size_t count = job_rehearse_attributes(&held, job, "attributes", shapes);
    scratch_alloc(&held, 1, bundle_bytes(job_input(job->inputs, "graph")));
    scratch_alloc(&held, 2, bundle_bytes(job_input(job->inputs, "target"))); // and the names of its classes
    labels_rehearse(&dry, &job->shape, &target, shapes, count, labels_params(job->params));
    return rehearsal_peak(&dry);
}

static void enter_phase(void *job, const char *phase, double done_after) {
    job_phase(job, phase, done_after);
}

static bool store(const Job *job, const LabelsInput *input, const Labels *labels) {
    SCOPED(buffer_free) Buffer names = {.run = job->run};
    for (size_t k = 0; k < labels->target.classes; k++) {
        Text name = strings_at(&input->target->values, labels->target.examples[k]);
        buffer_append(&names, name.data, name.size);
        buffer_append_byte(&names, 0);
    }
    const Leaders *leaders = &labels->assessment.leaders;
    for (size_t i = 0; i < leaders->count; i++) {
        buffer_append_text(&names, input->columns[leaders->index[i]].name);
        buffer_append_byte(&names, 0);
    }
    StoredLabels stored = {
        labels->probabilities.rows, labels->target.classes,     labels->support.columns, labels->label, labels->known,
        labels->confidence,         labels->probabilities.data, labels->support.data,    names.data,    names.size};
    return transfer_labels(&(Transfer){.sink = job->sink}, &stored);
}

bool labels_execute(Job *job) {
    SCOPED(scratch_free) Scratch scratch = {.run = job->run};
    Graph graph;
    Attribute target;
    Text missing[MOST_MISSING];
    job_phase(job, PHASE_LOAD, 0.02);
    LabelsInput input = {&graph,
                         &target,
                         .columns = job_load_attributes(&scratch, job, "attributes"),
                         .count = json_array_size(json_object_get(job->params, "attributes")),
                         enter_phase,
                         job};
    if (!input.columns || !graph_load(job_input(job->inputs, "graph"), &graph) ||
        !labels_load_target(job->params, job->inputs, missing, &target, &input.reading)) {
        return false;
    }
    Labels labels;
    if (labels_compute(job->run, &input, labels_params(job->params), &labels)) {
        job_phase(job, PHASE_STORE, 1);
        job->summary = labels_summarize(&input, &labels);
        store(job, &input, &labels);
    }
    scratch_free(&labels.memory);
    return run_ok(job->run);
}
