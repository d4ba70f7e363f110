// Undoes what chance alone made of a division: its wholes are joined, and its splinters dissolved.
#pragma once

#include "core/community/division.h"

// Gives each member the part that it ends in: one that stands, or the head of a whole. All of those keep some members,
// and stay connected. `former` is that of a Following, or NULL.
bool regroup_members(Run *run, const Subgraph *subgraph, Division *division, double resolution, const uint32_t *former,
                     uint32_t *home);

void regroup_rehearse(Run *run, CsrShape inside, bool follows);
