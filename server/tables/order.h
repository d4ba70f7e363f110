#pragma once

#include "server/tables/table.h"

// Sorts the rows by a key for each index. Equals keep their order, and UINT32_MAX comes last either way.
bool table_order(Table *table, uint32_t (*key)(const void *context, size_t index), const void *context, bool falling);

// A key, or a group, from an array of them.
uint32_t number_at(const void *numbers, size_t index);

// Sorts them by a value that is never negative.
bool table_order_by(Table *table, const float *values, bool falling);
