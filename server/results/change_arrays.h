// The arrays that an aligned job adds to its result.
#pragma once

#include "core/lineage/changes.h"
#include "server/data/transfer.h"

#define LINEAGE_ARRAY "lineage"

typedef struct {
    Lineage lineage; // but for `of` and `counterpart`
    Change *rows;
    size_t count;
    Strings gone; // ids
    size_t gone_bytes;
} StoredChanges;

bool transfer_changes(Transfer *transfer, StoredChanges *changes);

// Their sizes, which are all 0 for a job that was not aligned.
StoredChanges changes_measure(const Bundle *result);

// Checks a worker's, for a result that has so many vertices and groups.
bool changes_verify(Transfer *check, size_t vertices, uint32_t groups);
