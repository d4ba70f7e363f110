// Sums of positive weights by key, for a few keys out of many, in time that does not depend on the many: the
// sparse accumulator of Gilbert, Moler and Schreiber (1992).
#pragma once

#include "core/base/memory.h"

// An adjacency matrix's weights reach 1e30; this exact factor leaves room for their sums in a float.
#define TALLY_SCALE 0x1p-20

// Reading a sum with tally_take clears it, so a tally is empty again once every listed key has been taken.
typedef struct {
    float *sums;    // by key
    uint32_t *keys; // those in use, in order of arrival
} Tally;

// Check run_ok afterwards.
static inline Tally *tallies_new(Scratch *scratch, unsigned count, size_t keys) {
    Tally *tallies = scratch_alloc(scratch, count, sizeof *tallies);
    for (unsigned i = 0; i < count; i++) {
        Tally tally = {scratch_zeroed(scratch, keys, sizeof(float)),
                       scratch_alloc(scratch, keys + 1, sizeof(uint32_t))};
        if (tallies) {
            tallies[i] = tally;
        }
    }
    return tallies;
}

// Takes and returns the number of keys in use. It has no branch, since whether a key is new cannot be predicted.
static inline uint32_t tally_add(Tally tally, uint32_t used, uint32_t key, float weight) {
    float sum = tally.sums[key];
    tally.keys[used] = key;
    tally.sums[key] = sum + weight;
    return used + (sum <= 0);
}

static inline float tally_take(Tally tally, uint32_t key) {
    float sum = tally.sums[key];
    tally.sums[key] = 0;
    return sum;
}
