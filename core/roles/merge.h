// Greedy merging of roles under the block model, in about count³ time and count² memory.
#pragma once

#include "core/roles/model.h"

typedef struct {
    double fit;        // the log-likelihood gained over one role
    double label_cost; // as tally_label_cost
} MergeLevel;

typedef struct {
    uint32_t count;     // roles at the start
    uint32_t *pairs;    // count - 1 of them: the second role joins the first, which keeps its number
    MergeLevel *levels; // by the number of roles left, from 1 to count
} MergePath;

// Room for `capacity` roles. Check run_ok.
MergePath merge_path_new(Scratch *scratch, uint32_t capacity);

// Merges down to one role, always losing the least fit, or the least net of labels if the model says so. If `family` is
// not NULL, roles of different families merge only when no other pair is left.
bool merge_greedily(Run *run, const Model *model, const Tally *tally, const uint32_t *family, MergePath *out);

// Numbers, from 0, the cluster of each of `count` roles after the merges that leave `left`.
void merge_cut(const uint32_t *pairs, uint32_t count, uint32_t left, uint32_t *cluster);
