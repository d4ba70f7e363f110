// A last look for roles so faint that no vertex is sure of its own. The spectrum does not show them in a sparse graph,
// and mean-field memberships melt into one role, but belief propagation finds them, at far more cost an edge.
// Without this, the planted suite's faint cycle gets one role, in place of three at an ARI of 0.43.
#pragma once

#include "core/roles/model.h"

// Starts from communities and from cycles of 2 to 4 roles (of `wanted`, unless that is 0), and replaces `roles` if one
// leads to a shorter description than one role has. Leaves large or dense graphs alone.
bool faint_roles(Run *run, const Model *model, uint32_t wanted, uint64_t seed, Partition *roles);

void faint_rehearse(Run *run, size_t rows, size_t ends);
