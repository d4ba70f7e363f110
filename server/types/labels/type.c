#include "server/types/labels/parts.h"

static uint32_t group_of(const void *labels, size_t vertex) {
    return ((const LoadedLabels *)labels)->stored.label[vertex];
}

static bool groups(Subject *subject, Groups *out) {
    if (json_has(subject->query, "count")) {
        return run_fail(subject->run, ERROR_INVALID, "\"count\" is a number of roles, and a labels job has none");
    }
    *out = (Groups){group_of, labels_load(subject)};
    return out->context != NULL;
}

const JobType LABELS_JOB = {
    .name = "labels",
    .params = LABELS_PARAMS,
    .summary = LABELS_SUMMARY,
    .costliest = "attributes",
    .other_attributes = "attributes",
    .phases = PHASES(LABELS_PHASE_NAMES),
    .check_params = labels_check_params,
    .check_inputs = labels_check_inputs,
    .memory = labels_memory,
    .execute = labels_execute,
    .verify = labels_verify,
    .results = RESULTS(&LABELS_LABELS, &LABELS_PROBABILITIES, &LABELS_VERTEX),
    .groups = groups,
};
