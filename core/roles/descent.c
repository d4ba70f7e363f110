#include "core/roles/descent.h"

#include "core/base/util.h"

#include <math.h>

// The power of the effective number of roles that divides a coarse score. From 0.33 to 0.38, real graphs match their
// labels about equally well; at 0.15 political blogs have four sides, and at 0.46 an institute has six departments
// of 42.
static const double COARSENESS = 0.37;

typedef struct {
    uint32_t first_sweeps, sweeps, final_sweeps;
    double least_kept; // of the roles, between two refinements
} Effort;

// More sweeps make a vote no steadier. Half as many cost a steady descent 0.007 of ARI on hard planted graphs.
static const Effort EFFORTS[] = {
    [PACE_HASTY] = {1, 2, 3, 0.4}, [PACE_BRISK] = {1, 2, 12, 0.4}, [PACE_STEADY] = {6, 6, 12, 0.6}};

bool descent_new(Scratch *scratch, const Model *model, uint32_t capacity, Descent *out) {
    *out = (Descent){.path = merge_path_new(scratch, capacity),
                     .entropy = scratch_zeroed(scratch, capacity + 1, sizeof(double)),
                     .cluster = scratch_alloc(scratch, capacity, sizeof(uint32_t))};
    return memberships_new(scratch, model, capacity, &out->memberships);
}

void descent_aim(Descent *descent, Goal goal, Partition *best) {
    descent->goal = goal;
    descent->best = best;
    descent->score = -INFINITY;
}

void descent_progress(Run *run, double share) {
    float now = atomic_load(&run->fraction);
    while (!atomic_compare_exchange_weak(&run->fraction, &now, (float)(now + (DESCENT_LAST_PROGRESS - now) * share))) {
    }
}

static double level_score(const Descent *descent, uint32_t count) {
    const Model *model = descent->memberships.model;
    const MergeLevel *level = &descent->path.levels[count];
    double saved = level->fit - level->label_cost + descent->entropy[count] - model_price(model, count);
    return descent->goal.coarse && saved > 0 ? saved * exp(-COARSENESS * level->label_cost / model->rows) : saved;
}

// Finds the count that looks best without further refinement.
static bool look_down(Descent *descent, uint32_t *target) {
    Memberships *m = &descent->memberships;
    const Goal *goal = &descent->goal;
    bool scored = goal->fewest < goal->most || m->count <= goal->most;
    if (!merge_greedily(m->run, m->model, &m->tally, NULL, &descent->path) ||
        (scored && !memberships_entropy(m, &descent->path, descent->entropy))) {
        return false;
    }
    *target = MIN(goal->fewest, m->count);
    for (uint32_t count = *target + 1; count <= MIN(goal->most, m->count); count++) {
        if (level_score(descent, count) > level_score(descent, *target)) {
            *target = count;
        }
    }
    return true;
}

// The memberships have reached their last level.
static bool compete(Descent *descent) {
    double score = level_score(descent, descent->memberships.count);
    if (score <= descent->score && descent->score > -INFINITY) {
        return true;
    }
    descent->score = score;
    return memberships_harden(&descent->memberships, descent->best);
}

bool descent_run(Descent *descent, const Partition *start, Partition *refined) {
    Memberships *m = &descent->memberships;
    const Goal *goal = &descent->goal;
    const Effort *effort = &EFFORTS[goal->pace];
    uint32_t target = 0;
    if (!memberships_start(m, start)) {
        return false;
    }
    for (;; refined = NULL) {
        uint32_t foreseen = target;
        bool last = m->count == target || m->count <= goal->fewest;
        if (!memberships_refine(m, last       ? effort->final_sweeps
                                   : foreseen ? effort->sweeps
                                              : effort->first_sweeps) ||
            (refined && !memberships_harden(m, refined))) {
            return false;
        }
        if (last && goal->pace == PACE_HASTY) {
            return memberships_harden(m, descent->best);
        }
        if (((last || goal->pace == PACE_STEADY) && !memberships_tally(m)) || !look_down(descent, &target)) {
            return false;
        }
        if (last && target == m->count) {
            return compete(descent);
        }
        // When two looks agree on a count that they were free to choose, more of them are unlikely to differ.
        bool sure = target == foreseen && target < goal->most;
        uint32_t count = sure ? target : MAX(target, (uint32_t)(m->count * effort->least_kept));
        merge_cut(descent->path.pairs, m->count, count, descent->cluster);
        if (!memberships_merge(m, descent->cluster, count)) {
            return false;
        }
        if (goal->pace == PACE_STEADY) {
            descent_progress(m->run, 0.1);
        }
    }
}
