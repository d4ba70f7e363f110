// Which vertices of an earlier graph are today's, by id.
#pragma once

#include "core/graph/graph.h"

typedef struct {
    uint32_t count, earlier_count, shared; // vertices today, earlier, and in both
    uint32_t *earlier;                     // today's vertex -> the earlier one, or NO_VERTEX
} VertexMatch;

// Linear in the vertices, but for a binary search wherever one graph has an id that the other lacks.
bool match_vertices(Run *run, const Ids *now, const Ids *before, VertexMatch *out);
void match_free(VertexMatch *match);
