// Each vertex's most alike vertices, by the cosine of their rows of A D^-1/2: neighbourhoods in which a rare neighbour
// counts for more. Directions are ignored. Only vertices with a neighbour in common are alike at all, so a two-mode
// graph's stay on their side.
#pragma once

#include "core/links/graph.h"
#include "core/links/lists.h"

// Fills and packs the lists. Their cosines are exact, but hubs may cost them a few members: `recall` is the share of
// the exact lists that they hold, on a sample. Measures itself in a rehearsal.
bool alike_find(Run *run, const LinkGraph *graph, uint64_t seed, Lists *lists, double *recall);

// The same at a bounded cost, with no promise: the sums are only over each list's first `depth` members.
bool alike_sketch(Run *run, const LinkGraph *graph, uint32_t depth, Lists *lists);
