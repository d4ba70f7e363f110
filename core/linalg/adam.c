#include "core/linalg/adam.h"

#include "core/base/simd.h"

#include <math.h>

static const float MEAN_DECAY = 0.9F;
static const float SQUARE_DECAY = 0.999F;
static const float EPSILON = 1e-8F;

Adam adam_new(MatrixF values, float *moments) {
    memset(moments, 0, 2 * tile_cells(values) * sizeof *moments);
    return (Adam){values, moments, moments + tile_cells(values), 1, 1};
}

KERNEL void adam_step(Adam *adam, MatrixF gradient, float rate) {
    adam->mean_left *= MEAN_DECAY;
    adam->square_left *= SQUARE_DECAY;
    float step = rate * sqrtf(1 - adam->square_left) / (1 - adam->mean_left);
    float *values = adam->values.data;
    float *mean = adam->mean;
    float *square = adam->square;
    size_t cells = tile_cells(gradient);
#pragma omp simd
    for (size_t i = 0; i < cells; i++) {
        mean[i] = MEAN_DECAY * mean[i] + (1 - MEAN_DECAY) * gradient.data[i];
        square[i] = SQUARE_DECAY * square[i] + (1 - SQUARE_DECAY) * gradient.data[i] * gradient.data[i];
        values[i] -= step * mean[i] / (sqrtf(square[i]) + EPSILON);
    }
}
