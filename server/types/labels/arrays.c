// The stored arrays of a labels job, and their check.
#include "server/types/labels/parts.h"

#include <float.h>

static size_t floats_in_row(const Bundle *bundle, const char *name) {
    const Array *array = bundle_find(bundle, name);
    return array ? array->row_bytes / sizeof(float) : 0;
}

bool transfer_labels(Transfer *transfer, StoredLabels *labels) {
    const Bundle *bundle = transfer->bundle;
    if (bundle) {
        *labels = (StoredLabels){bundle_rows(bundle, "label"), floats_in_row(bundle, PROBABILITIES_ARRAY),
                                 floats_in_row(bundle, SUPPORT_ARRAY), .name_bytes = bundle_rows(bundle, "names")};
    }
    size_t vertices = labels->vertices;
    return transfer_arrays(
        transfer, STORED({"label", ROWS(labels->label, vertices, 1)}, {"known", ROWS(labels->known, vertices, 1)},
                         {"confidence", ROWS(labels->confidence, vertices, 1), HOLDS_FLOATS, 0, 1},
                         {PROBABILITIES_ARRAY, ROWS(labels->probabilities, vertices, labels->classes), HOLDS_FLOATS, 0,
                          1, .large = true},
                         {SUPPORT_ARRAY, ROWS(labels->support, vertices, labels->sources), HOLDS_FLOATS, -FLT_MAX,
                          FLT_MAX, .large = true},
                         {"names", ROWS(labels->names, labels->name_bytes, 1)}));
}

static size_t name_count(const StoredLabels *stored) {
    return stored->classes + (stored->sources > SOURCE_LEADERS ? stored->sources - SOURCE_LEADERS : 0);
}

// False unless there are as many as there should be.
static bool split_names(LoadedLabels *labels) {
    const char *next = labels->stored.names, *end = next + labels->stored.name_bytes;
    size_t count = 0;
    for (; next < end && count < name_count(&labels->stored); next += strnlen(next, (size_t)(end - next)) + 1) {
        labels->names[count++] = next;
    }
    return next == end && count == name_count(&labels->stored);
}

const LoadedLabels *labels_load(Subject *subject) {
    LoadedLabels *labels = scratch_alloc(&subject->table->scratch, 1, sizeof *labels);
    Transfer loading = {.bundle = subject->result};
    return labels && transfer_labels(&loading, &labels->stored) && verify_that(&loading, split_names(labels), "names")
               ? labels
               : NULL;
}

static bool is_listed(const json_t *list, const char *name) {
    bool found = false;
    for (size_t i = 0; i < json_array_size(list); i++) {
        found |= strcmp(json_string_value(json_array_get(list, i)), name) == 0;
    }
    return found;
}

static bool agrees_with_summary(const Job *job, const LoadedLabels *labels) {
    const StoredLabels *stored = &labels->stored;
    int64_t counts[LABELS_MAX_CLASSES][2] = {0};
    for (size_t vertex = 0; vertex < stored->vertices; vertex++) {
        if (stored->label[vertex] >= stored->classes || stored->known[vertex] > 1) {
            return false;
        }
        counts[stored->label[vertex]][stored->known[vertex]]++;
    }
    const json_t *classes = json_object_get(job->summary, "classes");
    bool agrees = json_array_size(classes) == stored->classes;
    for (size_t k = 0; agrees && k < stored->classes; k++) {
        const json_t *listed = json_array_get(classes, k);
        const char *name = json_get_string(listed, "label");
        agrees = name && strcmp(name, labels->names[k]) == 0 && json_get_integer(listed, "known") == counts[k][true] &&
                 json_get_integer(listed, "predicted") == counts[k][false];
    }
    for (size_t i = stored->classes; agrees && i < name_count(stored); i++) {
        agrees = is_listed(json_object_get(job->params, "attributes"), labels->names[i]);
    }
    return agrees;
}

bool labels_verify(const Job *job, Transfer *check) {
    LoadedLabels labels = {0};
    StoredLabels *stored = &labels.stored;
    return transfer_labels(check, stored) && transfer_labels(&(Transfer){.bundle = check->bundle}, stored) &&
           verify_that(check,
                       stored->vertices == job->shape.vertices && stored->classes >= 2 &&
                           stored->classes <= LABELS_MAX_CLASSES && stored->sources <= MOST_SOURCES,
                       "its sizes") &&
           verify_that(check, split_names(&labels), "names") &&
           verify_that(check, agrees_with_summary(job, &labels), "label");
}
