// The tables of who has which label.
#include "server/types/labels/parts.h"

#include "server/tables/order.h"

enum { COLUMN_LABEL, COLUMN_CONFIDENCE, COLUMN_KNOWN };

static const Field LABEL[] = {LABEL_FIELDS, {0}}, PROBABILITY[] = {PROBABILITY_FIELD, {0}};

static Cell label_cell(const Column *column, Row row) {
    const LoadedLabels *labels = column->context;
    return column->part == COLUMN_LABEL        ? TEXT_CELL(text_of(labels->names[labels->stored.label[row.index]]))
           : column->part == COLUMN_CONFIDENCE ? FLOAT_CELL(labels->stored.confidence[row.index])
                                               : BOOLEAN_CELL(labels->stored.known[row.index]);
}

bool labels_add_label(Subject *subject, const LoadedLabels *labels) {
    return table_add_fields(subject->table, LABEL, label_cell, labels);
}

typedef struct {
    const StoredLabels *stored;
    uint32_t label; // or NO_CLASS for any
    const json_t *known;
} Filter;

static bool passes(const void *context, size_t vertex) {
    const Filter *filter = context;
    return (filter->label == NO_CLASS || filter->stored->label[vertex] == filter->label) &&
           (!json_is_boolean(filter->known) || filter->stored->known[vertex] == json_is_true(filter->known));
}

static bool keep_asked(const Subject *subject, const LoadedLabels *labels) {
    const char *name = json_get_string(subject->query, "label");
    Filter filter = {&labels->stored, NO_CLASS, json_object_get(subject->query, "known")};
    for (uint32_t k = 0; name && k < labels->stored.classes; k++) {
        filter.label = strcmp(name, labels->names[k]) == 0 ? k : filter.label;
    }
    if (name && filter.label == NO_CLASS) {
        return run_fail(subject->run, ERROR_NOT_FOUND, "there is no class \"%.200s\"; the summary lists them", name);
    }
    return (!name && !json_is_boolean(filter.known)) || table_filter(subject->table, passes, &filter);
}

#define FILTER_QUERY                                                                   \
    {"label", FIELD_TEXT, .help = "Only vertices with this label."}, {                 \
        "known", FIELD_BOOLEAN, .help = "Only the known vertices, or only the others." \
    }

enum { RISING, FALLING };

static const Field LABELS_QUERY[] = {FILTER_QUERY,
                                     {"order", FIELD_TEXT,
                                      "The least certain first, which finds likely mistakes; or with `-`, the most.",
                                      .choices = CHOICES([RISING] = "confidence", [FALLING] = "-confidence")},
                                     {0}};

static bool make_labels(Subject *subject, const Field *columns) {
    (void)columns;
    const LoadedLabels *labels = labels_load(subject);
    return labels && labels_add_label(subject, labels) && keep_asked(subject, labels) &&
           (!json_has(subject->query, "order") ||
            table_order_by(subject->table, labels->stored.confidence,
                           fields_choice(LABELS_QUERY, subject->query, "order") == FALLING));
}

const Result LABELS_LABELS = {"labels", RESULT_VERTICES, "Each vertex's label", make_labels,
                              LABEL,    LABELS_QUERY,    .title = "Labels",     .reach = REACH_SAVED};

static Cell probability_cell(const Column *column, Row row) {
    const float *probabilities = cursor_row(column->context, row.index);
    return probabilities ? FLOAT_CELL(probabilities[column->part]) : NULL_CELL;
}

bool labels_add_probabilities(Subject *subject, const LoadedLabels *labels) {
    Cursor *cursor = table_cursor(subject->table, subject->result, PROBABILITIES_ARRAY);
    for (size_t k = 0; k < labels->stored.classes && run_ok(subject->run); k++) {
        table_add(subject->table, (Column){labels->names[k], probability_cell, cursor, k, .group = PROBABILITY->name});
    }
    return run_ok(subject->run);
}

static bool make_probabilities(Subject *subject, const Field *columns) {
    (void)columns;
    const LoadedLabels *labels = labels_load(subject);
    return labels && labels_add_probabilities(subject, labels) && keep_asked(subject, labels);
}

const Result LABELS_PROBABILITIES = {
    "probabilities",          RESULT_VERTICES,     "Each vertex's probability of each class",
    make_probabilities,       PROBABILITY,         FIELDS(FILTER_QUERY),
    .title = "Probabilities", .reach = REACH_SAVED};
