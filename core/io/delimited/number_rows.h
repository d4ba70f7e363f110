// The commonest rows of all, two bare integers and perhaps a weight, which need not be split into cells.
#pragma once

#include "core/io/delimited/edge_rows.h"

// Whether such a row can only be an edge between the two.
bool number_rows_apply(const EdgeLayout *layout);

// Adds such rows, from `at` in a window, for as long as they come and begin before `end`. Counts them in `lines`, and
// gives the first other row. A failure shows in the batch's run.
const char *number_rows_take(const EdgeLayout *layout, const char *at, const char *end, EdgeBatch *batch,
                             uint64_t *lines);
