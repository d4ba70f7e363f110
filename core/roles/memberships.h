// Soft roles: each vertex's probability of each role, refined by mean-field sweeps of the block model.
//
// A sweep goes through the vertices in a few waves. The vertices of a wave move at once, in parallel, against those
// outside it, so the result is the same on any thread count.
#pragma once

#include "core/roles/leanings.h"
#include "core/roles/merge.h"
#include "core/roles/shares.h"

typedef struct {
    Run *run;
    const Model *model;
    const Leanings *leanings; // may be NULL
    uint32_t count;
    Shares shares;
    Tally tally; // of `shares`

    size_t task_rows, slot_floats;
    float *slot_space; // by thread
    float *task_sums;
    float *log_rates;
    float *lifts;   // count × count: edges over those that the degrees alone would give
    double *masses; // count × 2: each role's weight out and in, kept up to date between waves
} Memberships;

// Room for `capacity` roles, in `scratch`.
bool memberships_new(Scratch *scratch, const Model *model, uint32_t capacity, Memberships *out);

bool memberships_start(Memberships *memberships, const Partition *partition);

// Sweeps until the memberships settle, at most `sweeps` times. The tally is then half a sweep out of date.
bool memberships_refine(Memberships *memberships, uint32_t sweeps);

// Makes the tally exact.
bool memberships_tally(Memberships *memberships);

// Adds up the roles of each of `count` clusters.
bool memberships_merge(Memberships *memberships, const uint32_t *cluster, uint32_t count);

// The entropy of the memberships at each level of `path`, indexed as its levels are.
bool memberships_entropy(Memberships *memberships, const MergePath *path, double *entropy);

// Each vertex's likeliest role, and the confidence in it if `out` has room for that.
bool memberships_harden(Memberships *memberships, Partition *out);

// The confidence in the roles that `partition` gives, from one sweep that starts there.
bool memberships_judge(Memberships *memberships, Partition *partition);
