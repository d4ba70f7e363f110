// Moves under a prior that each vertex is still in its earlier role.
//
// Roles may have split or merged since, so an earlier role has homes: the role that holds most of its members, and any
// that has more members from it than from another.
#pragma once

#include "core/roles/model.h"

typedef struct {
    Run *run;
    const Model *model; // NULL if the evidence is the distance between unit rows
    MatrixF units;
    Partition earlier; // its last label stands for no role, and any may be out of use
    bool *firm; // by row: its earlier role was likely, and in a model that holds, so it takes strong evidence to move
} Inertia;

// Marks the rows that had a role and are in none of its homes. Leaves the other marks as they are.
bool inertia_mark_strays(const Inertia *inertia, const Partition *roles, bool *marks);

// Gives each marked row its likeliest role. It rehearses itself.
bool inertia_settle(const Inertia *inertia, const bool *marks, Partition *roles);
