// The directions of one parent's children, be they communities or vertices.
#pragma once

#include "core/gne/embedding/embedding.h"
#include "core/gne/embedding/proximity.h"

// One thread's means.
typedef struct {
    Run *run;
    const Hierarchy *tree;
    const EmbeddingParams *params;
    Embedding *embedding;
    Profiles profiles;
    Workspace workspace;
} Arranger;

// How many there would be to solve for, without a limit on the landmarks.
uint32_t family_size(const Hierarchy *tree, const Community *parent);

// The floats that a workspace needs for up to `landmarks`.
size_t family_floats(size_t landmarks, size_t dimensions);

// Solves for at most `landmarks` children and places any others by their proximity to those. Returns the stress, or a
// negative number if there was nothing to fit.
double family_arrange(Arranger *arranger, uint32_t parent, uint32_t landmarks);
