#include "core/roles/roles.h"

#include "core/base/random.h"
#include "core/base/scope.h"
#include "core/base/util.h"
#include "core/roles/degree_classes.h"
#include "core/roles/descent.h"
#include "core/roles/exact.h"
#include "core/roles/faint.h"
#include "core/roles/following.h"
#include "core/roles/modularity.h"
#include "core/roles/opposites.h"
#include "core/roles/search.h"
#include "core/roles/tree.h"
#include "core/roles/units.h"

enum { ALWAYS_FEW = 3, RESEEDED_RIVALS = 3, COMPARED_RIVALS = 3 };

// Few enough classes to be a summary of the graph, and not a list of its vertices.
static bool few_classes(const Partition *classes) {
    return classes->count > 0 &&
           (classes->count <= ALWAYS_FEW || classes->count * classes->count <= 3. * classes->rows);
}

static bool all_have_company(const Partition *classes) {
    uint8_t members[EXACT_MOST_CLASSES] = {0};
    uint32_t with_company = 0;
    for (uint32_t row = 0; row < classes->rows && with_company < classes->count; row++) {
        uint8_t *seen = &members[classes->label[row]];
        with_company += *seen == 1;
        *seen = MIN(*seen + 1, 2);
    }
    return classes->count > 0 && with_company == classes->count;
}

static void accept_exact(Stage *stage, const Partition *classes) {
    partition_copy(classes, &stage->roles);
    stage->rivals.roles.count = 0;
    stage->exact = true;
}

// A graph in which the model sees nothing may just be too small for statistics. Without this, a small wheel and a
// set of separate arcs have one role.
static bool try_small_patterns(Stage *stage, Partition *classes) {
    Model bare = stage->model;
    bare.out.weights = bare.in.weights = NULL;
    bool ok = exact_twins(stage->run, &bare, EXACT_MOST_CLASSES, classes) &&
              (few_classes(classes) || exact_equitable(stage->run, &bare, EXACT_MOST_CLASSES, classes));
    if (ok && few_classes(classes)) {
        accept_exact(stage, classes);
    }
    return ok;
}

static bool split_opposites(Stage *stage, Partition *spare) {
    Divisions *rivals = &stage->rivals.roles;
    for (uint32_t i = 0; i < rivals->count; i++) {
        divisions_get(rivals, i, spare);
        opposites_split(stage->run, &stage->model, stage->groups.count, spare);
        divisions_put(rivals, i, spare);
    }
    return opposites_split(stage->run, &stage->model, stage->groups.count, &stage->roles);
}

static bool cluster_by_block_model(Stage *stage) {
    Run *run = stage->run;
    Scratch scratch = {.run = run};
    Partition classes = partition_new(&scratch, stage->roles.rows, false);
    uint32_t wanted = stage->params->roles;
    Model as_given = stage->model;
    as_given.out = stage->flow->out;
    as_given.in = stage->flow->in;
    if (!run_ok(run) || !exact_twins(run, &as_given, MAX(wanted, EXACT_MOST_CLASSES), &classes)) {
        goto cleanup;
    }
    if (classes.count > 0 && (classes.count <= MAX(ALWAYS_FEW, wanted) || (!wanted && all_have_company(&classes)))) {
        accept_exact(stage, &classes);
        partition_copy(&classes, &stage->groups);
        partition_copy(&classes, &stage->rivals.groups);
    } else if (search_roles(run, &stage->model, stage->units, wanted, stage->params->seed, &stage->groups,
                            &stage->roles, &stage->rivals)) {
        stage->judged = true;
        if (stage->roles.count == 1 && wanted != 1) {
            try_small_patterns(stage, &classes);
        } else if (stage->roles.count > 1 && !stage->model.symmetric) {
            split_opposites(stage, &classes);
        }
    }
cleanup:
    scratch_free(&scratch);
    return run_ok(run);
}

static bool find_first_groups(const Stage *stage, uint64_t seed, Partition *out) {
    KmeansParams first = search_first_groups(out->rows, stage->units.columns, stage->params->roles, seed);
    return kmeans(stage->run, stage->units, &first, out->label, &out->count);
}

// The clusterings that see only the factors.
static bool cluster_units(const Stage *stage, uint64_t seed, const Partition *groups, Partition *out) {
    if (stage->params->clustering == CLUSTERING_KMEANS) {
        KmeansParams direct = search_direct_groups(stage->params->roles, seed);
        return kmeans(stage->run, stage->units, &direct, out->label, &out->count);
    }
    partition_copy(groups, out);
    return modularity_cluster(stage->run, stage->units, stage->params->roles, out);
}

