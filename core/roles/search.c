#include "core/roles/search.h"

#include "core/base/random.h"
#include "core/base/util.h"
#include "core/roles/degree_classes.h"
#include "core/roles/descent.h"
#include "core/roles/diagnosis.h"
#include "core/roles/exact.h"
#include "core/roles/faint.h"
#include "core/roles/halve.h"
#include "core/roles/hubs.h"
#include "core/roles/roles.h"

#include <string.h>

enum { FEWEST_GROUPS = 32, SPARE_GROUPS = 8, ROWS_A_GROUP = 3, MOST_STARTS = 6, MOST_HALVINGS = 4, DOUBLED_ROLES = 48 };
enum { FIRST_ITERATIONS = 8, SAMPLE_A_GROUP = 128, DIRECT_STARTS = 4, DIRECT_ITERATIONS = 30, DIRECT_SAMPLE = 1 << 14 };
static const double MOST_SHARES = 1 << 27;  // vertices × groups, past which there are only a few spare groups
static const double SMALL_GRAPH_WORK = 2e7; // multiplications a sweep, over all starts
static const double COARSENESS = 0.38;

KmeansParams search_first_groups(size_t rows, uint32_t rank, uint32_t roles, uint64_t seed) {
    size_t clusters = MAX(FEWEST_GROUPS, 2 * MAX(rank, MIN(roles, DOUBLED_ROLES)) + SPARE_GROUPS);
    clusters = MAX(clusters, roles + roles / 2);
    clusters = MIN(clusters, MAX(MAX(FEWEST_GROUPS, roles + SPARE_GROUPS), MOST_SHARES / MAX(rows, 1)));
    clusters = MAX(MIN(clusters, MAX(rows / ROWS_A_GROUP, MIN(rows, SPARE_GROUPS))), MAX(roles, 1));
    return (KmeansParams){.clusters = clusters,
                          .starts = 1,
                          .iterations = FIRST_ITERATIONS,
                          .sample = SAMPLE_A_GROUP * clusters,
                          .seed = seed};
}

KmeansParams search_direct_groups(uint32_t roles, uint64_t seed) {
    return (KmeansParams){.clusters = roles,
                          .starts = roles > FEWEST_GROUPS ? 1 : DIRECT_STARTS,
                          .iterations = DIRECT_ITERATIONS,
                          .sample = MAX(DIRECT_SAMPLE, SAMPLE_A_GROUP * roles),
                          .seed = seed};
}

typedef struct {
    Run *run;
    Model *model;
    MatrixF units;
    KmeansParams first;
    uint32_t starts; // more than one on a small graph
    Descent descent;
    Partition trial;
} Search;

static uint32_t affordable_starts(const Model *model, uint32_t groups) {
    double work = groups * (3. * groups * model->rows + 2. * csr_entries(&model->out));
    return fmin(fmax(SMALL_GRAPH_WORK / work, 1), MOST_STARTS);
}

static bool descend_from_kmeans(Search *search, MatrixF points, KmeansParams params) {
    return kmeans(search->run, points, &params, search->trial.label, &search->trial.count) &&
           descent_run(&search->descent, &search->trial, NULL);
}

static bool restart(Search *search) {
    for (uint32_t start = 1; start < search->starts && run_ok(search->run); start++) {
        search->first.seed = random_mix(search->first.seed + 1);
        descend_from_kmeans(search, search->units, search->first);
    }
    return run_ok(search->run);
}

// More roles than the factors have columns means that stage 1 missed some differences, so there may be more yet.
static bool look_within_roles(Search *search, const Partition *roles) {
    for (uint32_t known = search->units.columns, round = 0; roles->count > known && round < MOST_HALVINGS; round++) {
        known = roles->count;
        if (4 * known > 3 * search->first.clusters ||
            !halve_roles(search->run, search->model, roles, search->first.clusters, search->first.seed + round,
                         &search->trial) ||
            !descent_run(&search->descent, &search->trial, NULL)) {
            break;
        }
    }
    return run_ok(search->run);
}

// The factors' unit rows say nothing of degree, so groups made from them can miss a core and its periphery.
static bool descend_from_degrees(Search *search) {
    Partition *trial = &search->trial;
    if (!exact_equitable(search->run, search->model, MIN(search->first.clusters, EXACT_MOST_CLASSES), trial)) {
        return false;
    }
    if (trial->count <= 1) {
        trial->count = 1;
        memset(trial->label, 0, trial->rows * sizeof *trial->label);
        degree_classes_split(search->run, search->model, search->first.clusters, trial);
    }
    return run_ok(search->run) && (trial->count == 1 || descent_run(&search->descent, trial, NULL));
}

