// Galaxy Network Embedding: each child lies on a sphere around its parent (Du et al., 2018, whose equations these
// files cite). A level takes two passes over the edges, and O(K³) for each family of K children or landmarks.
#pragma once

#include "core/community/hierarchy.h"

#define EMBEDDING_DEFAULT_MU 1.0
#define EMBEDDING_DEFAULT_GAMMA 0.05
enum { EMBEDDING_MAX_DIMENSIONS = 1024 };

typedef enum { EMBEDDING_DIRECT, EMBEDDING_ADAM } EmbeddingSolver;

typedef struct EarlierEmbedding EarlierEmbedding;

typedef struct {
    uint32_t dimensions;
    EmbeddingSolver solver;
    double eta, mu, gamma;
    uint64_t seed;
    const EarlierEmbedding *earlier; // to follow, or NULL
} EmbeddingParams;

// Deep radii are far below a float's precision, so positions are kept as unit directions from the parent's centre.
typedef struct {
    float *community_directions; // by community; the root's is zero
    float *vertex_directions;    // by vertex
    double *radii;               // by community
    float *stresses;             // by community; negative if it had nothing to fit
    double stress, smallest_radius;
} Embedding;

// That of the tree which today's follows, in as many dimensions. Children of a steady community keep their directions.
// Any other family is solved again, and turned to face as it did.
struct EarlierEmbedding {
    const EarlierTree *tree;
    Embedding embedding;
    bool same_rules; // today's parameters would solve a family as it was solved; otherwise it may lack `stresses`
};

// `ordered` is the adjacency matrix in tree order. A given hierarchy with too many levels and groups for the smallest
// radius is ERROR_INVALID; a found one always fits, unless eta is too small for its first level.
bool embedding_compute(Run *run, const Csr *ordered, const Hierarchy *tree, const EmbeddingParams *params,
                       Embedding *out);
void embedding_free(Embedding *embedding);

// out = center + radius × direction: a child's position from its parent's. The root's centre is 0.
void embedding_place(const double *center, double radius, const float *direction, size_t dimensions, double *out);

// For a tree of at most `communities`.
void embedding_rehearse(Run *run, CsrShape ordered, size_t communities, const EmbeddingParams *params);
