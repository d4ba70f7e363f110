// The likeliest missing edges of every vertex.
//
// A walk from the vertex proposes candidates and gives them signals (candidates.h), and a ranker orders them
// (ranker.h). The graph trains that ranker itself, by hiding some of its edges (lessons.h). Each side of a two-mode
// graph has a ranker of its own.
#pragma once

#include "core/links/exam.h"

typedef struct {
    Scout scout;
    Ranker *rankers;
} Linker;

// Learns twice: without the exam's edges, to take the exam, and then from all of them. The linker lasts as long as the
// Scratch, and must not move. This and the next measure themselves in a rehearsal.
bool linker_learn(Linker *linker, Scratch *scratch, const LinkGraph *graph, uint32_t k, uint64_t seed, Exam *exam);

// Fills and packs the lists. A vertex gets k suggestions, unless it has fewer edges left to make.
bool linker_suggest(Run *run, Linker *linker, Lists *lists);