static bool cluster(Stage *stage) {
    Rivals *rivals = &stage->rivals;
    uint64_t seed = stage->params->seed;
    if (stage->params->clustering == CLUSTERING_BLOCKMODEL) {
        return cluster_by_block_model(stage) &&
               (rivals->groups.count > 0 || find_first_groups(stage, random_hash(seed, 0), &rivals->groups));
    }
    for (; rivals->roles.count < RESEEDED_RIVALS; rivals->roles.count++) {
        uint64_t other = random_hash(seed, rivals->roles.count);
        bool needs_groups = rivals->groups.count == 0 || stage->params->clustering == CLUSTERING_MODULARITY;
        if ((needs_groups && !find_first_groups(stage, other, &rivals->groups)) ||
            !cluster_units(stage, other, &rivals->groups, &stage->roles)) {
            return false;
        }
        divisions_put(&rivals->roles, rivals->roles.count, &stage->roles);
    }
    return cluster_units(stage, seed, &stage->groups, &stage->roles);
}

bool stage_grow_tree(const Stage *stage, Partition *groups, Partition *roles, RoleTree *tree) {
    uint32_t count = stage->params->roles ? stage->params->roles : MIN(roles->count, ROLES_MAX);
    role_tree_nest(stage->run, stage->units, roles, groups);
    return role_tree_order(stage->run, &stage->model, groups, count, roles, tree);
}

// Takes the rivals through the result's last steps, and compares the first few with it at every count.
static bool measure_stability(Stage *stage, RoleTree *tree) {
    Run *run = stage->run;
    Scratch scratch = {.run = run};
    Divisions *rivals = &stage->rivals.roles;
    Partition roles = partition_new(&scratch, rivals->rows, false),
              groups = partition_new(&scratch, rivals->rows, false);
    if (run_ok(run) && rivals->count == 0) {
        divisions_put(rivals, rivals->count++, &stage->roles);
    }
    uint32_t compared = MIN(rivals->count, COMPARED_RIVALS), wanted = stage->params->roles;
    for (uint32_t i = 0; i < rivals->count && run_ok(run); i++) {
        if (i >= compared && (!wanted || rivals->roles[i] == wanted)) {
            continue;
        }
        RoleTree rival = {0};
        divisions_get(rivals, i, &roles);
        partition_copy(&stage->rivals.groups, &groups);
        if (stage_grow_tree(stage, &groups, &roles, &rival) &&
            (i >= compared || stability_compare(run, tree, &stage->groups, &rival, &groups, i))) {
            divisions_put(rivals, i, &roles);
        }
        role_tree_free(&rival);
    }
    stability_discount(run, rivals, &stage->roles);
    scratch_free(&scratch);
    return run_ok(run);
}

bool stage_judge(Stage *stage) {
    if (stage->exact) {
        partition_trust(&stage->roles);
    } else if (!stage->judged) {
        Scratch scratch = {.run = stage->run};
        Memberships memberships;
        if (memberships_new(&scratch, &stage->model, stage->roles.count, &memberships)) {
            memberships_judge(&memberships, &stage->roles);
        }
        scratch_free(&scratch);
    }
    return run_ok(stage->run);
}

bool stage_open(Scratch *scratch, Stage *stage) {
    uint32_t rows = stage->flow->out.rows, rank = stage->factors.columns;
    stage->units = matrixf_new(scratch, rows, rank);
    stage->groups = partition_new(scratch, rows, false);
    stage->roles = partition_new(scratch, rows, true);
    return units_fill(stage->run, stage->factors, stage->units);
}

// Fills in the first groups and the model.
static bool prepare_search(Scratch *scratch, Stage *stage) {
    uint32_t rows = stage->flow->out.rows;
    stage->rivals = (Rivals){divisions_new(scratch, rows, RIVALS_MOST), partition_new(scratch, rows, false)};
    find_first_groups(stage, stage->params->seed, &stage->groups);
    return model_build(scratch, stage->flow, &stage->groups, &stage->model);
}

bool stage_search(Scratch *scratch, Stage *stage) {
    if (!prepare_search(scratch, stage)) {
        return false;
    }
    run_progress(stage->run, 0.1);
    return cluster(stage);
}

bool stage_conclude(Stage *stage, RoleTree *tree) {
    run_progress(stage->run, DESCENT_LAST_PROGRESS);
    uint32_t found = stage->roles.count;
    if (!stage_grow_tree(stage, &stage->groups, &stage->roles, tree)) {
        return false;
    }
    if (stage->roles.count != found) {
        stage->exact = stage->judged = false;
    }
    return stage_judge(stage) && measure_stability(stage, tree);
}

