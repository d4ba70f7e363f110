// Partitions of `size` nodes, each given as a label below `size` for every node. `spare` and the like are workspace of
// that length.
#pragma once

#include <stdint.h>

// Renumbers the labels in order of first appearance. Returns how many there are.
uint32_t labels_compact(uint32_t *labels, uint32_t size, uint32_t *spare);

// Splits each group of `labels` by `others`. Returns the number of groups, which are labelled from 0.
uint32_t labels_intersect(uint32_t *labels, const uint32_t *others, uint32_t size, uint32_t *head, uint32_t *newest);
