// What the ends of each suggestion share, exactly and whichever way the edges point: their common neighbours or, on a
// two-mode graph, the paths of three steps between them.
#pragma once

#include "core/links/graph.h"
#include "core/links/lists.h"

// One count for each pick of the packed lists. Measures itself in a rehearsal.
bool shared_count(Run *run, const LinkGraph *graph, const Lists *lists, uint32_t *counts);
