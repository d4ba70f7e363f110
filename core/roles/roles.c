#include "core/roles/roles.h"

#include "core/base/parallel.h"
#include "core/base/util.h"
#include "core/roles/degree_classes.h"
#include "core/roles/descent.h"
#include "core/roles/exact.h"
#include "core/roles/faint.h"
#include "core/roles/modularity.h"
#include "core/roles/opposites.h"
#include "core/roles/search.h"
#include "core/roles/tree.h"

#include <math.h>

enum { ROW_GRAIN = 4096, ALWAYS_FEW = 3 };

typedef struct {
    Run *run;
    const Flow *flow;
    const RolesParams *params;
    Matrix factors;
    MatrixF units; // the factors' rows, of length 1 or 0
    Model model;
    Partition groups, roles;
    bool exact, judged; // the roles are certain; they have their confidence
} Stage;

static void scale_rows(void *context, size_t begin, size_t end, unsigned slot) {
    (void)slot;
    const Stage *stage = context;
    for (size_t row = begin; row < end; row++) {
        const double *factor = matrix_row(stage->factors, row);
        double largest = 1e-300, squares = 0;
        for (size_t c = 0; c < stage->factors.columns; c++) {
            largest = MAX(largest, fabs(factor[c]));
        }
        double scale = 1 / largest;
        for (size_t c = 0; c < stage->factors.columns; c++) {
            squares += (factor[c] * scale) * (factor[c] * scale);
        }
        scale /= sqrt(MAX(squares, 1));
        for (size_t c = 0; c < stage->factors.columns; c++) {
            matrixf_row(stage->units, row)[c] = fabs(factor[c] * scale) > 1e-12 ? factor[c] * scale : 0;
        }
    }
}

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
    stage->exact = true;
}

// A graph in which the model sees nothing may just be too small for statistics.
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
    } else if (search_roles(run, &stage->model, stage->units, wanted, stage->params->seed, &stage->groups,
                            &stage->roles)) {
        stage->judged = true;
        if (stage->roles.count == 1 && wanted != 1) {
            try_small_patterns(stage, &classes);
        } else if (stage->roles.count > 1) {
            opposites_split(run, &stage->model, stage->groups.count, &stage->roles);
        }
    }
cleanup:
    scratch_free(&scratch);
    return run_ok(run);
}

static bool cluster(Stage *stage) {
    const RolesParams *params = stage->params;
    if (params->clustering == CLUSTERING_KMEANS) {
        KmeansParams direct = search_direct_groups(params->roles, params->seed);
        return kmeans(stage->run, stage->units, &direct, stage->roles.label, &stage->roles.count);
    }
    if (params->clustering == CLUSTERING_MODULARITY) {
        partition_copy(&stage->groups, &stage->roles);
        return modularity_cluster(stage->run, stage->units, params->roles, &stage->roles);
    }
    return cluster_by_block_model(stage);
}

static bool judge(Stage *stage) {
    if (stage->exact) {
        for (uint32_t row = 0; row < stage->roles.rows; row++) {
            stage->roles.confidence[row] = 1;
        }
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

// Fills in the unit rows, their first groups and the model, all in `scratch`.
static bool prepare(Scratch *scratch, Stage *stage) {
    uint32_t rows = stage->flow->out.rows, rank = stage->factors.columns;
    KmeansParams first = search_first_groups(rows, rank, stage->params->roles, stage->params->seed);
    stage->units = matrixf_new(scratch, rows, rank);
    stage->groups = partition_new(scratch, rows, false);
    stage->roles = partition_new(scratch, rows, true);
    parallel_for(stage->run, rows, ROW_GRAIN, scale_rows, stage);
    kmeans(stage->run, stage->units, &first, stage->groups.label, &stage->groups.count);
    return model_build(scratch, stage->flow, &stage->groups, &stage->model);
}

static bool find_roles(Stage *stage, const Graph *graph, Roles *out) {
    Run *run = stage->run;
    Scratch scratch = {.run = run};
    uint32_t wanted = stage->params->roles;
    if (!prepare(&scratch, stage)) {
        goto cleanup;
    }
    run_progress(run, 0.1);
    if (!cluster(stage) || !role_tree_nest(run, stage->units, &stage->roles, &stage->groups)) {
        goto cleanup;
    }
    run_progress(run, DESCENT_LAST_PROGRESS);
    uint32_t found = stage->roles.count;
    if (!role_tree_order(run, &stage->model, &stage->groups, wanted ? wanted : MIN(found, ROLES_MAX), &stage->roles,
                         &out->tree)) {
        goto cleanup;
    }
    if (stage->roles.count != found) {
        stage->exact = stage->judged = false;
    }
    if (judge(stage) && role_tree_describe(run, graph, stage->flow, stage->units, &stage->groups, &stage->roles, out)) {
        run_progress(run, 1);
    }
cleanup:
    scratch_free(&scratch);
    return run_ok(run);
}

static Roles roles_new(Run *run, uint32_t vertices, const Flow *flow) {
    Roles roles = {.tree = {.isolated = vertices - flow->out.rows, .symmetric = flow->symmetric}};
    roles.group = memory_alloc(run, vertices, sizeof *roles.group);
    roles.confidence = memory_alloc(run, vertices, sizeof *roles.confidence);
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
    memory_free(roles->tree.merges);
    memory_free(roles->tree.sizes);
    memory_free(roles->tree.weights);
    memory_free(roles->tree.edges);
    memory_free(roles->tree.typical);
    memory_free(roles->group);
    memory_free(roles->confidence);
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
    prepare(&scratch, &stage);
    uint32_t groups = search_first_groups(flow->out.rows, factors.columns, params->roles, 0).clusters;
    size_t tables = 0;
    for (uint32_t count = 1; count <= MAX(groups, EXACT_MOST_CLASSES); count++) {
        size_t peak = tables_peak(&stage, count);
        tables = MAX(tables, peak);
    }
    scratch_alloc(&scratch, 1, tables);
    if (params->clustering == CLUSTERING_BLOCKMODEL) {
        partition_new(&scratch, flow->out.rows, false);
        search_rehearse(run, flow, &stage.model, stage.units, params->roles);
    } else if (params->clustering == CLUSTERING_KMEANS) {
        cluster(&stage);
    }
    stage.groups.count = MAX(groups, EXACT_MOST_CLASSES);
    stage.roles.count = params->roles ? params->roles : groups;
    judge(&stage);
    role_tree_describe(run, &(Graph){.edges.rows = vertices}, flow, stage.units, &stage.groups, &stage.roles, &roles);
    scratch_free(&scratch);
}
