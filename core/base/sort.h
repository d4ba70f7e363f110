// Sorting of integers, in place and on the calling thread. Neither allocates.
#pragma once

#include <stddef.h>
#include <stdint.h>

void sort_u32(uint32_t *keys, size_t count);

// Sorts by key and then by value, moving both.
void sort_weighted(uint32_t *keys, double *values, size_t count);
