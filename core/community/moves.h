// Leiden's two kinds of sweep over the nodes, each of which moves a node to the cluster where modularity gains most.
//
// A small network is swept node by node. A large one is swept in rounds of a fixed share of its nodes: threads propose
// moves against a frozen state, and one thread then checks and commits them in order. Nodes are numbered at random, so
// few in a round are neighbours.
#pragma once

#include "core/base/random.h"
#include "core/community/network.h"

typedef struct {
    uint32_t node, target;
    float pull; // the node's weight to the target less that to its own cluster
} Move;

// Workspace for a network and its contractions.
typedef struct {
    Run *run;
    double total, penalty; // the whole volume, and the resolution over it
    double gained;         // modularity, since the caller last set this to 0
    Random random;
    Tally *tallies;
    double *volumes;       // by cluster
    uint32_t *counts;      // by cluster
    uint32_t *vacant;      // clusters without nodes
    uint32_t *order;       // of the nodes, or of the rounds
    atomic_uchar *waiting; // by node: a neighbour has moved since its last turn
    Move *round;
} Mover;

enum { MOVER_NODE_BYTES = 22 }; // besides a tally for each thread

// Check run_ok afterwards.
Mover mover_new(Scratch *scratch, const Network *network, double resolution, uint64_t seed);

// Improves `community`, whose labels are below the number of nodes, until a sweep gains under `tolerance` times
// `gained`. Returns the gain in modularity.
double moves_improve(Mover *mover, const Network *network, double tolerance, uint32_t *community);

// Starts from single nodes and lets each that is still alone join a neighbour's cluster within its community, so every
// cluster is connected.
void moves_refine(Mover *mover, const Network *network, const uint32_t *community, uint32_t *cluster);
