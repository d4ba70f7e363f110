// Several divisions of the same rows into roles, packed: the ballots of a vote, or the rivals of a result.
#pragma once

#include "core/roles/partition.h"

enum { DIVISIONS_MOST = 144 };

typedef struct {
    uint32_t rows, count;
    uint16_t *labels;               // one division after another
    uint16_t roles[DIVISIONS_MOST]; // in each
} Divisions;

// Empty, with room for `capacity`. Check run_ok.
Divisions divisions_new(Scratch *scratch, uint32_t rows, uint32_t capacity);

static inline uint16_t *divisions_at(const Divisions *divisions, size_t index) {
    return divisions->labels + index * divisions->rows;
}

// Leaves `count` alone, so threads may fill different places at once.
void divisions_put(Divisions *divisions, uint32_t index, const Partition *partition);

void divisions_get(const Divisions *divisions, uint32_t index, Partition *out);

// Fills the a->count × b->count `shared` with the rows that each label of `a` shares with each of `b`. A row counts as
// its weight, or as 1 if `weights` is NULL.
void overlaps_count(const Partition *a, const Partition *b, const float *weights, Matrix shared);

// The adjusted Rand index of the two divisions that such a table compares: 1 if they are equal, and 0 by chance.
double overlaps_agreement(Matrix shared);

// Both at once.
bool partitions_agreement(Run *run, const Partition *a, const Partition *b, const float *weights, double *out);
