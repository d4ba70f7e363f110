#pragma once

#include "server/tables/table.h"

// Sorts the rows by a value for each index, which is never negative. Equals keep their order.
bool table_order_by(Table *table, const float *values, bool falling);
