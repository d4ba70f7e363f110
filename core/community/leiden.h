// The Leiden algorithm (Traag, Waltman and van Eck, 2019), with a greedy refinement: move nodes, refine the
// communities, contract the refined clusters, and repeat. A level takes time about linear in its entries.
#pragma once

#include "core/base/relabel.h"
#include "core/community/moves.h"

typedef struct {
    Run *run;
    const Network *network;
    Mover mover;
    Network coarse[2];
    uint32_t *node_of;   // by node of `network`: the coarse node that holds it; between iterations, its community
    uint32_t *community; // by coarse node, as are the next two; between iterations, these and `coarse` are free for use
    uint32_t *cluster, *spare;
} Leiden;

typedef struct {
    unsigned iterations; // at most
    double tolerance;    // of the sweeps
    bool refines;        // without that, this is the Louvain method
} Effort;

// Check run_ok afterwards.
Leiden leiden_new(Scratch *scratch, const Network *network, double resolution, uint64_t seed);

// For a contraction that the caller has put in `coarse[0]`. Borrows all of the workspace but `node_of` and `community`.
// `room` can hold the contraction. For a single iteration it may be the contraction itself, which is then lost.
Leiden leiden_nested(Scratch *scratch, const Leiden *outer, Network room, uint64_t seed);

// Improves the communities in `node_of`. Takes roughly, and returns exactly, their quality: how much more modularity
// they have than a single one. The quality of single nodes may be given as 0.
double leiden_improve(Leiden *leiden, Effort effort, double quality);
