// Plain checks of a specimen that has grown its tree.
#pragma once

#include "core/gne/embedding/embedding.h"
#include "tests/support/specimen.h"

// The vertex's community on that level, or its leaf if that is higher.
uint32_t ancestor(const Hierarchy *tree, uint32_t vertex, uint32_t level);

// Its shape, kinds and scores are sound, and its communities connected.
void check_tree(Run *run, const Specimen *specimen);

// The guarantee holds in the composed coordinates.
void check_embedding(Run *run, const Specimen *specimen, Embedding embedding, size_t width);
