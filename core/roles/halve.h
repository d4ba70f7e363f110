// A fresh start for a search that may have joined two roles too early.
#pragma once

#include "core/roles/model.h"

// Halves as many roles as `limit` has room for, each along a random direction in the space of its members' neighbours.
bool halve_roles(Run *run, const Model *model, const Partition *roles, uint32_t limit, uint64_t seed, Partition *out);
