// How much is spent on a graph. It follows from the graph's shape alone, so that the memory is known beforehand.
#pragma once

#include "core/links/graph.h"

enum { MAX_CANDIDATES = 256, MAX_NETS = 4, MOST_LESSONS = 16000 };

typedef struct {
    size_t work;       // list entries that a vertex's walk reads
    size_t candidates; // for each vertex
    bool ample;        // whether there is time for the measures of local.h, and for every step of the walk
    size_t regressed;  // vertices of each side that EASE covers; may be 0
    size_t lessons;    // for each side's ranker
    size_t nets;       // in each ranker
} Effort;

Effort effort_for(LinkShape shape, uint32_t k);
