// Sorting of integers, in place and on the calling thread.
#pragma once

#include "core/base/run.h"

#include <stddef.h>
#include <stdint.h>

void sort_u32(uint32_t *keys, size_t count);

// Sorts by key and then by value, moving both.
void sort_weighted(uint32_t *keys, double *values, size_t count);

// Sorts by key alone, moving both, and keeps the order of equals. A radix sort: for many thousands it is several times
// faster than those above, but it allocates a copy.
bool order_by_keys(Run *run, uint32_t *keys, uint32_t *items, size_t count);
