// The arrays of a gne job's result. Rows of vertices are in id order.
#pragma once

#include "core/base/memory.h"
#include "core/community/paths.h"
#include "core/gne/embedding/embedding.h"
#include "core/gne/map/map.h"
#include "server/data/transfer.h"

// Those that are read a row at a time.
#define DIRECTIONS_ARRAY "vertex_directions"
#define FEATURES_ARRAY "features"
#define POINTS_ARRAY "points"

#define ATTRIBUTE_HASHES_ARRAY "features.attribute_hashes"

#define LACKS_OUTPUT(output) "this job has no " output "; submit one whose \"outputs\" has \"" output "\""

// What a later job needs, beside the features, to follow them.
typedef struct {
    uint64_t recipe;
    double drift;               // since fresh features were last mixed in
    uint32_t *attribute_hashes; // by vertex; NULL if the features have no part for attributes
} FeatureChain;

// Hashes of the parameters that shape a part, by which a later job knows what it may take over.
// A result of release 0.1.0 has 0 for each, which for `objective` stands for the defaults.
typedef struct {
    uint64_t objective, tree, embedding;
} Rules;

typedef struct {
    Rules rules;
    Hierarchy tree; // stored without its fragments, its levels and its precedents
    size_t label_bytes, dimensions;
    Embedding embedding;
    float *features;
    FeatureChain chain;
    Map map;
} Galaxy;

// One for each part, which needs the sizes to be set.
typedef bool GalaxyTransfer(Transfer *transfer, Galaxy *galaxy);
GalaxyTransfer transfer_tree, transfer_evidence, transfer_embedding, transfer_features, transfer_discs, transfer_points;
// What only a later job reads. The second is for a job that is itself aligned.
GalaxyTransfer transfer_origin, transfer_wear;

// Part of transfer_features. Loading leaves *chain alone if the result has none.
bool transfer_feature_chain(Transfer *transfer, size_t vertices, FeatureChain *chain);

// Sets those sizes as the bundle has them.
Galaxy galaxy_measure(const Bundle *bundle);

// Loads the tree. The Galaxy lasts as long as the Scratch and the bundle.
Galaxy *galaxy_load(Scratch *scratch, Bundle *bundle);

// Loads the discs and points too. ERROR_NOT_FOUND if the job made no map.
bool galaxy_load_map(Bundle *bundle, Galaxy *galaxy);
