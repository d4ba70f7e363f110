// Quicksort without branches in its partition, and a vectorised rank sort for the short runs that rows mostly are.
#include "core/base/sort.h"

#include "core/base/memory.h"
#include "core/base/random.h"
#include "core/base/simd.h"

#include <stdbool.h>
#include <string.h>

enum { LANES = 16, SHORT_RUN = 64, RADIX_FROM = 128, WIDE_DIGITS_FROM = 2048, WIDE_BITS = 11 };

typedef struct {
    size_t begin, count;
} Span;

KERNEL_INLINE bool precedes(uint32_t key, double value, uint32_t other_key, double other_value) {
    return (key < other_key) | ((key == other_key) & (value < other_value));
}

KERNEL_INLINE double value_at(const double *values, size_t i) {
    return values ? values[i] : 0;
}

KERNEL_INLINE void swap(uint32_t *keys, double *values, size_t i, size_t j) {
    uint32_t key = keys[i];
    keys[i] = keys[j];
    keys[j] = key;
    if (values) {
        double value = values[i];
        values[i] = values[j];
        values[j] = value;
    }
}

KERNEL_INLINE void sort_short(uint32_t *keys, double *values, size_t count) {
    uint32_t old_keys[SHORT_RUN + LANES];
    double old_values[SHORT_RUN];
    uint32_t ranks[SHORT_RUN];
    uint8_t equals_placed[SHORT_RUN] = {0};
    count = opaque_size(count);
    memcpy(old_keys, keys, count * sizeof *keys);
    memset(old_keys + count, 0, LANES * sizeof *keys);
    if (values) {
        memcpy(old_values, values, count * sizeof *values);
    }
    for (uint32_t first = 0; first < count; first += LANES) {
        uint32_t rank[LANES] = {0};
        const uint32_t *own = old_keys + first;
        for (uint32_t j = 0; j < count; j++) {
            uint32_t key = keys[j];
#pragma omp simd
            for (uint32_t lane = 0; lane < LANES; lane++) {
                rank[lane] += key < own[lane];
            }
        }
        memcpy(ranks + first, rank, sizeof rank);
    }
    for (size_t i = 0; i < count; i++) {
        uint32_t place = ranks[i] + equals_placed[ranks[i]]++;
        keys[place] = old_keys[i];
        if (values) {
            values[place] = old_values[i];
        }
    }
    for (size_t i = 1; values && i < count; i++) {
        for (size_t j = i; j > 0 && keys[j] == keys[j - 1] && values[j] < values[j - 1]; j--) {
            swap(keys, values, j, j - 1);
        }
    }
}

// Moves to the front what precedes the pivot, or with `or_equal` what does not follow it. Returns how many.
KERNEL_INLINE size_t partition(uint32_t *keys, double *values, size_t count, uint32_t key, double value,
                               bool or_equal) {
    size_t front = 0;
    for (size_t i = 0; i < count; i++) {
        bool moves = or_equal ? !precedes(key, value, keys[i], value_at(values, i))
                              : precedes(keys[i], value_at(values, i), key, value);
        swap(keys, values, i, front);
        front += moves;
    }
    return front;
}

KERNEL_INLINE void sort(uint32_t *keys, double *values, size_t count) {
    Span pending[64]; // the smaller side goes first, so the depth is logarithmic
    pending[0] = (Span){0, count};
    Random random = {count};
    for (size_t depth = 1; depth-- > 0;) {
        size_t begin = pending[depth].begin;
        size_t size = pending[depth].count;
        uint32_t *part_keys = keys + begin;
        double *part_values = values ? values + begin : NULL;
        if (size <= SHORT_RUN) {
            sort_short(part_keys, part_values, size);
            continue;
        }
        size_t pivot = random_next(&random) % size;
        uint32_t key = part_keys[pivot];
        double value = value_at(part_values, pivot);
        size_t front = partition(part_keys, part_values, size, key, value, false);
        if (front == 0) { // the pivot is the least: set aside all its equals
            front = partition(part_keys, part_values, size, key, value, true);
            pending[depth].begin += front;
            pending[depth++].count -= front;
            continue;
        }
        bool front_smaller = front < size - front;
        pending[depth + front_smaller] = (Span){begin, front};
        pending[depth + !front_smaller] = (Span){begin + front, size - front};
        depth += 2;
    }
}

KERNEL_INLINE bool strictly_rising(const uint32_t *keys, size_t count) {
    size_t i = 1;
    while (i < count && keys[i - 1] < keys[i]) {
        i++;
    }
    return i >= count;
}

KERNEL void sort_u32(uint32_t *keys, size_t count) {
    if (!strictly_rising(keys, count)) {
        sort(keys, NULL, count);
    }
}

KERNEL void sort_weighted(uint32_t *keys, double *values, size_t count) {
    if (!strictly_rising(keys, count)) {
        sort(keys, values, count);
    }
}

static void order_few(uint32_t *keys, uint32_t *items, size_t count) {
    double values[RADIX_FROM]; // a place above its item, so that equal keys stay in order
    for (size_t i = 0; i < count; i++) {
        values[i] = (double)(int64_t)((uint64_t)i << 32 | items[i]);
    }
    sort_weighted(keys, values, count);
    for (size_t i = 0; i < count; i++) {
        items[i] = (uint32_t)(int64_t)values[i];
    }
}

bool order_by_keys(Run *run, uint32_t *keys, uint32_t *items, size_t count) {
    if (count < RADIX_FROM) {
        order_few(keys, items, count);
        return true;
    }
    uint64_t *dealt = memory_alloc(run, count, sizeof *dealt);
    uint32_t varying = 0, bits = count < WIDE_DIGITS_FROM ? 8 : WIDE_BITS, mask = (1U << bits) - 1;
    for (size_t i = 0; i < count; i++) {
        varying |= keys[i] ^ keys[0];
    }
    for (unsigned shift = 0; dealt && shift < 32; shift += bits) {
        if ((varying >> shift & mask) == 0) {
            continue;
        }
        size_t next[(1 << WIDE_BITS) + 1];
        memset(next, 0, (mask + 2) * sizeof *next);
        for (size_t i = 0; i < count; i++) {
            next[(keys[i] >> shift & mask) + 1]++;
        }
        for (size_t digit = 0; digit < mask; digit++) {
            next[digit + 1] += next[digit];
        }
        for (size_t i = 0; i < count; i++) {
            dealt[next[keys[i] >> shift & mask]++] = (uint64_t)items[i] << 32 | keys[i];
        }
        for (size_t i = 0; i < count; i++) {
            keys[i] = (uint32_t)dealt[i];
            items[i] = (uint32_t)(dealt[i] >> 32);
        }
    }
    memory_free(dealt);
    return dealt != NULL;
}
