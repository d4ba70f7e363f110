// Where the known vertices lie together, one that is hidden at random still has known neighbours, and is an easier test
// than the unknown vertices are. Then whole regions are hidden at once, and each vertex counts by how many unknown
// vertices are as far from any label as it then is.
#pragma once

#include "core/labels/known.h"
#include "core/labels/walks.h"

enum { MOST_REGIONS = 4 * FOLDS };

// If they lie together, gives `known` its regions and reaches, which last until `holder` is freed, and new folds and
// likenesses. `position` has a row for each vertex. Can be rehearsed.
bool regions_deal(Scratch *holder, const Walks *walks, MatrixF position, uint64_t seed, Known *known);
