// What the files behind memberships.h share.
#pragma once

#include "core/linalg/elementary.h"
#include "core/roles/memberships.h"

enum { ROW_GRAIN = 2048 };

// The log-likelihood of a role that is only padding.
#define IMPOSSIBLE (-1e30F)

// A vertex's evidence is its edges from each role (unless symmetric), its edges to each role, and its facts.
static inline size_t evidence_columns(const Model *model, size_t width) {
    return (model->symmetric ? 1 : 2) * width + FACTS;
}

// Before a sweep, from the tally.
void memberships_set_rates(Memberships *m);

// Before each wave, from the masses.
void memberships_set_expected_edges(Memberships *m);

// Turns each row of log-likelihoods, of at most TILE, into probabilities. The rows have no gaps between them.
void memberships_softmax(MatrixF scores);
