// Labels for the rows of a Flow, and the sums that stage 2 takes over them.
#pragma once

#include "core/graph/csr.h"
#include "core/linalg/matrix.h"

typedef struct {
    uint32_t rows;
    uint32_t count; // labels run from 0 to count - 1, and all are in use
    uint32_t *label;
    float *confidence; // NULL in a partition that is only a starting point
} Partition;

// Not filled. Check run_ok.
Partition partition_new(Scratch *scratch, uint32_t rows, bool confidence);

void partition_copy(const Partition *from, Partition *to);

// Sets every confidence to 1.
void partition_trust(Partition *partition);

// Replaces each label by map[label], if there is a map, and then closes the gaps. Mapped labels are below `bound`.
bool partition_relabel(Run *run, Partition *partition, const uint32_t *map, uint32_t bound);

// Adds up the rows of `values` that have each label.
bool partition_sum_rows(Run *run, const Partition *partition, MatrixF values, Matrix sums);

// Fills the count × count `sums` with the entries of `a` from each label to each. With `upper`, leaves out those below
// a's diagonal. `label` is read only at vertices that have entries.
bool partition_sum_entries(Run *run, const Csr *a, const uint32_t *label, bool upper, Matrix sums);
