// The vertices that are new, gone, or in a group of another lineage than before.
#pragma once

#include "core/lineage/lineage.h"

typedef enum { CHANGE_MOVED, CHANGE_NEW, CHANGE_GONE, CHANGE_KINDS } ChangeKind;

// Stored, as it is.
typedef struct {
    uint16_t kind;
    uint16_t corrected; // 1 if it moved only because it had been misplaced
    uint32_t vertex;    // today's; or if it is gone, its position among those that are
    uint32_t from, to;  // its smallest group earlier and today, or UNGROUPED
    float clarity;      // 0 unless it moved
} Change;

// How clearly, from 0 to 1, today's `vertex` belongs in the group `to` rather than in `from`. Both are today's groups,
// at the first level where it moved. `from` is UNGROUPED if the group that it left has ended, and `to` if it has none.
typedef struct {
    float (*of)(const void *context, uint32_t vertex, uint32_t from, uint32_t to);
    const void *context;
    const bool *misplaced; // by earlier vertex: its move is a correction; NULL if the job cannot tell
} Clarity;

typedef struct {
    Change *rows; // moved at any level, clearest first; then new; then gone
    uint32_t count;
    uint32_t *gone;               // earlier vertices
    uint32_t tally[CHANGE_KINDS]; // at level 1
} Changes;

// It rehearses itself.
bool changes_find(Run *run, const VertexMatch *match, const Lineage *lineage, Clarity clarity, Changes *out);
void changes_free(Changes *changes);
