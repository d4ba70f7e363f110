#include "server/types/labels/parts.h"

#include "server/data/graph_bundle.h"

const Field LABELS_PARAMS[] = {
    {"target", FIELD_ATTRIBUTE, "The attribute to fill in. A vertex with a value for it is known.", .required = true},
    {"attributes", FIELD_ATTRIBUTE, "The columns to learn from: by default all the others, and with `[]` none.",
     .list_up_to = ATTRIBUTE_MAX_COLUMNS},
    {"missing", FIELD_TEXT, "Values of the target that mean unknown, as an empty one does.",
     "[\"NA\", \"N/A\", \"n/a\", \"#N/A\", \"<NA>\", \"NaN\", \"nan\", \"NULL\", \"null\", \"\\\\N\", \"?\"]",
     .list_up_to = MOST_MISSING},
    {"codes", FIELD_BOOLEAN, "The target's numbers are classes, even if they look like measurements.",
     .fallback = "false"},
    {"directed", FIELD_BOOLEAN, .help = "The graph's by default, and `false` if its file did not say."},
    {"weights", FIELD_BOOLEAN, "`false` counts every edge as 1.", .fallback = "true"},
    SEED_FIELD,
    {0},
};

LabelsParams labels_params(const json_t *params) {
    return (LabelsParams){json_get_boolean(params, "directed"), json_get_boolean(params, "weights"),
                          (uint64_t)json_get_integer(params, "seed")};
}

bool labels_check_params(Run *run, json_t *params, Direction direction) {
    if (!json_has(params, "directed")) {
        json_object_set_new(params, "directed", json_boolean(direction == DIRECTION_DIRECTED));
    } else if (json_get_boolean(params, "directed") && direction == DIRECTION_UNDIRECTED) {
        return run_fail(run, ERROR_INVALID, "the graph is undirected, so \"directed\" cannot be true");
    }
    const json_t *attributes = json_object_get(params, "attributes");
    for (size_t i = 0; i < json_array_size(attributes); i++) {
        if (json_equal(json_array_get(attributes, i), json_object_get(params, "target"))) {
            return run_fail(run, ERROR_INVALID,
                            "the target cannot be learnt from itself; take it out of \"attributes\"");
        }
    }
    return true;
}

bool labels_load_target(const json_t *params, JobInputs *inputs, Text missing[MOST_MISSING], Attribute *column,
                        TargetParams *reading) {
    const json_t *listed = json_object_get(params, "missing");
    *reading = (TargetParams){missing, json_array_size(listed), json_get_boolean(params, "codes")};
    for (size_t i = 0; i < reading->missing_count; i++) {
        missing[i] = text_of(json_string_value(json_array_get(listed, i)));
    }
    column->name = (char *)json_get_string(params, "target");
    return attribute_load(job_input(inputs, "target"), column);
}
