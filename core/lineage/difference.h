// How much the edges of each vertex have changed between two graphs.
#pragma once

#include "core/lineage/match.h"

// For each vertex of `now`, Σ |before - after| / Σ max(before, after) over the weights of its edges, in and out, those
// to vertices that are gone included. It is exactly 0 if none changed, and 1 for a new vertex. Without `weighted`,
// every edge counts as 1. Linear in the edges, but for a binary search at each change.
bool difference_shares(Run *run, const Graph *now, const Graph *before, const VertexMatch *match, bool weighted,
                       float *shares);
void difference_rehearse(Run *run, size_t vertices, size_t earlier_vertices, size_t earlier_edges);
