// What a ranker learns from: a vertex's candidates in a view, and which of them are its hidden edges, the hits.
#pragma once

#include "core/links/candidates.h"

enum { LESSON_ROWS = 30 }; // a sample of the candidates

typedef struct {
    uint32_t rows, hits; // the hits come first
    uint32_t hidden;     // edges of the vertex, whether they are candidates or not
    uint32_t degree;
    float stands_for[LESSON_ROWS]; // how many candidates
    float masses[LESSON_ROWS];
} Lesson;

// Of the vertices with no hidden edge, which teach only how likely an edge is at all, one in this many is taken.
enum { EMPTY_ONE_IN = 8 };

typedef struct {
    Lesson *at;
    MatrixF signals; // LESSON_ROWS for each
    size_t count, hits;
} Lessons;

static inline MatrixF lesson_signals(const Lessons *lessons, size_t index) {
    return matrixf_rows(lessons->signals, index * LESSON_ROWS, index * LESSON_ROWS + lessons->at[index].rows);
}

// Room for the scout's effort, as long as the Scratch lasts.
Lessons lessons_new(Scratch *scratch, const Scout *scout);

// Adds lessons from one side of the scout's view, up to `most` in all. Measures itself in a rehearsal.
bool lessons_add(Run *run, Lessons *lessons, const Scout *scout, unsigned side, size_t most);
