// One search for roles: from many groups, refine and merge in turn, and keep the level that best meets a goal.
#pragma once

#include "core/roles/memberships.h"

enum { DESCENT_WIDE = 72 };       // above this many roles, sweeps are dear and seldom settle
#define DESCENT_LAST_PROGRESS 0.9 // which descents approach

typedef struct {
    uint32_t fewest, most; // roles
    // With 0, the best level has the shortest description. Otherwise it has the most gain for its diversity, which is
    // the effective number of roles to this power.
    double coarseness;
    bool thorough; // go on below a level that seems best
} Goal;

typedef struct {
    Memberships memberships;
    MergePath path;
    double *entropy;
    uint32_t *cluster;

    // The best level since descent_aim.
    Goal goal;
    Partition *best;
    double score;
} Descent;

// Room for `capacity` groups, in `scratch`.
bool descent_new(Scratch *scratch, const Model *model, uint32_t capacity, Descent *out);

// Descents from now on compete for `best`.
void descent_aim(Descent *descent, Goal goal, Partition *best);

// `start` may be the goal's `best`. If `refined` is not NULL, it gets the groups after their first refinement.
bool descent_run(Descent *descent, const Partition *start, Partition *refined);
