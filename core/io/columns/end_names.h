// The names that people give to the two ends of an edge.
#pragma once

#include "core/base/text.h"

// Finds the likeliest pair among `names`, such as Source and Target, from_id and to_id, or protein1 and protein2.
bool find_end_names(const Text *names, size_t count, size_t *source, size_t *target);
