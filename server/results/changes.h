// The table of what alignment_store found. It is empty for a job that was not aligned.
#pragma once

#include "core/lineage/lineage.h"
#include "server/results/result.h"

#define LINEAGE_COLUMN \
    { "lineage", FIELD_INTEGER, "Stays with the group along a chain of aligned jobs.", .nullable = true }

static inline Cell lineage_cell(uint32_t lineage) {
    return lineage == UNGROUPED ? NULL_CELL : INTEGER_CELL(lineage);
}

// The second is for a tree of groups, and takes "level".
extern const Result CHANGES, CHANGES_BY_LEVEL;
