// What the files behind memberships.h share.
#pragma once

#include "core/linalg/elementary.h"
#include "core/roles/memberships.h"

// Vertices are handled TILE at a time. A tile's probabilities are held role by role, so that vector lanes run across
// vertices however few the roles are.
enum { TILE = 128, ROW_GRAIN = 2048 };

// A vertex's evidence is its edges from each role (unless symmetric), its edges to each role, and its facts.
static inline size_t evidence_columns(const Model *model, size_t width) {
    return (model->symmetric ? 1 : 2) * width + FACTS;
}

// Before a sweep, from the tally.
void memberships_set_rates(Memberships *m);

// Before each wave, from the masses.
void memberships_set_expected_edges(Memberships *m);

// Turns each column of log-likelihoods into probabilities.
KERNEL_INLINE void softmax(MatrixF tile) {
    float top[TILE], sum[TILE];
    for (size_t i = 0; i < TILE; i++) {
        top[i] = -INFINITY;
        sum[i] = 0;
    }
    for (size_t r = 0; r < tile.rows; r++) {
        const float *score = matrixf_row(tile, r);
        for (size_t i = 0; i < tile.columns; i++) {
            top[i] = score[i] > top[i] ? score[i] : top[i];
        }
    }
    for (size_t r = 0; r < tile.rows; r++) {
        float *score = matrixf_row(tile, r);
        for (size_t i = 0; i < tile.columns; i++) {
            score[i] = vector_expf(score[i] - top[i]);
            sum[i] += score[i];
        }
    }
    for (size_t i = 0; i < tile.columns; i++) {
        sum[i] = 1 / sum[i];
    }
    for (size_t r = 0; r < tile.rows; r++) {
        float *score = matrixf_row(tile, r);
        for (size_t i = 0; i < tile.columns; i++) {
            score[i] *= sum[i];
        }
    }
}
