// The steps of stage 2, which a fresh search and one that follows earlier roles share.
#pragma once

#include "core/roles/model.h"
#include "core/roles/stability.h"

typedef struct {
    Run *run;
    const Flow *flow;
    const RolesParams *params;
    Matrix factors;
    MatrixF units; // the factors' rows, scaled
    Model model;
    Partition groups, roles;
    Rivals rivals;
    bool exact, judged; // the roles are certain; they have their confidence
} Stage;

// Fills in the unit rows, and makes room for the groups and the roles, in `scratch`.
bool stage_open(Scratch *scratch, Stage *stage);

// Finds the model, the groups, the roles and their rivals, with nothing to start from.
bool stage_search(Scratch *scratch, Stage *stage);

// Nests `groups` in `roles` and orders their merges. That settles the count, if the clustering left it wrong.
bool stage_grow_tree(const Stage *stage, Partition *groups, Partition *roles, RoleTree *tree);

// Gives the roles the model's confidence, unless they have one.
bool stage_judge(Stage *stage);

// After a search: the ordered tree, the stability and the confidence.
bool stage_conclude(Stage *stage, RoleTree *tree);
