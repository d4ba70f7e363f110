// What the files of the labels job share.
#pragma once

#include "core/labels/labels.h"
#include "server/types/type.h"

extern const Field LABELS_PARAMS[], LABELS_SUMMARY[];
extern const Result LABELS_LABELS, LABELS_PROBABILITIES, LABELS_VERTEX;

enum { MOST_MISSING = 32 };

bool labels_check_params(Run *run, json_t *params, Direction direction);
bool labels_check_inputs(Run *run, const json_t *params, JobInputs *inputs);
size_t labels_memory(const Job *job);
bool labels_execute(Job *job);
bool labels_verify(const Job *job, Transfer *check);

LabelsParams labels_params(const json_t *params);

// The target's column, and how to read it. `missing` is room for that list.
bool labels_load_target(const json_t *params, JobInputs *inputs, Text missing[MOST_MISSING], Attribute *column,
                        TargetParams *reading);

json_t *labels_summarize(const LabelsInput *input, const Labels *labels);

// A source's name in the API. Those from SOURCE_LEADERS on are single attributes.
extern const char *const SOURCE_NAMES[];
#define SOURCE_FIELDS                                                                                 \
    {"source", FIELD_TEXT, "A kind of evidence.", .choices = SOURCE_NAMES}, {                         \
        "attribute", FIELD_TEXT, "Its name, if the source is a single `attribute`.", .nullable = true \
    }

// A result as it is stored.
typedef struct {
    size_t vertices, classes, sources;
    uint32_t *label;
    uint8_t *known;
    float *confidence, *probabilities, *support;
    // Those of the classes and then of the leading attributes, each ended by NUL.
    char *names;
    size_t name_bytes;
} StoredLabels;

#define PROBABILITIES_ARRAY "probabilities"
#define SUPPORT_ARRAY "support"

// Loading sets the sizes too, and leaves `probabilities` and `support` to cursors.
bool transfer_labels(Transfer *transfer, StoredLabels *labels);

typedef struct {
    StoredLabels stored;
    const char *names[LABELS_MAX_CLASSES + LEADING_COLUMNS];
} LoadedLabels;

// Lasts as long as the subject.
const LoadedLabels *labels_load(Subject *subject);

// The columns of the table `labels`, and a group of columns with each class's probability.
#define LABEL_FIELDS                                                                                                \
    {"label", FIELD_TEXT, .help = "A known vertex keeps its own."},                                                 \
        {"confidence", FIELD_NUMBER, .help = "The label's probability; if known, in a fit that did not see it."}, { \
        "known", FIELD_BOOLEAN, .help = "Whether it had a value for the target."                                    \
    }
#define PROBABILITY_FIELD                                                                                 \
    {                                                                                                     \
        "probability", FIELD_MAP, "Of each class. In CSV, the columns are `probability_` and the class.", \
            .members = FIELDS({"class", .kind = FIELD_NUMBER})                                            \
    }
bool labels_add_label(Subject *subject, const LoadedLabels *labels);
bool labels_add_probabilities(Subject *subject, const LoadedLabels *labels);
