// A graph taken through the stages that lead to its features.
#pragma once

#include "core/gne/features/features.h"
#include "core/graph/generate.h"
#include "tests/support/check.h"

typedef struct {
    GraphShape shape;
    Hierarchy tree;
    Csr ordered;
} FeatureInput;

// Finds the hierarchy, and frees the graph.
FeatureInput feature_input(Run *run, Graph graph);
void feature_input_free(FeatureInput *input);

// Four communities with three in each. Ids are in the order of the communities.
Graph nested_graph(Run *run, uint32_t vertices, uint64_t seed);

// Gives a graph that has none weights of `unit` times 10 to a power between -decades and decades.
Graph with_weights(Run *run, Graph graph, double decades, double unit);

// Checks that every row has length 1 and that features_memory held. Free `data` with memory_free.
MatrixF checked_features(Run *run, const FeatureInput *input, uint32_t dimensions, uint64_t seed);

double row_dot(MatrixF a, size_t i, MatrixF b, size_t j);
