// Ids are never changed, so a slip such as "ann" for "Ann" makes a second vertex. This points such ids out.
#pragma once

#include "core/graph/graph.h"

#include <jansson.h>

// Counts the ids that differ from an earlier one only in letter case, width, kind of space or a final period.
bool note_look_alikes(Run *run, const Ids *ids, json_t *reading);
