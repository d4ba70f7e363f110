// The job's test of itself: how many hidden edges the suggestions find, beside two simple rules.
#pragma once

#include "core/links/ranker.h"

enum { BY_RANKER, BY_POPULARITY, BY_COMMON_NEIGHBORS, BY_DEGREES, METHODS };

typedef enum {
    VERDICT_TOO_SMALL,
    VERDICT_DEGREES_ALONE, // the suggestions did not clearly beat both BY_POPULARITY and BY_DEGREES
    VERDICT_PREDICTABLE,
} Verdict;

typedef struct {
    uint32_t vertices; // that were tested; each has hidden edges and others
    uint64_t hidden;   // their hidden edges
    // The share of a vertex's hidden edges among its k suggestions, as a mean over vertices. BY_DEGREES is what the
    // ranker would score if each suggestion were swapped for a random vertex of the same degree.
    double recall[METHODS];
    Verdict verdict;
} Exam;

// The rankers, one for each side, must never have seen the edges that the scout's view hides. Measures itself in a
// rehearsal.
bool exam_take(Run *run, const Scout *scout, const Ranker *rankers, uint32_t k, Exam *out);
