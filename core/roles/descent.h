// One search for roles: from many groups, refine and merge in turn, and keep the level that best meets a goal.
#pragma once

#include "core/roles/memberships.h"

#define DESCENT_LAST_PROGRESS 0.9 // which descents approach

typedef enum {
    PACE_HASTY, // for one ballot of many
    PACE_BRISK, // as hasty, but lets the last level settle
    PACE_STEADY,
} Pace;

typedef struct {
    uint32_t fewest, most; // roles
    // The best level saves the most description length or, if coarse, the most for its effective number of roles.
    bool coarse;
    Pace pace;
} Goal;

typedef struct {
    Memberships memberships;
    MergePath path;
    double *entropy;
    uint32_t *cluster;

    // The best level since descent_aim.
    Goal goal;
    Partition *best;
    double score; // not of a hasty descent
} Descent;

// Room for `capacity` groups, in `scratch`.
bool descent_new(Scratch *scratch, const Model *model, uint32_t capacity, Descent *out);

// Descents from now on compete for `best`.
void descent_aim(Descent *descent, Goal goal, Partition *best);

// `start` may be the goal's `best`. If `refined` is not NULL, it gets the groups after their first refinement.
bool descent_run(Descent *descent, const Partition *start, Partition *refined);

// How many steps a search will take is not known, so each one covers a share of the progress that is left.
// Threads may call this at once.
void descent_progress(Run *run, double share);