static bool find_roles(Stage *stage, const Graph *graph, Roles *out) {
    SCOPED(scratch_free) Scratch scratch = {.run = stage->run};
    const RolesPast *past = stage->params->past;
    bool ok = stage_open(&scratch, stage) &&
              (past ? following_find(&scratch, stage, past, &out->tree)
                    : stage_search(&scratch, stage) && stage_conclude(stage, &out->tree)) &&
              role_tree_describe(stage->run, graph, stage->flow, &stage->groups, &stage->roles, out);
    if (ok) {
        *out->basis = model_basis(&stage->model);
        out->basis->drift = past && past->scope < SCOPE_REVIEW ? past->drift : 0;
        run_progress(stage->run, 1);
    }
    return ok;
}

static Roles roles_new(Run *run, uint32_t vertices, const Flow *flow) {
    Roles roles = {.tree = {.isolated = vertices - flow->out.rows, .symmetric = flow->symmetric}};
    roles.group = memory_alloc(run, vertices, sizeof *roles.group);
    roles.confidence = memory_alloc(run, vertices, sizeof *roles.confidence);
    roles.basis = memory_zeroed(run, 1, sizeof *roles.basis);
    for (uint32_t vertex = 0; vertex < vertices && run_ok(run); vertex++) {
        roles.group[vertex] = NO_GROUP;
        roles.confidence[vertex] = 1;
    }
    return roles;
}

bool roles_compute(Run *run, const Graph *graph, const Flow *flow, Matrix factors, const RolesParams *params,
                   Roles *out) {
    *out = (Roles){0};
    if (params->roles > ROLES_MAX) {
        return run_fail(run, ERROR_INVALID, "roles is %u; ask for at most %d", params->roles, ROLES_MAX);
    }
    if (params->clustering == CLUSTERING_KMEANS && params->roles == 0) {
        return run_fail(run, ERROR_INVALID, "kmeans cannot choose the number of roles; give roles, or use blockmodel");
    }
    *out = roles_new(run, graph->edges.rows, flow);
    Stage stage = {.run = run, .flow = flow, .params = params, .factors = factors};
    if (!run_ok(run) || (flow->out.rows > 0 && !find_roles(&stage, graph, out))) {
        roles_free(out);
        return false;
    }
    return true;
}

void roles_free(Roles *roles) {
    role_tree_free(&roles->tree);
    memory_free(roles->group);
    memory_free(roles->confidence);
    memory_free(roles->basis);
    *roles = (Roles){0};
}

// The peak of the steps on tables of `count` groups. Their number of blocks falls as they grow, so no count is the
// worst.
static size_t tables_peak(const Stage *stage, uint32_t count) {
    Run dry = rehearsal_of(stage->run);
    Partition groups = {.rows = stage->model.rows, .count = count};
    role_tree_nest(&dry, stage->units, &groups, &groups);
    role_tree_order(&dry, &stage->model, &groups, 0, NULL, &(RoleTree){0});
    return dry.peak;
}

void roles_rehearse(Run *run, uint32_t vertices, const Flow *flow, Matrix factors, const RolesParams *params) {
    Scratch scratch = {.run = run};
    Stage stage = {.run = run, .flow = flow, .params = params, .factors = factors};
    Roles roles = roles_new(run, vertices, flow);
    stage_open(&scratch, &stage);
    prepare_search(&scratch, &stage);
    uint32_t groups = search_first_groups(flow->out.rows, factors.columns, params->roles, 0).clusters;
    if (params->past) {
        groups = MAX(groups, params->past->roles.tree.groups);
        following_rehearse(&scratch, &stage, MAX(groups, EXACT_MOST_CLASSES));
    }
    size_t tables = 0;
    for (uint32_t count = 1; count <= MAX(groups, EXACT_MOST_CLASSES); count++) {
        size_t peak = tables_peak(&stage, count);
        tables = MAX(tables, peak);
    }
    scratch_alloc(&scratch, 1, tables);
    if (params->clustering == CLUSTERING_BLOCKMODEL) {
        partition_new(&scratch, flow->out.rows, false);
        search_rehearse(run, &stage.model, stage.units, params->roles);
        exact_equitable(run, &stage.model, 0, &stage.roles);
    } else if (params->clustering == CLUSTERING_KMEANS) {
        cluster_units(&stage, 0, NULL, &stage.roles);
    }
    find_first_groups(&stage, 0, &stage.groups);
    stage.groups.count = MAX(groups, EXACT_MOST_CLASSES);
    stage.roles.count = params->roles ? params->roles : groups;
    stage_judge(&stage);
    measure_stability(&stage, &roles.tree);
    role_tree_describe(run, &(Graph){.edges.rows = vertices}, flow, &stage.groups, &stage.roles, &roles);
    scratch_free(&scratch);
}
