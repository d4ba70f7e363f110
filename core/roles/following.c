#include "core/roles/following.h"

#include "core/base/scope.h"
#include "core/base/util.h"
#include "core/linalg/small.h"
#include "core/roles/centres.h"
#include "core/roles/descent.h"
#include "core/roles/diagnosis.h"
#include "core/roles/inertia.h"

#include <math.h>
#include <string.h>

// A vertex that only inertia kept in its role has less confidence than this, and so yields at the next review. Without
// that, a growing planted graph keeps its early mistakes, and ends at an ARI of 0.90 where a fresh job has 0.96.
static const double LIKELY = 0.5;
// Where the block model does not hold, the share by which wholly different roles must score higher: about what chance
// puts between two searches.
static const double MARGIN = 0.05;

// More roles nearly always score higher there, so a chain would keep the most that it ever had. Hence roles also yield
// to a vote that is sure of others: if they are this far from it, plus this many times as far as any rival is. Without
// that, political blogs keep four roles where every fresh job finds the two sides.
static const double FAR = 0.2, REACHES = 3;

typedef struct {
    Stage *stage;
    const RolesPast *past;
    Model model; // the stage's, as moves and scores see it
    Inertia inertia;
    Partition kept; // the earlier roles, with the new rows placed
    bool *marks;    // of the rows that may move
} Following;

static Following following_new(Scratch *scratch, Stage *stage, const RolesPast *past) {
    uint32_t rows = stage->flow->out.rows;
    return (Following){stage, past,
                       .inertia = {stage->run, NULL, stage->units, partition_new(scratch, rows, false),
                                   scratch_zeroed(scratch, rows, sizeof(bool))},
                       .kept = partition_new(scratch, rows, false),
                       .marks = scratch_zeroed(scratch, rows, sizeof(bool))};
}

// Each row gets its earlier group, or if it had none, the one with the nearest mean. `groups` may be f->kept.
static bool inherit(Following *f, Partition *groups) {
    const Stage *stage = f->stage;
    const RolesPast *past = f->past;
    const RoleTree *tree = &past->roles.tree;
    SCOPED(scratch_free) Scratch scratch = {.run = stage->run};
    uint16_t *kind = scratch_alloc(&scratch, groups->rows, sizeof *kind);
    Leanings none = {kind, small_zeroed(&scratch, 1, tree->groups)};
    groups->count = tree->groups + 1;
    f->inertia.earlier.count = tree->count + 1;
    for (uint32_t row = 0; row < groups->rows && run_ok(stage->run); row++) {
        uint32_t group = past_group(past, stage->flow, row);
        kind[row] = group == NO_GROUP ? 0 : LEANING_FIXED;
        groups->label[row] = group == NO_GROUP ? tree->groups : group;
        f->inertia.earlier.label[row] = group == NO_GROUP ? tree->count : past->role_of_group[group];
    }
    if (!centres_assign(stage->run, stage->units, &none, groups)) {
        return false;
    }
    memmove(f->kept.label, groups->label, groups->rows * sizeof *groups->label);
    return partition_relabel(stage->run, &f->kept, past->role_of_group, tree->count) &&
           partition_relabel(stage->run, groups, NULL, tree->groups);
}

// Readies the inertia. A block model that holds is blind to degree, which may be all that tells a core from its
// periphery, so it is made to heed that as far as it tells `roles` apart.
static bool choose_evidence(Following *f, const Partition *roles) {
    const Stage *stage = f->stage;
    f->model = stage->model;
    for (uint32_t row = 0; row < roles->rows && f->model.favour_large && run_ok(stage->run); row++) {
        uint32_t vertex = f->past->earlier[stage->flow->vertex[row]];
        f->inertia.firm[row] =
            vertex != NO_VERTEX && (f->past->scope < SCOPE_REVIEW || f->past->roles.confidence[vertex] >= LIKELY);
    }
    f->inertia.model = stage->params->clustering == CLUSTERING_BLOCKMODEL ? &f->model : NULL;
    return !f->model.favour_large || diagnosis_heed_degree(stage->run, roles, &f->model);
}

static bool move_touched(Following *f) {
    const Flow *flow = f->stage->flow;
    for (uint32_t row = 0; row < f->kept.rows; row++) {
        f->marks[row] = f->past->changed[flow->vertex[row]] > 0;
    }
    return !f->past->touched || (choose_evidence(f, &f->kept) && inertia_settle(&f->inertia, f->marks, &f->kept));
}

