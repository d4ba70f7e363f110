// The known vertices, dealt into folds. Fit f learns from the other folds and answers for fold f. The unknown vertices
// are the last fold, so their fit learns from all the known.
#pragma once

#include "core/labels/target.h"
#include "core/linalg/matrix.h"

enum {
    FOLDS = 5,
    NO_FOLD = FOLDS,
    FITS = FOLDS + 1,
    MOST_CODE_COLUMNS = 64,
    MOST_SAMPLED = 1 << 14,
};

typedef struct {
    const Target *target;
    size_t vertex_count;
    const uint32_t *class_of; // of each vertex
    uint8_t *fold;            // of each vertex

    // Shuffled, and from each class in turn, so that the first few are a sample with all of the rare classes.
    uint32_t *vertices;
    size_t trials;    // so many of them fit the blend
    float *likeness;  // of each to the unknown vertices: its weight in a test
    uint32_t *region; // of each, if they lie together; vertices of one region are not independent tests
    float *reach;     // of every vertex, if they do: below 1 where it is farther from the labels than the tests were

    // A sample of the unknown vertices. In a two-mode graph, only from sides that have known ones.
    uint32_t *asked;
    size_t asked_count;
    size_t off_side; // the others

    // Every model scores a class's code. That is its axis; but past MOST_CODE_COLUMNS classes it is a random direction,
    // so that time and memory stop growing with them.
    MatrixF codes, decoding; // the second is the transpose
} Known;

// Only allocates.
Known known_new(Scratch *scratch, const Target *target, size_t vertices);

// Deals at random. `sides` may be NULL.
bool known_deal(Run *run, Known *known, const uint32_t *class_of, const uint8_t *sides, uint64_t seed);

// Lists the known vertices that a fit learns from, at most `limit`, and returns how many.
size_t known_seen(const Known *known, uint32_t fit, size_t limit, uint32_t *seen);

// Sets the rows of those vertices to their codes less the mean code, and all others to 0.
void known_votes(const Known *known, const uint32_t *seen, size_t count, MatrixF votes);

// From codes to classes, and back.
void known_decode(const Known *known, MatrixF scores, MatrixF by_class);
void known_encode(const Known *known, MatrixF by_class, MatrixF scores);

static inline const float *known_code(const Known *known, uint32_t vertex) {
    return matrixf_row(known->codes, known->class_of[vertex]);
}
