// The arrays of a gne job's result. Rows of vertices are in id order. What is loaded belongs to the bundle.
#pragma once

#include "core/gne/embedding/embedding.h"
#include "core/gne/map/map.h"
#include "server/data/bundle.h"

bool hierarchy_write(Sink *sink, const Hierarchy *tree);
// All but the levels' modularity, which is in the summary.
bool hierarchy_load(Bundle *bundle, Hierarchy *out);

// "community_directions" and "vertex_directions" (floats), and "radii" (doubles).
bool embedding_write(Sink *sink, const Hierarchy *tree, const Embedding *embedding, size_t dimensions);

// "features" (floats).
bool features_write(Sink *sink, const float *features, size_t vertices, size_t dimensions);

// "discs" (three doubles) and "points" (two).
bool map_write(Sink *sink, const Hierarchy *tree, const Map *map);
