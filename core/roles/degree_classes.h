// Roles that differ only in degree, such as a core and its periphery, to which a degree-corrected model is blind.
// Without this, 15 of 16 such graphs get the wrong roles.
#pragma once

#include "core/roles/model.h"

// Splits each role whose degrees fall into classes with clear gaps between them, making at most `limit` roles in all.
// A smooth spread of degrees, however wide, stays whole.
bool degree_classes_split(Run *run, const Model *model, uint32_t limit, Partition *roles);
