// Partitions of `size` items, each given as a label for every item.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Renumbers labels below `bound` in order of first appearance, and returns their number. `spare` has `bound` places.
uint32_t relabel_compact(uint32_t *labels, uint32_t size, uint32_t bound, uint32_t *spare);

// Splits each group of `labels` by `others`. Returns the number of groups, which are labelled from 0. All labels are
// below `size`, and `head` and `newest` are workspace of that length.
uint32_t relabel_intersect(uint32_t *labels, const uint32_t *others, uint32_t size, uint32_t *head, uint32_t *newest);

// An open-addressing table that finds the first of equal items, for a caller that holds the items and their hashes.
// At 8 bytes an item it is several times smaller than an IdTable, which keeps its own copies.
typedef struct {
    uint32_t *slots; // an item plus 1; zeroed at first
    size_t size;     // twice the items
} FirstTable;

static inline uint32_t *first_table_slot(FirstTable table, uint64_t hash) {
    return table.slots + ((hash >> 32) * table.size >> 32);
}

// The earliest item added that is equal to `item`. If there is none, adds and returns `item`.
static inline uint32_t first_table_add(FirstTable table, uint64_t hash, uint32_t item,
                                       bool (*equal)(const void *items, uint32_t a, uint32_t b), const void *items) {
    uint32_t *slot = first_table_slot(table, hash);
    while (*slot && !equal(items, *slot - 1, item)) {
        slot = slot + 1 < table.slots + table.size ? slot + 1 : table.slots;
    }
    *slot = *slot ? *slot : item + 1;
    return *slot - 1;
}
