// Features that start from an earlier job's. Two fresh runs on nearly one graph agree on only about 7 of a vertex's 10
// nearest, so the earlier rows are kept, and only those whose edges changed are moved, towards their neighbours. That
// makes no new directions, so once enough change has built up, fresh features are rotated onto them and mixed in.
#pragma once

#include "core/community/hierarchy.h"
#include "core/linalg/matrix.h"
#include "core/lineage/match.h"

// The share of a graph that has changed, from each vertex's (difference.h). `ordered` is in tree order.
double features_drift(const Csr *ordered, const Hierarchy *tree, const float *shares);

// The weight that fresh features get after so much drift without any: 0 until it is worth their cost, and at most 1.
double features_renewal(double drift);

typedef struct {
    const Csr *ordered;
    const Hierarchy *tree;
    const VertexMatch *match;
    const float *shares;
    MatrixF earlier;
    MatrixF fresh; // has data if `renewal` is above 0, which is overwritten
    double renewal;
    uint64_t seed;
    // Today's part for the attributes (attributes.h), which is overwritten, or no columns. `fresh` has the rest.
    MatrixF attributes;
    const uint32_t *hashes, *earlier_hashes; // of the attributes; the earlier job's may be NULL
} FeatureFollowing;

// Fills `out`, and gives the mean cosine of the shared vertices with their earlier rows. All rows have length 1 and are
// in id order. With no renewal and nothing changed, they are the earlier bytes. A rehearsal needs no
// `attributes`, which take no more room.
bool features_follow(Run *run, const FeatureFollowing *job, MatrixF out, double *mean_cosine);
