// The roles that many divisions of one graph, the ballots, have in common: consensus clustering by average linkage on
// the share of ballots that put two vertices together (Fred and Jain's evidence accumulation).
//
// That share is never formed. A table of how many members each role has in each role of each ballot gives its mean
// between any vertex and role, or any two roles. The table is made from a sample, so only the last step reads all rows.
#pragma once

#include "core/roles/divisions.h"

typedef struct {
    uint32_t wanted;  // roles, or 0
    Divisions sample; // of the ballots' rows
    float *weights;   // how many rows each of the sample stands for
    Partition cells;  // of the sample: rows that the ballots treat alike
} Consensus;

// The ballots that one election hears.
typedef struct {
    uint32_t count;
    const uint32_t *ballots;
} Jury;

// Keeps its arrays in `scratch`.
bool consensus_new(Scratch *scratch, const Divisions *ballots, uint32_t wanted, uint64_t seed, Consensus *out);

// Gives a role to each row of `ballots`, which are the consensus's own or its sample.
bool consensus_elect(Run *run, const Consensus *consensus, Jury jury, const Divisions *ballots, Partition *out);
