// The vertices that may be suggested for one vertex, and the signals by which they are ranked.
#pragma once

#include "core/linalg/matrix.h"
#include "core/links/ease.h"
#include "core/links/effort.h"
#include "core/links/lists.h"

enum { RIDGES = 2, MAX_SIGNALS = 9 * LANES };

typedef struct {
    uint32_t others[MAX_CANDIDATES]; // by their numbers in the view
    float masses[MAX_CANDIDATES];    // of the walk
    MatrixF signals;                 // a row for each
} Candidates;

typedef struct Finder Finder;

// A view, and all that finds candidates in it.
typedef struct {
    View view;
    Effort effort;
    size_t signals; // for each candidate
    Lists alike;
    Ease ease[2][RIDGES]; // by side
    Finder *finders;      // for each slot of parallel_for
} Scout;

// Lasts as long as the Scratch, and must not move.
void scout_init(Scout *scout, Scratch *scratch, const LinkGraph *graph, Effort effort);

// Makes the view and what follows from it. Measures itself in a rehearsal.
bool scout_look(Run *run, Scout *scout, Hiding hiding);

// They hold until the slot's next call, and the caller may change them. Fewer than the effort allows only if no more
// edges are possible.
Candidates *scout_candidates(const Scout *scout, unsigned slot, uint32_t vertex);
