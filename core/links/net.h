// A small neural network that gives each row of signals a number: two layers of rectified units, and a weighted sum.
#pragma once

#include "core/base/random.h"
#include "core/links/lessons.h"

// Twice as many units, with nearly three times the training, added 0.3% to recall.
enum { FIRST_UNITS = 32, SECOND_UNITS = 16, NET_ROWS = LESSON_ROWS };

// Its weights, or their slopes. All zero, it gives 0.
typedef struct {
    _Alignas(64) float first[MAX_SIGNALS * FIRST_UNITS];
    float first_bias[FIRST_UNITS];
    float second[FIRST_UNITS * SECOND_UNITS];
    float second_bias[SECOND_UNITS];
    float last[SECOND_UNITS];
} Net;

static inline MatrixF net_cells(Net *net) {
    return matrixf_of((float *)net, 1, sizeof *net / sizeof(float));
}

// The units' values for some rows.
typedef struct {
    _Alignas(64) float first[NET_ROWS * FIRST_UNITS];
    float second[NET_ROWS * SECOND_UNITS];
} Units;

// A start for learning, which still gives 0.
void net_start(Net *net, size_t signals, Random *random);

// Adds `factor` times the outputs for up to NET_ROWS rows to `sums`.
void net_forward(const Net *net, MatrixF rows, float factor, Units *units, float *sums);

// Adds the slope of Σ errors × outputs, and spoils the units, which are those of the same rows.
void net_backward(const Net *net, MatrixF rows, const float *errors, Units *units, Net *slope);
