#include "server/jobs/attribute_inputs.h"

#include "server/data/graph_bundle.h"

Attribute *job_load_attributes(Scratch *holder, const Job *job, const char *param) {
    const json_t *names = json_object_get(job->params, param);
    Attribute *columns = scratch_alloc(holder, json_array_size(names), sizeof *columns);
    for (size_t i = 0; i < json_array_size(names) && run_ok(job->run); i++) {
        columns[i].name = (char *)json_string_value(json_array_get(names, i));
        attribute_load(job_input(job->inputs, "%s.%zu", param, i), &columns[i]);
    }
    return run_ok(job->run) ? columns : NULL;
}

size_t job_rehearse_attributes(Scratch *holder, const Job *job, const char *param,
                               ColumnShape shapes[ATTRIBUTE_MAX_COLUMNS]) {
    size_t count = json_array_size(json_object_get(job->params, param));
    scratch_alloc(holder, count, sizeof(Attribute));
    for (size_t i = 0; i < count; i++) {
        const Bundle *column = job_input(job->inputs, "%s.%zu", param, i);
        shapes[i] = (ColumnShape){bundle_rows(column, "values.offsets") - 1, bundle_rows(column, "values.bytes")};
        scratch_alloc(holder, 1, bundle_bytes(column));
    }
    return count;
}
