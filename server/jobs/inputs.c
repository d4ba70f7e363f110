#include "server/jobs/inputs.h"

#include <stdlib.h>

// Not charged to the budget: a job must be able to join the queue while others hold all of it.
bool job_inputs_open(Run *run, JobInputs *inputs, BundleOpener *open, void *source) {
    if (!json_object_get(inputs->ids, "graph")) {
        return run_fail(run, ERROR_NOT_FOUND, "the job has ended or has been deleted");
    }
    Bundle *next = inputs->bundles = calloc(json_object_size(inputs->ids), sizeof *next);
    for (JsonMember input = {0}; json_next_member(inputs->ids, &input);) {
        if (!next || !open(source, run, json_integer_value(input.value), next++)) {
            return run_fail_memory(run);
        }
    }
    return true;
}

void job_inputs_unload(JobInputs *inputs) {
    for (size_t i = 0; inputs->bundles && i < json_object_size(inputs->ids); i++) {
        bundle_unload(&inputs->bundles[i]);
    }
}

void job_inputs_free(JobInputs *inputs) {
    for (size_t i = 0; inputs->bundles && i < json_object_size(inputs->ids); i++) {
        bundle_close(&inputs->bundles[i]);
    }
    free(inputs->bundles);
    json_decref(inputs->ids);
}

Bundle *job_input(JobInputs *inputs, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    json_auto_t *wanted = json_vsprintf(format, arguments);
    va_end(arguments);
    Bundle *found = NULL, *next = inputs->bundles;
    for (JsonMember input = {0}; wanted && json_next_member(inputs->ids, &input);) {
        found = strcmp(input.name, json_string_value(wanted)) == 0 ? next : found;
        next++;
    }
    return found;
}
