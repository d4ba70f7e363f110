#include "server/types/gne/parts.h"

#include "core/base/util.h"

#define QUOTED(text) #text
#define AS_TEXT(macro) QUOTED(macro)

enum { LONGEST_HIERARCHY = 1000 }; // hierarchy_check explains the real limit

const Param GNE_PARAMS[] = {
    {"dimensions", PARAM_INTEGER, "64", .low = 2, .high = 1024},
    {"hierarchy", PARAM_ATTRIBUTE, NULL, .list_up_to = LONGEST_HIERARCHY},
    {"refine", PARAM_BOOLEAN, .fallback = "false"},
    {"leaf_size", PARAM_INTEGER, "32", .low = 1, .high = GRAPH_MAX_VERTICES},
    {"resolution", PARAM_NUMBER, "1.0", .low = 0, .above_low = true, .high = 1e6},
    {"solver", PARAM_CHOICE, "\"direct\"",
     .choices = CHOICES([EMBEDDING_DIRECT] = "direct", [EMBEDDING_ADAM] = "adam")},
    {"eta", PARAM_NUMBER, "0.14285714285714285", .low = 0, .above_low = true, .high = 1.0 / 6, .below_high = true},
    {"mu", PARAM_NUMBER, AS_TEXT(EMBEDDING_DEFAULT_MU), .low = 0, .high = 1e6},
    {"gamma", PARAM_NUMBER, AS_TEXT(EMBEDDING_DEFAULT_GAMMA), .low = 0, .high = 1e6},
    {"weights", PARAM_BOOLEAN, .fallback = "true"},
    {"align_to", PARAM_JOB, .fallback = NULL},
    {"outputs", PARAM_CHOICE, "[\"embedding\", \"features\", \"map\"]", .choices = CHOICES(GNE_OUTPUTS),
     .list_up_to = 3},
    PARAM_SEED,
    {0},
};

bool gne_has_result(const json_t *params, const char *result) {
    result = strcmp(result, "plot.svg") == 0 ? "map" : result;
    const json_t *outputs = json_object_get(params, "outputs");
    bool chosen = false;
    for (size_t i = 0; i < json_array_size(outputs); i++) {
        chosen |= strcmp(json_string_value(json_array_get(outputs, i)), result) == 0;
    }
    return chosen || choice_index(CHOICES(GNE_OUTPUTS), result) < 0;
}

HierarchyParams gne_hierarchy_params(const json_t *params) {
    return (HierarchyParams){.given_count = json_array_size(json_object_get(params, "hierarchy")),
                             .refine = json_get_boolean(params, "refine"),
                             .leaf_size = (uint32_t)json_get_integer(params, "leaf_size"),
                             .resolution = json_get_number(params, "resolution"),
                             .eta = json_get_number(params, "eta"),
                             .seed = (uint64_t)json_get_integer(params, "seed")};
}

EmbeddingParams gne_embedding_params(const json_t *params) {
    return (EmbeddingParams){.dimensions = (uint32_t)json_get_integer(params, "dimensions"),
                             .solver = params_choice(GNE_PARAMS, params, "solver"),
                             .eta = json_get_number(params, "eta"),
                             .mu = json_get_number(params, "mu"),
                             .gamma = json_get_number(params, "gamma"),
                             .seed = (uint64_t)json_get_integer(params, "seed")};
}

bool gne_check_params(Run *run, json_t *params, Direction direction) {
    (void)direction;
    if (json_has(params, "align_to") && !gne_has_result(params, "features")) {
        return run_fail(run, ERROR_INVALID, "\"align_to\" rotates the features, so \"outputs\" must include them");
    }
    HierarchyParams hierarchy = gne_hierarchy_params(params);
    return hierarchy_check(run, &hierarchy);
}
