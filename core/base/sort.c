// Quicksort without branches in its partition, and a vectorised rank sort for the short runs that rows mostly are.
#include "core/base/sort.h"

#include "core/base/random.h"
#include "core/base/simd.h"

#include <stdbool.h>
#include <string.h>

enum { LANES = 16, SHORT_RUN = 64 };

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

void sort_by_radix(uint32_t *keys, double *values, size_t count, uint32_t *spare_keys, double *spare_values) {
    uint32_t *const key_sides[] = {keys, spare_keys};
    double *const value_sides[] = {values, spare_values};
    uint32_t varying = 0;
    for (size_t i = 0; i < count; i++) {
        varying |= keys[i] ^ keys[0];
    }
    unsigned side = 0;
    for (unsigned shift = 0; shift < 32; shift += 8) {
        if ((uint8_t)(varying >> shift) == 0) {
            continue;
        }
        const uint32_t *from = key_sides[side];
        size_t places[UINT8_MAX + 2] = {0};
        for (size_t i = 0; i < count; i++) {
            places[(uint8_t)(from[i] >> shift) + 1]++;
        }
        for (size_t digit = 0; digit < UINT8_MAX; digit++) {
            places[digit + 1] += places[digit];
        }
        for (size_t i = 0; i < count; i++) {
            size_t place = places[(uint8_t)(from[i] >> shift)]++;
            key_sides[!side][place] = from[i];
            value_sides[!side][place] = value_sides[side][i];
        }
        side = !side;
    }
    if (side) {
        memcpy(keys, spare_keys, count * sizeof *keys);
        memcpy(values, spare_values, count * sizeof *values);
    }
}
