#include "core/links/select.h"

#include "core/base/simd.h"
#include "core/base/util.h"

// A positive float's bits rise with it. Its exponent and three more bits make a bin.
enum { BIN_SHIFT = 20, BINS = 256 };
enum { COPIES = 2 }; // of the histogram, so that a run of equal keys does not wait on one counter

KERNEL uint32_t select_largest(const float *keys, const uint32_t *costs, uint32_t count, uint64_t allowed,
                               uint32_t *out) {
    int32_t top = 0;
    for (uint32_t i = 0; i < count; i++) {
        top = MAX(top, (int32_t)bits_of_float(keys[i]));
    }
    for (uint32_t i = 0; i < count; i++) {
        int32_t bits = (int32_t)bits_of_float(keys[i]);
        out[i] = bits > 0 ? MIN((uint32_t)(top - bits) >> BIN_SHIFT, BINS - 1U) : BINS;
    }
    uint64_t totals[COPIES][BINS + 1] = {0};
    for (uint32_t i = 0; i < count; i++) {
        totals[i % COPIES][out[i]] += costs ? costs[i] : 1;
    }
    uint32_t last = 0, chosen = 0;
    int64_t left = (int64_t)allowed;
    for (; last < BINS - 1 && (int64_t)(totals[0][last] + totals[1][last]) < left; last++) {
        left -= (int64_t)(totals[0][last] + totals[1][last]);
    }
    for (uint32_t i = 0; i < count; i++) {
        uint32_t bin = out[i];
        if (bin < last + (left > 0)) {
            out[chosen++] = i;
            left -= bin == last ? (costs ? costs[i] : 1) : 0;
        }
    }
    return chosen;
}
