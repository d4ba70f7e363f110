// Ridge regression with nothing to tune. Each block of inputs is scaled to the same variance, and the penalty is the
// one whose leave-one-out predictions point most nearly at the targets; one eigendecomposition gives them all. Random
// cosines of the inputs (Rahimi and Recht, 2007) let it fit curves and interactions.
#pragma once

#include "core/linalg/matrix.h"

enum { RIDGE_MOST_BLOCKS = 10, RIDGE_MOST_ROWS = 1 << 15 };

// Side by side. All have a row for each vertex.
typedef struct {
    MatrixF blocks[RIDGE_MOST_BLOCKS];
    size_t count;
    size_t cosines;
    float frequency; // the standard deviation of their angles
} Inputs;

static inline void inputs_add(Inputs *inputs, MatrixF block) {
    inputs->blocks[inputs->count++] = block;
}

typedef struct {
    MatrixF angles;  // from the inputs and a constant 1
    MatrixF weights; // of those and the cosines
} Ridge;

// Room for a fit to inputs of this shape, or narrower.
Ridge ridge_new(Scratch *scratch, const Inputs *inputs, size_t outputs);

// Row i of `targets` is that of vertices[i], and there are at most RIDGE_MOST_ROWS. It centres them. Can be rehearsed.
bool ridge_fit(Run *run, const Inputs *inputs, const uint32_t *vertices, MatrixF targets, uint64_t seed, Ridge *ridge);

// Writes the rows of `out` that belong to these vertices, or if they are NULL, the first `count`. Can be rehearsed.
bool ridge_predict(Run *run, const Inputs *inputs, const Ridge *ridge, const uint32_t *vertices, size_t count,
                   MatrixF out);
