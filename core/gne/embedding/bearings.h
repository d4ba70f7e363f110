// The directions in which one parent's children lay in an earlier embedding.
#pragma once

#include "core/gne/embedding/embedding.h"
#include "core/gne/embedding/proximity.h"

typedef struct {
    const EarlierEmbedding *earlier; // NULL if there is none, or the parent has no precedent
    const Hierarchy *tree;
    uint32_t parent, precedent;
    size_t dimensions;
    bool steady; // its children keep the directions that they had
} Bearings;

Bearings bearings_new(const EmbeddingParams *params, const Hierarchy *tree, uint32_t parent);

// NULL unless this very child, a community or a vertex, was one of the precedent's.
const float *bearings_of_child(const Bearings *bearings, size_t child);

// If a steady parent has the very communities that it had, they are as far apart as they were. Gives them their radii
// in the same proportion, and returns whether each then has what it `needs`.
bool bearings_keep_radii(const Bearings *bearings, const double *needs, double *radii);

// Sets the columns of `points` into the embedding's space, as the rows of `directions`, turned so that each lies
// nearest to where the members of its span did (orthogonal Procrustes). False if none of them was there, or on failure.
bool bearings_turn(Run *run, const Bearings *bearings, Workspace workspace, const Span *spans, MatrixF points,
                   uint64_t seed, MatrixF directions);
