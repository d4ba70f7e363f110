// Sorting of integers, in place and on the calling thread. None allocates.
#pragma once

#include <stddef.h>
#include <stdint.h>

void sort_u32(uint32_t *keys, size_t count);

// Sorts by key and then by value, moving both.
void sort_weighted(uint32_t *keys, double *values, size_t count);

// Sorts by key alone, and keeps the order of equals; several times faster for many thousands. The spares are as long.
void sort_by_radix(uint32_t *keys, double *values, size_t count, uint32_t *spare_keys, double *spare_values);
