#include "core/roles/past.h"

#include <math.h>

// The drift at which roles are reviewed. A log that grows by 0.3% a day then has a review about once a month.
static const double REVIEW_DRIFT = 0.1;
// A role is taken to have this many more edge ends, so that one edge of a tiny role does not set off a review.
static const double SPARE_ENDS = 50;

// So many vertices that have turned to each other may be a new role, however small a part of the graph they are.
enum { FEWEST_IN_A_RING = 8 };

typedef struct {
    double ends, changed;
} Edges;

static double ends_of(const Flow *flow, uint32_t row) {
    return csr_degree(&flow->out, row) + (flow->symmetric ? 0 : csr_degree(&flow->in, row));
}

static bool is_rewired(const RolesPast *past, const Flow *flow, uint32_t row) {
    return past->changed[flow->vertex[row]] > 0.5F;
}

static uint32_t rewired_neighbours(const RolesPast *past, const Flow *flow, const Csr *a, uint32_t row) {
    uint32_t count = 0;
    for (uint64_t e = a->offsets[row]; e < a->offsets[row + 1]; e++) {
        count += is_rewired(past, flow, a->columns[e]);
    }
    return count;
}

// Counts the rewired vertices whose edges to others like them are most of their own, and half of an average vertex's.
static bool has_new_ring(const RolesPast *past, const Flow *flow, double mean_ends) {
    uint32_t members = 0;
    for (uint32_t row = 0; row < flow->out.rows && members < FEWEST_IN_A_RING; row++) {
        if (is_rewired(past, flow, row)) {
            uint32_t within = rewired_neighbours(past, flow, &flow->out, row) +
                              (flow->symmetric ? 0 : rewired_neighbours(past, flow, &flow->in, row));
            members += 2. * within > fmax(ends_of(flow, row), mean_ends);
        }
    }
    return members == FEWEST_IN_A_RING;
}

bool past_assess(const Flow *flow, const RolesParams *params, bool alike, RolesPast *past) {
    const RoleTree *tree = &past->roles.tree;
    Edges all = {0}, by_role[ROLES_MAX] = {0};
    uint32_t had_roles = 0;
    for (uint32_t row = 0; row < flow->out.rows; row++) {
        double ends = ends_of(flow, row);
        double changed = ends * past->changed[flow->vertex[row]];
        uint32_t group = past_group(past, flow, row);
        all = (Edges){all.ends + ends, all.changed + changed};
        if (group != NO_GROUP) {
            Edges *own = &by_role[past->role_of_group[group]];
            *own = (Edges){own->ends + ends, own->changed + changed};
            had_roles++;
        }
    }
    if (had_roles == 0) {
        return false;
    }
    double drift = has_new_ring(past, flow, all.ends / flow->out.rows) ? 1 : all.changed / all.ends;
    for (uint32_t role = 0; role < tree->count; role++) {
        drift = fmax(drift, by_role[role].ends > 0 ? by_role[role].changed / (by_role[role].ends + SPARE_ENDS) : 1);
    }
    past->touched = drift > 0;
    past->drift = drift + (past->roles.basis ? past->roles.basis->drift : 0);
    // A result with a basis has fewer roles than were asked for only if its graph had no more to give.
    bool other_count = params->roles && params->roles != tree->count && (past->touched || !past->roles.basis);
    past->scope = !alike || other_count || tree->symmetric != flow->symmetric ? SCOPE_RENEW
                  : past->drift >= REVIEW_DRIFT                               ? SCOPE_REVIEW
                  : past->roles.basis                                         ? SCOPE_LOCAL
                                                                              : SCOPE_MEASURE;
    return true;
}
