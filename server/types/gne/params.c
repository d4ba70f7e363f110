#include "server/types/gne/parts.h"

#include "core/base/util.h"

#include <xxhash.h>

#define GNE_OUTPUTS "embedding", "features", "map"
#define QUOTED(text) #text
#define AS_TEXT(macro) QUOTED(macro)

enum { SPLITS_SIGNIFICANT, SPLITS_ALL };

const Field GNE_PARAMS[] = {
    {"dimensions", FIELD_INTEGER, "Of `embedding` and `features`.", "64", .low = 2, .high = 1024},
    {"hierarchy", FIELD_ATTRIBUTE, "Attribute names, coarse to fine. By default Leiden finds the tree.",
     .list_up_to = ANY_LENGTH},
    {"refine", FIELD_BOOLEAN, "Go on splitting with Leiden below a given hierarchy.", .fallback = "false"},
    {"splits", FIELD_TEXT,
     "`significant` keeps a split only if it beats chance; `all` goes as far as modularity allows.", "\"significant\"",
     .choices = CHOICES([SPLITS_SIGNIFICANT] = "significant", [SPLITS_ALL] = "all")},
    {"leaf_size", FIELD_INTEGER, "Stop splitting at this size.", "32", .low = 1, .high = GRAPH_MAX_VERTICES},
    {"resolution", FIELD_NUMBER, "Modularity's resolution.", "1.0", .above_low = true, .high = 1e6},
    {"solver", FIELD_TEXT, "`adam` is the paper's procedure.", "\"direct\"",
     .choices = CHOICES([EMBEDDING_DIRECT] = "direct", [EMBEDDING_ADAM] = "adam")},
    {"eta", FIELD_NUMBER, "A child's radius over the distance to its nearest sibling.", "0.14285714285714285",
     .above_low = true, .high = 1.0 / 6, .below_high = true},
    {"mu", FIELD_NUMBER, "The weight of the penalty that spreads siblings.", AS_TEXT(EMBEDDING_DEFAULT_MU),
     .high = 1e6},
    {"gamma", FIELD_NUMBER, "How fast that penalty falls.", AS_TEXT(EMBEDDING_DEFAULT_GAMMA), .high = 1e6},
    {"weights", FIELD_BOOLEAN, "`false` counts every edge as 1.", .fallback = "true"},
    {"align_to", FIELD_JOB,
     "An earlier job to start from. Its communities, embedding, features and map change only as far as the edges have.",
     .choices = CHOICES("gne")},
    {"attributes", FIELD_ATTRIBUTE, "Columns to blend into `features`. By default they come from the edges alone.",
     .list_up_to = ATTRIBUTE_MAX_COLUMNS},
    {"outputs", FIELD_TEXT, "A subset saves time and space.", "[\"embedding\", \"features\", \"map\"]",
     .choices = CHOICES(GNE_OUTPUTS), .list_up_to = 3},
    SEED_FIELD,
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
                             .all_splits = fields_choice(GNE_PARAMS, params, "splits") == SPLITS_ALL,
                             .leaf_size = (uint32_t)json_get_integer(params, "leaf_size"),
                             .resolution = json_get_number(params, "resolution"),
                             .eta = json_get_number(params, "eta"),
                             .seed = (uint64_t)json_get_integer(params, "seed")};
}

EmbeddingParams gne_embedding_params(const json_t *params) {
    return (EmbeddingParams){.dimensions = (uint32_t)json_get_integer(params, "dimensions"),
                             .solver = fields_choice(GNE_PARAMS, params, "solver"),
                             .eta = json_get_number(params, "eta"),
                             .mu = json_get_number(params, "mu"),
                             .gamma = json_get_number(params, "gamma"),
                             .seed = (uint64_t)json_get_integer(params, "seed")};
}

// The seed is left out: it picks among answers that are equally good, and an aligned job keeps the one that it has.
Rules gne_rules(const json_t *params) {
    HierarchyParams h = gne_hierarchy_params(params);
    EmbeddingParams e = gne_embedding_params(params);
    double objective[] = {h.resolution, json_get_boolean(params, "weights")};
    double tree[] = {objective[0], objective[1], (double)h.given_count, h.refine, h.all_splits, h.leaf_size, h.eta};
    double embedding[] = {e.dimensions, e.solver, e.mu, e.gamma};
    return (Rules){objective[0] == 1 && objective[1] == 1 ? 0 : XXH3_64bits(objective, sizeof objective),
                   XXH3_64bits(tree, sizeof tree), XXH3_64bits(embedding, sizeof embedding)};
}

bool gne_check_params(Run *run, json_t *params, Direction direction) {
    (void)direction;
    if (json_array_size(json_object_get(params, "attributes")) > 0 && !gne_has_result(params, "features")) {
        return run_fail(run, ERROR_INVALID, "\"attributes\" go into the features, so \"outputs\" must include them");
    }
    HierarchyParams hierarchy = gne_hierarchy_params(params);
    return hierarchy_check(run, &hierarchy);
}
