// Disjoint sets, as a parent for each item. A root is its own parent and is only ever linked to a smaller root, so each
// set ends with its smallest item as root. Threads may share the sets.
#pragma once

#include <stdint.h>

static inline uint32_t union_find_parent(const uint32_t *parents, uint32_t item) {
    return __atomic_load_n(&parents[item], __ATOMIC_RELAXED);
}

// Halves the path on its way.
// NOLINTNEXTLINE(readability-non-const-parameter): the atomic store writes
static inline uint32_t union_find_root(uint32_t *parents, uint32_t item) {
    for (;;) {
        uint32_t parent = union_find_parent(parents, item), grandparent = union_find_parent(parents, parent);
        if (parent == grandparent) {
            return parent;
        }
        __atomic_store_n(&parents[item], grandparent, __ATOMIC_RELAXED);
        item = grandparent;
    }
}

// Returns the root of both.
static inline uint32_t union_find_join(uint32_t *parents, uint32_t a, uint32_t b) {
    while (a = union_find_root(parents, a), b = union_find_root(parents, b), a != b) {
        uint32_t larger = a > b ? a : b;
        __sync_bool_compare_and_swap(&parents[larger], larger, a ^ b ^ larger);
    }
    return a;
}

// Labels the sets from 0 in order of their smallest item, and returns their number. `labels` may be `parents`.
static inline uint32_t union_find_label(const uint32_t *parents, uint32_t size, uint32_t *labels) {
    uint32_t count = 0;
    for (uint32_t item = 0; item < size; item++) {
        labels[item] = parents[item] == item ? count++ : labels[parents[item]];
    }
    return count;
}
