// The default clustering: over-clusters the factors, then refines and merges under the block model.
#pragma once

#include "core/linalg/kmeans.h"
#include "core/roles/model.h"
#include "core/roles/stability.h"

// How stage 2 first divides `rows` vertices, when `roles` are wanted (0 if any number).
KmeansParams search_first_groups(size_t rows, uint32_t rank, uint32_t roles, uint64_t seed);

// How k-means looks for exactly `roles` roles.
KmeansParams search_direct_groups(uint32_t roles, uint64_t seed);

// `groups` holds the first groups of the factors' unit rows, and may be replaced by better ones. The result can have
// fewer roles than wanted. `model` is left with the settings that the roles were found under.
bool search_roles(Run *run, Model *model, MatrixF units, uint32_t wanted, uint64_t seed, Partition *groups,
                  Partition *out, Rivals *rivals);

void search_rehearse(Run *run, Model *model, MatrixF units, uint32_t wanted);
