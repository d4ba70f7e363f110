// The arrays of a roles job's result. Rows of vertices are in id order.
#pragma once

#include "core/roles/roles.h"
#include "server/data/transfer.h"

#define FACTORS_ARRAY "factors"

// Loading and checking read the tree's counts from the bundle. `shape` matters only to writing and checking.
bool transfer_roles(Transfer *transfer, Roles *roles, const GraphShape *shape);

// What a job that is aligned to this one must know beside its results.
typedef struct {
    uint64_t similarity_params, clustering_params; // hashes of those that say what is wanted, not how it is found
    double noise_level;
} RolesOrigin;

// Loading a result that lacks it leaves the pointer alone.
bool transfer_roles_origin(Transfer *transfer, RolesOrigin **origin);

// With zeros for the vertices that the Flow leaves out.
bool transfer_factors(Transfer *transfer, Matrix factors, const RowSource *source);
