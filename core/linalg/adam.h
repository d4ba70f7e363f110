// The Adam optimiser (Kingma and Ba, 2015) on one tile.
#pragma once

#include "core/linalg/tile.h"

typedef struct {
    MatrixF values;
    float *mean, *square;
    float mean_left, square_left; // the weight that the zero start still has in each
} Adam;

// `moments` has room for twice the cells of `values`.
Adam adam_new(MatrixF values, float *moments);

void adam_step(Adam *adam, MatrixF gradient, float rate);
