// Partitions of `size` items, each given as a label for every item.
#pragma once

#include <stdint.h>

// Renumbers labels below `bound` in order of first appearance, and returns their number. `spare` has `bound` places.
uint32_t relabel_compact(uint32_t *labels, uint32_t size, uint32_t bound, uint32_t *spare);

// Splits each group of `labels` by `others`. Returns the number of groups, which are labelled from 0. All labels are
// below `size`, and `head` and `newest` are workspace of that length.
uint32_t relabel_intersect(uint32_t *labels, const uint32_t *others, uint32_t size, uint32_t *head, uint32_t *newest);
