// Where things lay on an earlier map. A community's frame is its precedent's disc, taken as the unit disc.
#pragma once

#include "core/gne/map/map.h"
#include "core/gne/map/pack.h"

// Where a vertex was in the frame of `community`, or on the rim in its direction. False for a new vertex.
bool recall_vertex(const EarlierMap *earlier, const Hierarchy *tree, uint32_t community, uint32_t vertex, Point *out);

// Puts a parent's children where they were, in the pack's own scale. Returns the radius that the pack had in that
// scale.
double recall_children(const EarlierMap *earlier, const Hierarchy *tree, uint32_t parent, Pack pack);

// If a community has the children that it had, at their sizes, gives them their places again and returns true.
bool recall_unchanged(const EarlierMap *earlier, const Hierarchy *tree, uint32_t community, Map *map);