static bool find_shortest(Search *search, Partition *groups, Partition *out) {
    descent_aim(&search->descent, (Goal){.fewest = 1, .most = ROLES_MAX, .thorough = search->starts > 1}, out);
    if (!descent_run(&search->descent, groups, &search->trial)) {
        return false;
    }
    if (search->trial.count == groups->count) {
        partition_copy(&search->trial, groups);
    }
    Diagnosis first = {0};
    if (search->starts > 1 && out->count > 1 && !diagnose(search->run, search->model, out, &first)) {
        return false;
    }
    return (first.holds || restart(search)) && descend_from_degrees(search) && look_within_roles(search, out) &&
           hubs_return(search->run, search->model, out);
}

static bool find_coarse(Search *search, Partition *roles) {
    Goal goal = {.fewest = 2, .most = roles->count, .coarseness = COARSENESS, .thorough = search->starts > 1};
    descent_aim(&search->descent, goal, roles);
    search->descent.score = model_price(search->model, 1); // roles that melt under the looser model replace nothing
    return descent_run(&search->descent, roles, NULL) && restart(search);
}

static bool find_given(Search *search, uint32_t wanted, uint64_t seed, const Partition *groups, Partition *roles) {
    descent_aim(&search->descent, (Goal){.fewest = wanted, .most = wanted, .thorough = search->starts > 1}, roles);
    return descent_run(&search->descent, roles->count > wanted ? roles : groups, NULL) &&
           descend_from_kmeans(search, search->units, search_direct_groups(wanted, seed)) && restart(search);
}

// With so many roles, one descent is all that is worth its time.
static bool find_many(Search *search, uint32_t wanted, const Partition *groups, Partition *roles) {
    diagnosis_loosen(&(Diagnosis){0}, search->model);
    descent_aim(&search->descent, (Goal){.fewest = wanted, .most = wanted}, roles);
    return descent_run(&search->descent, groups, NULL);
}

static bool find_by_diagnosis(Search *search, uint32_t wanted, uint64_t seed, Partition *groups, Partition *roles) {
    Run *run = search->run;
    Model *model = search->model;
    Diagnosis diagnosis;
    if (!find_shortest(search, groups, roles) || !diagnose(run, model, roles, &diagnosis) ||
        (diagnosis.holds && !degree_classes_split(run, model, search->first.clusters, roles)) ||
        (roles->count == 1 && wanted != 1 && !faint_roles(run, model, wanted, seed, roles))) {
        return false;
    }
    if (diagnosis.holds && (!wanted || wanted == roles->count)) {
        return true;
    }
    if (!diagnosis.holds || wanted > roles->count) {
        diagnosis_loosen(&diagnosis, model);
    }
    return wanted ? find_given(search, wanted, seed, groups, roles) : find_coarse(search, roles);
}

static Search search_new(Scratch *scratch, Model *model, MatrixF units, uint32_t wanted, uint64_t seed) {
    Search search = {.run = scratch->run, .model = model, .units = units};
    search.first = search_first_groups(model->rows, units.columns, wanted, seed);
    search.trial = partition_new(scratch, model->rows, true);
    descent_new(scratch, model, search.first.clusters, &search.descent);
    return search;
}

bool search_roles(Run *run, Model *model, MatrixF units, uint32_t wanted, uint64_t seed, Partition *groups,
                  Partition *out) {
    Scratch scratch = {.run = run};
    Search search = search_new(&scratch, model, units, wanted, seed);
    search.starts = affordable_starts(model, search.first.clusters);
    bool ok = run_ok(run) && (wanted > DESCENT_WIDE ? find_many(&search, wanted, groups, out)
                                                    : find_by_diagnosis(&search, wanted, seed, groups, out));
    scratch_free(&scratch);
    return ok;
}

void search_rehearse(Run *run, const Flow *flow, Model *model, MatrixF units, uint32_t wanted) {
    Scratch scratch = {.run = run};
    Search search = search_new(&scratch, model, units, wanted, 0);
    search.trial.count = search.first.clusters;
    memberships_entropy(&search.descent.memberships, NULL, NULL);
    degree_classes_split(run, model, 0, &search.trial);
    exact_equitable(run, model, 0, &search.trial);
    faint_rehearse(run, model->rows, flow->entries * (flow->symmetric ? 1 : 2));
    descend_from_kmeans(&search, units, search.first);
    scratch_free(&scratch);
}
