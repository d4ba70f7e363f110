#include "core/roles/descent.h"

#include "core/base/util.h"

#include <math.h>

enum { ROUGH_SWEEPS = 6, FINAL_SWEEPS = 12, PATIENCE = 2 };
static const double LEAST_KEPT = 0.6, LEAST_KEPT_IF_THOROUGH = 0.8; // of the roles, between two refinements

bool descent_new(Scratch *scratch, const Model *model, uint32_t capacity, Descent *out) {
    *out = (Descent){.path = merge_path_new(scratch, capacity),
                     .entropy = scratch_alloc(scratch, capacity + 1, sizeof(double)),
                     .cluster = scratch_alloc(scratch, capacity, sizeof(uint32_t))};
    return memberships_new(scratch, model, capacity, &out->memberships);
}

void descent_aim(Descent *descent, Goal goal, Partition *best) {
    descent->goal = goal;
    descent->best = best;
    descent->score = -INFINITY;
}

static double level_score(const Descent *descent, uint32_t count) {
    const Model *model = descent->memberships.model;
    const MergeLevel *level = &descent->path.levels[count];
    double gain = level->fit - level->label_cost + descent->entropy[count];
    if (descent->goal.coarseness == 0) {
        return gain - model_price(model, count);
    }
    return gain * exp(-descent->goal.coarseness * level->label_cost / model->rows);
}

// Refines, and finds the count that looks best without further refinement.
static bool refine_and_look(Descent *descent, uint32_t sweeps, uint32_t *target) {
    Memberships *m = &descent->memberships;
    if (!memberships_refine(m, sweeps) || !merge_greedily(m->run, m->model, &m->tally, NULL, &descent->path) ||
        !memberships_entropy(m, &descent->path, descent->entropy)) {
        return false;
    }
    *target = MIN(descent->goal.fewest, m->count);
    for (uint32_t count = *target + 1; count <= MIN(descent->goal.most, m->count); count++) {
        if (level_score(descent, count) > level_score(descent, *target)) {
            *target = count;
        }
    }
    return true;
}

// How many refinements a search will take is not known, so each one covers a share of what is left.
static void advance_progress(Run *run) {
    double fraction = atomic_load(&run->fraction);
    run_progress(run, fraction + (DESCENT_LAST_PROGRESS - fraction) / 5);
}

bool descent_run(Descent *descent, const Partition *start, Partition *refined) {
    Memberships *m = &descent->memberships;
    const Goal *goal = &descent->goal;
    double own_best = -INFINITY;
    uint32_t target = 0, setbacks = 0;
    if (!memberships_start(m, start)) {
        return false;
    }
    for (;;) {
        uint32_t foreseen = target;
        bool last = m->count == target || m->count <= goal->fewest;
        uint32_t sweeps = last || goal->thorough ? FINAL_SWEEPS : ROUGH_SWEEPS;
        sweeps /= m->count > DESCENT_WIDE ? 2 : 1;
        if (!refine_and_look(descent, sweeps, &target) || (refined && !memberships_harden(m, refined))) {
            return false;
        }
        refined = NULL;
        advance_progress(m->run);
        if (target == m->count) {
            double score = level_score(descent, m->count);
            setbacks = score > own_best ? 0 : setbacks + 1;
            own_best = fmax(own_best, score);
            if (score > descent->score || descent->score == -INFINITY) {
                descent->score = score;
                memberships_harden(m, descent->best);
            }
            if (!goal->thorough || setbacks == PATIENCE || m->count <= goal->fewest) {
                return run_ok(m->run);
            }
            target--;
        }
        uint32_t count = MAX(target, (uint32_t)(m->count * (goal->thorough ? LEAST_KEPT_IF_THOROUGH : LEAST_KEPT)));
        // When two looks agree on a count that they were free to choose, more of them are unlikely to differ.
        if (target == foreseen && !goal->thorough && (target < goal->most || target > DESCENT_WIDE)) {
            count = target;
        }
        merge_cut(descent->path.pairs, m->count, count, descent->cluster);
        if (!memberships_merge(m, descent->cluster, count)) {
            return false;
        }
    }
}
