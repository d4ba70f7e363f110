// The paper's stage 2: the Louvain method on the matrix of cosines, which is never formed.
#pragma once

#include "core/roles/partition.h"

// `roles` starts as a fine division of the unit rows. With `wanted` not 0, merging goes on to that many roles and
// stops there, whatever it does to the modularity.
bool modularity_cluster(Run *run, MatrixF units, uint32_t wanted, Partition *roles);
