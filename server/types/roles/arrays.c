#include "server/types/roles/arrays.h"

#include <float.h>
#include <math.h>

static const double LARGEST_IN_BASIS = 1000; // far above any precision

static bool transfer_facts(Transfer *transfer, RoleTree *tree) {
    enum { GROUPS, COUNT, ISOLATED, SYMMETRIC, FACTS };
    const uint32_t *facts = (uint32_t[FACTS]){tree->groups, tree->count, tree->isolated, tree->symmetric};
    const Stored *stored = STORED({"facts", ROWS(facts, FACTS, 1)});
    if (!transfer_arrays(transfer, stored) ||
        (transfer->checking && !transfer_arrays(&(Transfer){.bundle = transfer->bundle}, stored))) {
        return false;
    }
    if (transfer->bundle) {
        *tree = (RoleTree){facts[GROUPS], facts[COUNT], facts[ISOLATED], .symmetric = facts[SYMMETRIC]};
    }
    return true;
}

// A sum of finite weights may be infinite.
bool transfer_roles(Transfer *transfer, Roles *roles, const GraphShape *shape) {
    RoleTree *tree = &roles->tree;
    if (!transfer_facts(transfer, tree)) {
        return false;
    }
    size_t groups = tree->groups;
    return transfer_arrays(
        transfer,
        STORED({"merges", ROWS(tree->merges, groups ? groups - 1 : 0, 2)}, {"sizes", ROWS(tree->sizes, groups, 1)},
               {"block_weights", ROWS(tree->weights, groups * groups, 1), HOLDS_DOUBLES, 0, INFINITY},
               {"block_edges", ROWS(tree->edges, groups * groups, 1), HOLDS_DOUBLES, 0, 2 * (double)shape->edges},
               {"typical", ROWS(tree->typical, groups, ROLE_TYPICAL_MEMBERS)},
               {"role_typical", ROWS(tree->role_typical, tree->count, ROLE_TYPICAL_MEMBERS), .added = true},
               {"fit", ROWS(tree->fit, groups, 1), HOLDS_FLOATS, 0, FLT_MAX, .added = true},
               {"stability", ROWS(tree->stability, groups, 1), HOLDS_FLOATS, 0, 1, .added = true},
               {"basis", ROWS(roles->basis, 1, 1), HOLDS_DOUBLES, 0, LARGEST_IN_BASIS, .added = true},
               {"group", ROWS(roles->group, shape->vertices, 1)},
               {"confidence", ROWS(roles->confidence, shape->vertices, 1), HOLDS_FLOATS, 0, 1}));
}

bool transfer_roles_origin(Transfer *transfer, RolesOrigin **origin) {
    return transfer_arrays(transfer, STORED({"origin", ROWS(*origin, 1, 1), .added = true}));
}

bool transfer_factors(Transfer *transfer, Matrix factors, const RowSource *source) {
    return transfer_arrays(transfer, STORED({FACTORS_ARRAY, ROWS(factors.data, factors.rows, factors.columns),
                                             HOLDS_DOUBLES, -DBL_MAX, DBL_MAX, .source = source, .large = true}));
}
