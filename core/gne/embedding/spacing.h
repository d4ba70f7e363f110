// The radii (Eq. 6), and the distances between sibling communities that keep every radius above the floor.
//
// A community's need is the least radius at which its whole subtree is sure to fit. Needs are found from the leaves up.
// From the root down, siblings are then moved apart wherever their solved places would give one of them too little.
#pragma once

#include "core/gne/embedding/embedding.h"

// Fills `needs`, by community. Refuses a tree whose root needs more than 1.
bool spacing_find_needs(Run *run, const Hierarchy *tree, const EmbeddingParams *params, double *needs);

// Spaces the directions of the parent's children and sets their radii, from its own.
bool spacing_settle(Run *run, const Hierarchy *tree, uint32_t parent, const EmbeddingParams *params,
                    const double *needs, Embedding *embedding);

enum { SPACING_CHILD_BYTES = 28 }; // what spacing_settle allocates
