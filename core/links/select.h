// Picking the largest of many keys in two passes and no sort.
#pragma once

#include <stddef.h>
#include <stdint.h>

// Writes the places of the largest positive keys, until their costs add up to `allowed`; the last may take the sum past
// it. Without `costs`, each costs 1. Keys within a tenth of each other may count as equal, and then the first wins.
// `out` has room for `count`. Returns how many.
uint32_t select_largest(const float *keys, const uint32_t *costs, uint32_t count, uint64_t allowed, uint32_t *out);
