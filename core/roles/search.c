#include "core/roles/search.h"

#include "core/base/random.h"
#include "core/base/util.h"
#include "core/roles/degree_classes.h"
#include "core/roles/descent.h"
#include "core/roles/diagnosis.h"
#include "core/roles/faint.h"
#include "core/roles/hubs.h"
#include "core/roles/roles.h"
#include "core/roles/vote.h"

enum { FEWEST_GROUPS = 32, SPARE_GROUPS = 8, ROWS_A_GROUP = 3, DOUBLED_ROLES = 48 };
enum { FIRST_ITERATIONS = 8, SAMPLE_A_GROUP = 128, DIRECT_STARTS = 4, DIRECT_ITERATIONS = 30, DIRECT_SAMPLE = 1 << 14 };
static const double MOST_SHARES = 1 << 27; // vertices × groups, past which there are only a few spare groups
enum { MOST_RESTARTS = 3 };
static const double FOUND_AGAIN = 0.9; // the agreement with an earlier search that ends the restarts
// Many roles are seldom of one size. Net merges raise the ARI of 18 countries from 0.45 to 0.54, and of 42 departments
// from 0.47 to 0.51, but lower that of three topics from 0.29 to 0.11.
enum { MANY_ROLES = 16 };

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
    uint32_t wanted;
    KmeansParams first; // with the seed of the attempt in hand
    Pace pace;
    Descent descent;
    Partition trial;
} Search;

static Search search_new(Scratch *scratch, Model *model, MatrixF units, uint32_t wanted, uint64_t seed) {
    Search search = {.run = scratch->run, .model = model, .units = units, .wanted = wanted};
    search.first = search_first_groups(model->rows, units.columns, wanted, seed);
    search.pace = PACE_STEADY;
    search.trial = partition_new(scratch, model->rows, false);
    descent_new(scratch, model, search.first.clusters, &search.descent);
    return search;
}

// The roles of shortest description. Refines `groups`, unless that empties some.
static bool find_shortest(Search *search, Partition *groups, Partition *out) {
    diagnosis_tighten(search->model);
    descent_aim(&search->descent, (Goal){.fewest = 1, .most = ROLES_MAX, .pace = search->pace}, out);
    if (!descent_run(&search->descent, groups, &search->trial)) {
        return false;
    }
    if (search->trial.count == groups->count) {
        partition_copy(&search->trial, groups);
    }
    return hubs_return(search->run, search->model, out);
}

// What follows the shortest description where the model holds.
static bool complete(Search *search, const Diagnosis *diagnosis, const Partition *groups, Partition *roles) {
    Run *run = search->run;
    uint32_t wanted = search->wanted;
    if (!degree_classes_split(run, search->model, search->first.clusters, roles) ||
        (roles->count == 1 && wanted != 1 && !faint_roles(run, search->model, wanted, search->first.seed, roles))) {
        return false;
    }
    if (!wanted || wanted == roles->count) {
        return true;
    }
    if (wanted > roles->count) {
        search->model->net_merges = true;
        diagnosis_loosen(diagnosis, search->model);
    }
    KmeansParams direct = search_direct_groups(wanted, search->first.seed);
    descent_aim(&search->descent, (Goal){.fewest = wanted, .most = wanted, .pace = search->pace}, roles);
    return descent_run(&search->descent, roles->count > wanted ? roles : groups, NULL) &&
           kmeans(run, search->units, &direct, search->trial.label, &search->trial.count) &&
           descent_run(&search->descent, &search->trial, NULL);
}

typedef struct {
    Model model; // as the search left it
    double score;
} Standing;

// A search that ends with one role has only failed to find what the first did.
static Standing standing_of(const Search *search, const Partition *roles) {
    return (Standing){*search->model, roles->count > 1 ? search->descent.score : -INFINITY};
}

// A score under the loosened model is on another scale, and means that the wanted roles were not found unaided.
static bool outranks(const Standing *a, const Standing *b) {
    return a->model.favour_large == b->model.favour_large ? a->score > b->score : a->model.favour_large;
}

// Searches from new starts until one finds the best roles so far again. Those that lose are the rivals. The first
// is brisk, which is enough where the roles are clear, and is passed over if it strays.
static bool confirm(Search *search, const Diagnosis *diagnosis, Partition *best, Rivals *rivals) {
    Scratch scratch = {.run = search->run};
    Partition roles = partition_new(&scratch, best->rows, true), *groups = &rivals->groups;
    Standing leader = standing_of(search, best);
    double agreement = 0;
    for (search->pace = PACE_BRISK; agreement < FOUND_AGAIN && rivals->roles.count < MOST_RESTARTS;
         search->pace = PACE_STEADY) {
        search->first.seed = random_mix(search->first.seed + 1);
        if (!kmeans(search->run, search->units, &search->first, groups->label, &groups->count) ||
            !find_shortest(search, groups, &roles) || !complete(search, diagnosis, groups, &roles) ||
            !partitions_agreement(search->run, best, &roles, NULL, &agreement)) {
            break;
        }
        if (search->pace == PACE_BRISK && agreement < FOUND_AGAIN) {
            continue;
        }
        Standing challenger = standing_of(search, &roles);
        bool wins = outranks(&challenger, &leader);
        divisions_put(&rivals->roles, rivals->roles.count++, wins ? best : &roles);
        if (wins) {
            leader = challenger;
            partition_copy(&roles, best);
        }
    }
    *search->model = leader.model;
    scratch_free(&scratch);
    return run_ok(search->run);
}

bool search_roles(Run *run, Model *model, MatrixF units, uint32_t wanted, uint64_t seed, Partition *groups,
                  Partition *out, Rivals *rivals) {
    Scratch scratch = {.run = run};
    Search search = search_new(&scratch, model, units, wanted, seed);
    Diagnosis diagnosis = {.holds = true}; // one role needs none
    bool found =
        run_ok(run) && find_shortest(&search, groups, out) && (wanted == 1 || diagnose(run, model, out, &diagnosis));
    if (found && diagnosis.holds && complete(&search, &diagnosis, groups, out) && out->count > 1) {
        confirm(&search, &diagnosis, out, rivals);
    }
    scratch_free(&scratch);
    if (!run_ok(run) || diagnosis.holds) {
        return run_ok(run);
    }
    diagnosis_loosen(&diagnosis, model);
    model->net_merges = wanted > MANY_ROLES;
    VoteParams vote = {.wanted = wanted, .most = out->count, .groups = search.first.clusters, .seed = seed};
    return vote_roles(run, model, units, &vote, out, rivals);
}

void search_rehearse(Run *run, Model *model, MatrixF units, uint32_t wanted) {
    Scratch scratch = {.run = run};
    Search search = search_new(&scratch, model, units, wanted, 0);
    partition_new(&scratch, model->rows, true);
    search.trial.count = search.first.clusters;
    memberships_entropy(&search.descent.memberships, NULL, NULL);
    degree_classes_split(run, model, 0, &search.trial);
    faint_rehearse(run, model->rows, model->entries * (model->symmetric ? 1 : 2));
    kmeans(run, units, &search.first, NULL, &search.trial.count);
    scratch_free(&scratch);
    vote_rehearse(run, model, units,
                  &(VoteParams){.wanted = wanted, .most = ROLES_MAX, .groups = search.first.clusters});
}