// A vertex whose edges and role are as they were keeps its confidence. Any other gets the model's, scaled down as far
// as the model overrates those who stayed in that role.
static bool carry_confidence(const Following *f) {
    const Stage *stage = f->stage;
    const RolesPast *past = f->past;
    const Partition *roles = &stage->roles;
    struct {
        double earlier, foreseen;
    } by_role[ROLES_MAX] = {0};
    memset(f->marks, 0, roles->rows * sizeof *f->marks);
    if (!inertia_mark_strays(&f->inertia, roles, f->marks)) {
        return false;
    }
    for (uint32_t row = 0; row < roles->rows; row++) {
        f->marks[row] |= past_group(past, stage->flow, row) == NO_GROUP;
        if (!f->marks[row]) {
            by_role[roles->label[row]].earlier += past->roles.confidence[past->earlier[stage->flow->vertex[row]]];
            by_role[roles->label[row]].foreseen += roles->confidence[row];
        }
    }
    for (uint32_t row = 0; row < roles->rows; row++) {
        uint32_t vertex = stage->flow->vertex[row], role = roles->label[row];
        float *confidence = &roles->confidence[row];
        if (!f->marks[row] && past->changed[vertex] == 0) {
            *confidence = past->roles.confidence[past->earlier[vertex]];
        } else if (by_role[role].earlier < by_role[role].foreseen) {
            *confidence *= (float)(by_role[role].earlier / by_role[role].foreseen);
        }
    }
    return true;
}

static bool update(Scratch *scratch, Following *f, RoleTree *tree) {
    Stage *stage = f->stage;
    const Roles *earlier = &f->past->roles;
    if (!model_restore(scratch, stage->flow, earlier->basis, &stage->model) || !inherit(f, &stage->groups) ||
        !move_touched(f)) {
        return false;
    }
    partition_copy(&f->kept, &stage->roles);
    if (!stage_grow_tree(stage, &stage->groups, &stage->roles, tree) || !stage_judge(stage)) {
        return false;
    }
    memcpy(tree->stability, earlier->tree.stability, tree->groups * sizeof *tree->stability);
    return carry_confidence(f);
}

// Joins the roles that no longer differ by enough to pay for their parameters.
static bool join_alike(const Following *f, Partition *roles) {
    Run *run = f->stage->run;
    SCOPED(scratch_free) Scratch scratch = {.run = run};
    uint32_t count = roles->count, left = count;
    Tally tally = tally_new(&scratch, count);
    MergePath path = merge_path_new(&scratch, count);
    uint32_t *cluster = scratch_alloc(&scratch, count, sizeof *cluster);
    if (!tally_partition(run, &f->model, roles, &tally) || !merge_greedily(run, &f->model, &tally, NULL, &path)) {
        return false;
    }
    while (left > 1 && path.levels[left].fit - path.levels[left - 1].fit <
                           model_price(&f->model, left) - model_price(&f->model, left - 1)) {
        left--;
    }
    merge_cut(path.pairs, count, left, cluster);
    return partition_relabel(run, roles, cluster, left);
}

// The description length that these roles save, once they are refined freely. Those that are alike are joined first, or
// the one that a merge has left over would drift to where a role has split, and earn as much as if it had been there.
static double score(const Following *f, const Partition *roles, bool coarse) {
    SCOPED(scratch_free) Scratch scratch = {.run = f->stage->run};
    Partition refined = partition_new(&scratch, roles->rows, false);
    refined.count = roles->count;
    Descent descent;
    if (descent_new(&scratch, &f->model, roles->count, &descent)) {
        partition_copy(roles, &refined);
    }
    if (join_alike(f, &refined)) {
        descent_aim(&descent, (Goal){refined.count, refined.count, coarse, PACE_BRISK}, &refined);
        descent_run(&descent, &refined, NULL);
    }
    return descent.score;
}

// How far the search's roles are from the furthest of its rivals, as 1 less their agreement.
static double rivals_reach(const Stage *stage) {
    SCOPED(scratch_free) Scratch scratch = {.run = stage->run};
    Partition rival = partition_new(&scratch, stage->roles.rows, false);
    double reach = 0, agreement = 1;
    for (uint32_t i = 0; i < stage->rivals.roles.count && run_ok(stage->run); i++) {
        divisions_get(&stage->rivals.roles, i, &rival);
        partitions_agreement(stage->run, &stage->roles, &rival, NULL, &agreement);
        reach = fmax(reach, 1 - agreement);
    }
    return reach;
}

