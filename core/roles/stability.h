// How far a result would hold in another run, measured against its rivals: what other runs might have given.
#pragma once

#include "core/roles/divisions.h"
#include "core/roles/roles.h"

enum { RIVALS_MOST = 12 };

typedef struct {
    Divisions roles;  // none if the roles are certain
    Partition groups; // fine groups from another start
} Rivals;

// Lowers the roles' confidence as far as the rivals disagree more than it foresees.
bool stability_discount(Run *run, const Divisions *rivals, Partition *roles);

// Takes the adjusted Rand index between two trees, each over its own groups, into the first's stability at each count.
// So far that is the mean over `earlier` rivals.
bool stability_compare(Run *run, RoleTree *tree, const Partition *groups, const RoleTree *rival,
                       const Partition *rival_groups, uint32_t earlier);
