// The Adam optimiser (Kingma and Ba, 2015) on one tile.
#pragma once

#include "core/gne/embedding/workspace.h"

typedef struct {
    MatrixF values;
    float *mean, *square;
    float mean_left, square_left; // the weight that the zero start still has in each
} Adam;

// Takes two tiles.
Adam adam_new(Workspace *workspace, MatrixF values);

void adam_step(Adam *adam, MatrixF gradient, float rate);
