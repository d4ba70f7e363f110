// Moves under a prior that each vertex is still in its earlier role.
//
// Roles may have split or merged since, so an earlier role has homes: the role that holds most of its members, and any
// that has more members from it than from another.
#pragma once

#include "core/roles/model.h"

// By how many nats the evidence for another role must exceed that for a home. Where the block model holds its nats are
// true odds, and these are the odds against a move that one vertex in 150 makes.
#define FIRM_NATS 5.0

typedef struct {
    Run *run;
    const Model *model; // NULL if the evidence is the distance between unit rows
    MatrixF units;
    Partition earlier; // its last label stands for no role, and any may be out of use
    bool *firm;        // by row: it takes FIRM_NATS to move, and not just a little
} Inertia;

// Earlier roles × roles: 1 at each home, and otherwise 0. The last label of `earlier` has none. Check run_ok.
Matrix inertia_homes(Scratch *scratch, const Partition *earlier, const Partition *roles);

// Marks the rows that had a role and are in none of its homes. Leaves the other marks as they are.
bool inertia_mark_strays(const Inertia *inertia, const Partition *roles, bool *marks);

// Gives each marked row its likeliest role. It rehearses itself.
bool inertia_settle(const Inertia *inertia, const bool *marks, Partition *roles);
