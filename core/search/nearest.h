// The k rows nearest to one, exactly, by cosine; the lowest row wins a tie. The caller feeds stretches of rows, in any
// order and on any threads, and the answer is the same.
//
// The scan is bound by memory, so it reads a sketch of each stretch, which the caller may keep: its rows at length 1,
// in 16 bits. Only rows whose sketch comes within rounding of the best so far get the exact cosine, which decides.
#pragma once

#include "core/base/memory.h"
#include "core/search/vectors.h"

typedef struct {
    double score;
    uint32_t row;
} Match;

typedef struct Nearest Nearest;

// Leaves out `row` itself and the rising list `excluded`. Lasts as long as the Scratch.
Nearest *nearest_start(Scratch *scratch, const Vectors *vectors, uint32_t row, size_t k, Members excluded);

// Considers only the rows whose mark is `wanted`.
void nearest_restrict(Nearest *nearest, const uint8_t *marks, uint8_t wanted);

// `count` rows from `first`, for the thread that has this slot of parallel_for.
typedef struct {
    Nearest *nearest;
    unsigned slot;
    Vectors vectors;
    size_t first, count;
} Stretch;

// Writes count × width numbers.
bool nearest_sketch(const Stretch *stretch, int16_t *out);
void nearest_scan(const Stretch *stretch, const int16_t *sketch);

// Up to k, best first.
const Match *nearest_finish(Nearest *nearest, size_t *count);
