// The rows of a matrix that need not be in memory at once.
#pragma once

#include "core/graph/members.h"

#include <stdbool.h>
#include <stddef.h>

// One thread at a time may use it.
typedef struct {
    size_t width;
    bool doubles; // otherwise floats
    // Valid until the next call. NULL once the run has failed.
    const void *(*row)(void *reader, size_t row);
    void *reader;
} Vectors;

// Copies a row as doubles.
bool vectors_widen(const Vectors *vectors, size_t row, double *out);

typedef struct {
    double dot, cosine; // the cosine with a zero vector is 0
} Closeness;

Closeness vectors_compare(const double *a, const double *b, size_t width);

// The mean of one or more rows, at length 1. `spare` is as long as `out`.
bool vectors_mean_direction(const Vectors *vectors, Members rows, double *spare, double *out);
