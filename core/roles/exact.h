// Roles that need no statistics, because their members' links are exactly alike. Found by 64-bit hashes.
#pragma once

#include "core/roles/model.h"

enum { EXACT_MOST_CLASSES = 16 }; // that are taken for roles on no other evidence

// Both give a count of 0 if there are more than `limit` classes.

// Twins have the same neighbours each way, with the same weights, each other aside.
bool exact_twins(Run *run, const Model *model, uint32_t limit, Partition *out);

// The coarsest classes whose members have equally many links to and from each class, with the same weights.
bool exact_equitable(Run *run, const Model *model, uint32_t limit, Partition *out);
