// Parallel sums that are the same on any number of threads: each block of items adds to a table of its own, and the
// tables are then added in order.
#pragma once

#include "core/base/parallel.h"
#include "core/linalg/matrix.h"

// `sums` starts at zero and has no gaps between its rows.
typedef void SumBody(void *context, size_t begin, size_t end, unsigned slot, Matrix sums);

// out = the sum of tables of its shape. On failure `out` is not touched.
bool sums_by_block(Run *run, size_t count, size_t grain, SumBody *body, void *context, Matrix out);

// How many blocks can afford a table of `table_bytes`: from 2 to `most`.
size_t sums_blocks(size_t most, size_t all_bytes, size_t table_bytes);
