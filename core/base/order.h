// A stable sort. Degrees and confidences are full of ties, which make an in-place sort several times slower.
#pragma once

#include "core/base/run.h"

#include <stddef.h>

// Sorts by rising key, moving both.
bool order_by_keys(Run *run, uint32_t *keys, uint32_t *items, size_t count);
