// Leiden's two kinds of sweep over the nodes, each of which moves a node to the cluster where modularity gains most.
//
// A sweep goes in rounds. In a large network, all threads propose a round's moves against a frozen state, and one then
// checks and commits them in order. Nodes are numbered at random, so few in a round are neighbours. In a small one,
// each move is made at once.
#pragma once

#include "core/base/random.h"
#include "core/community/proposals.h"

// Workspace for a network and its contractions.
typedef struct {
    Run *run;
    double total, penalty; // the whole volume, and the resolution over it
    double gained;         // modularity, added up since the caller last set this
    Random random;
    Tally *tallies;
    double *volumes;       // by cluster
    float *shares;         // by cluster
    uint32_t *counts;      // by cluster
    uint32_t *vacant;      // clusters without nodes
    uint32_t *order;       // of the rounds
    atomic_uchar *waiting; // by node: a neighbour has moved since its last turn
    Move *round;
} Mover;

// Check run_ok afterwards.
Mover mover_new(Scratch *scratch, const Network *network, double resolution, uint64_t seed);

// Improves `community`, whose labels are below the number of nodes, until a sweep gains under `tolerance` times
// `gained`.
void moves_improve(Mover *mover, const Network *network, double tolerance, uint32_t *community);

// The same until no move is left, among the nodes that are `changed` and those whose neighbours move.
void moves_respond(Mover *mover, const Network *network, const bool *changed, uint32_t *community);

// As moves_improve, except that chance adds up to `temperature` edges to each choice. Greedy moves stall at pairs where
// few neighbours know each other; clusters that drift keep growing, and find groups that are faint. Returns the gain in
// modularity.
double moves_anneal(Mover *mover, const Network *network, float temperature, double tolerance, uint32_t *community);

// Starts from single nodes and lets each that is still alone join a neighbour's cluster within its community. Returns
// the gain in modularity.
double moves_refine(Mover *mover, const Network *network, const uint32_t *community, uint32_t *cluster);
