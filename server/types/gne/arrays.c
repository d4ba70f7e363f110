#include "server/types/gne/arrays.h"

#include <float.h>

_Static_assert(sizeof(Community) == 24 && offsetof(Community, level) == 4 && offsetof(Community, first_child) == 8 &&
                   offsetof(Community, child_count) == 12 && offsetof(Community, begin) == 16 &&
                   offsetof(Community, size) == 20,
               "a stored community is these six 32-bit integers");
_Static_assert(sizeof(Disc) == 24 && offsetof(Disc, y) == 8 && offsetof(Disc, r) == 16, "a stored disc is x, y and r");
_Static_assert(sizeof(SplitScore) == 16 && offsetof(SplitScore, chance) == 8,
               "a stored score is modularity and chance");

static const double ROOT_RADIUS = 1;

// The map lies in the unit disc, but for rounding.
static const double MAP_REACH = 1 + 1e-6;

bool transfer_tree(Transfer *transfer, Galaxy *galaxy) {
    Hierarchy *tree = &galaxy->tree;
    Strings *labels = &tree->labels;
    return transfer_arrays(
        transfer,
        STORED({"communities", ROWS(tree->communities, tree->community_count, 1)},
               {"order", ROWS(tree->order, tree->vertex_count, 1)}, {"leaf", ROWS(tree->leaf, tree->vertex_count, 1)},
               {"labels.offsets", ROWS(labels->offsets, labels->count + 1UL, 1), .absent = !labels->count},
               {"labels.bytes", ROWS(labels->bytes, galaxy->label_bytes, 1), .absent = !labels->count}));
}

bool transfer_evidence(Transfer *transfer, Galaxy *galaxy) {
    Hierarchy *tree = &galaxy->tree;
    return transfer_arrays(transfer, STORED({"kinds", ROWS(tree->kinds, tree->community_count, 1), .added = true},
                                            {"scores", ROWS(tree->scores, tree->community_count, 1), .added = true}));
}

bool transfer_origin(Transfer *transfer, Galaxy *galaxy) {
    const uint64_t *words =
        (uint64_t[]){galaxy->rules.objective, galaxy->rules.tree, galaxy->rules.embedding, galaxy->tree.structureless};
    bool ok = transfer_arrays(transfer, STORED({"origin", ROWS(words, 4, 1), .added = true}));
    if (ok && !transfer->sink) {
        galaxy->rules = (Rules){words[0], words[1], words[2]};
        galaxy->tree.structureless = words[3] == 1;
    }
    return ok && (transfer->sink || verify_that(transfer, words[3] <= 1, "origin"));
}

bool transfer_wear(Transfer *transfer, Galaxy *galaxy) {
    Hierarchy *tree = &galaxy->tree;
    return transfer_arrays(
        transfer, STORED({"wear", ROWS(tree->wear, tree->community_count, 1), HOLDS_FLOATS, 0, 1, .added = true}));
}

bool transfer_embedding(Transfer *transfer, Galaxy *galaxy) {
    Embedding *embedding = &galaxy->embedding;
    size_t communities = galaxy->tree.community_count;
    size_t width = galaxy->dimensions;
    return transfer_arrays(
        transfer, STORED({"radii", ROWS(embedding->radii, communities, 1), HOLDS_DOUBLES, DBL_MIN, ROOT_RADIUS},
                         {"stresses", ROWS(embedding->stresses, communities, 1), HOLDS_FLOATS, -1, 2, .added = true},
                         {"community_directions", ROWS(embedding->community_directions, communities, width),
                          HOLDS_DIRECTIONS, .zero_rows = 1},
                         {DIRECTIONS_ARRAY, ROWS(embedding->vertex_directions, galaxy->tree.vertex_count, width),
                          HOLDS_DIRECTIONS, .large = true}));
}

bool transfer_feature_chain(Transfer *transfer, size_t vertices, FeatureChain *chain) {
    uint64_t *recipe = &chain->recipe;
    double *drift = &chain->drift;
    bool blended = transfer->sink ? chain->attribute_hashes != NULL
                                  : bundle_find(transfer->bundle, ATTRIBUTE_HASHES_ARRAY) != NULL;
    if (!transfer_arrays(transfer, STORED({"features.recipe", ROWS(recipe, 1, 1), .added = true},
                                          {"features.drift", ROWS(drift, 1, 1), HOLDS_DOUBLES, 0, 1, .added = true},
                                          {ATTRIBUTE_HASHES_ARRAY, ROWS(chain->attribute_hashes, vertices, 1),
                                           .absent = !blended}))) {
        return false;
    }
    chain->recipe = *recipe;
    chain->drift = *drift;
    return true;
}

bool transfer_features(Transfer *transfer, Galaxy *galaxy) {
    return transfer_arrays(
               transfer, STORED({FEATURES_ARRAY, ROWS(galaxy->features, galaxy->tree.vertex_count, galaxy->dimensions),
                                 HOLDS_DIRECTIONS, .large = true})) &&
           transfer_feature_chain(transfer, galaxy->tree.vertex_count, &galaxy->chain);
}

bool transfer_discs(Transfer *transfer, Galaxy *galaxy) {
    return transfer_arrays(transfer, STORED({"discs", ROWS(galaxy->map.discs, galaxy->tree.community_count, 1),
                                             HOLDS_DOUBLES, -MAP_REACH, MAP_REACH}));
}

bool transfer_points(Transfer *transfer, Galaxy *galaxy) {
    return transfer_arrays(transfer, STORED({POINTS_ARRAY, ROWS(galaxy->map.points, galaxy->tree.vertex_count, 2),
                                             HOLDS_DOUBLES, -MAP_REACH, MAP_REACH}));
}

Galaxy galaxy_measure(const Bundle *bundle) {
    const Array *directions = bundle_find(bundle, DIRECTIONS_ARRAY);
    uint32_t communities = (uint32_t)bundle_rows(bundle, "communities");
    return (Galaxy){.tree = {.vertex_count = (uint32_t)bundle_rows(bundle, "leaf"),
                             .community_count = communities,
                             .labels.count = bundle_find(bundle, "labels.offsets") ? communities : 0},
                    .label_bytes = bundle_rows(bundle, "labels.bytes"),
                    .dimensions = directions ? directions->row_bytes / sizeof(float) : 0};
}

Galaxy *galaxy_load(Scratch *scratch, Bundle *bundle) {
    Galaxy *galaxy = scratch_alloc(scratch, 1, sizeof *galaxy);
    if (!galaxy) {
        return NULL;
    }
    *galaxy = galaxy_measure(bundle);
    if (!transfer_tree(&(Transfer){.bundle = bundle}, galaxy)) {
        return NULL;
    }
    galaxy->tree.depth = galaxy->tree.communities[galaxy->tree.community_count - 1].level;
    return galaxy;
}

bool galaxy_load_map(Bundle *bundle, Galaxy *galaxy) {
    Transfer loading = {.bundle = bundle};
    return bundle_find(bundle, POINTS_ARRAY) ? transfer_discs(&loading, galaxy) && transfer_points(&loading, galaxy)
                                             : run_fail(bundle->run, ERROR_NOT_FOUND, LACKS_OUTPUT("map"));
}