// On a real graph the block model now and then seems to hold, at thrice the roles that a vote gives. So its first such
// verdict after a vote, and roles that are over twice a vote's, are scored as a ballot would be.
static bool doubts_a_high_count(const Following *f) {
    const RoleBasis *earlier = f->past->roles.basis;
    return f->model.favour_large ? earlier && earlier->favour_large == 0 : f->kept.count > 2 * f->stage->roles.count;
}

static bool found_is_better(const Following *f) {
    const Partition *found = &f->stage->roles;
    double agreement = 0;
    if (!partitions_agreement(f->stage->run, found, &f->kept, NULL, &agreement)) {
        return false;
    }
    if (!f->model.favour_large && 1 - agreement > FAR + REACHES * rivals_reach(f->stage)) {
        return true;
    }
    bool coarse = doubts_a_high_count(f);
    double standing = score(f, &f->kept, coarse), margin = f->model.favour_large ? 0 : MARGIN * (1 - agreement);
    // Roles that save nothing have no claim. That includes faint ones, which only the search can see.
    return standing <= 0 || score(f, found, coarse) > standing * (1 + margin);
}

// What the search found is what a fresh job would give, and so the first of the rivals.
static void add_rival(Stage *stage, Partition *spare) {
    Divisions *rivals = &stage->rivals.roles;
    if (rivals->count > 0 && rivals->count < RIVALS_MOST) {
        divisions_get(rivals, 0, spare);
        divisions_put(rivals, rivals->count, spare);
    }
    divisions_put(rivals, 0, &stage->roles);
    rivals->count = MIN(rivals->count + 1, RIVALS_MOST);
}

// A vertex that the search's roles would move goes back, unless its edges agree.
static bool take_found(Following *f) {
    Partition *found = &f->stage->roles;
    return inertia_mark_strays(&f->inertia, found, f->marks) && inertia_settle(&f->inertia, f->marks, found);
}

// Leaves the earlier roles or the search's in the stage.
static bool choose_roles(Following *f) {
    Stage *stage = f->stage;
    Scope scope = f->past->scope;
    add_rival(stage, &f->kept);
    if (!inherit(f, &f->kept) || !choose_evidence(f, &stage->roles)) {
        return false;
    }
    if (scope == SCOPE_RENEW || (scope == SCOPE_REVIEW && found_is_better(f))) {
        return take_found(f);
    }
    bool ok = false;
    if (scope == SCOPE_MEASURE) {
        ok = move_touched(f);
    } else {
        memset(f->marks, true, f->kept.rows * sizeof *f->marks);
        ok = (stage->params->roles || !f->inertia.model || join_alike(f, &f->kept)) &&
             inertia_settle(&f->inertia, f->marks, &f->kept);
    }
    partition_copy(&f->kept, &stage->roles);
    return ok;
}

static bool review(Scratch *scratch, Following *f, RoleTree *tree) {
    Stage *stage = f->stage;
    if (!stage_search(scratch, stage)) {
        return false;
    }
    if (!stage->exact || f->past->scope == SCOPE_MEASURE) {
        if (!choose_roles(f)) {
            return false;
        }
        // As after a vote, the rivals alone give the confidence where the model does not hold.
        stage->exact = false;
        stage->judged = !stage->model.favour_large;
        partition_trust(&stage->roles);
    }
    return stage_conclude(stage, tree);
}

bool following_find(Scratch *scratch, Stage *stage, const RolesPast *past, RoleTree *tree) {
    Following f = following_new(scratch, stage, past);
    return run_ok(stage->run) && (past->scope == SCOPE_LOCAL ? update : review)(scratch, &f, tree);
}

void following_rehearse(Scratch *scratch, Stage *stage, uint32_t groups) {
    Following f = following_new(scratch, stage, stage->params->past);
    inherit(&f, &f.kept);
    f.kept.count = groups;
    f.inertia.earlier.count = groups + 1;
    choose_evidence(&f, &f.kept);
    inertia_settle(&f.inertia, NULL, &f.kept);
    score(&f, &f.kept, false);
}
