// The arrays of a roles job's result. Rows of vertices are in id order.
#pragma once

#include "core/roles/roles.h"
#include "server/data/transfer.h"

#define FACTORS_ARRAY "factors"

// Loading and checking read the tree's counts from the bundle. `shape` matters only to writing and checking.
bool transfer_roles(Transfer *transfer, Roles *roles, const GraphShape *shape);

// With zeros for the vertices that the Flow leaves out.
bool transfer_factors(Transfer *transfer, Matrix factors);
