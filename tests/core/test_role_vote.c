// The vote among searches, and what is measured against other runs.
#include "core/base/random.h"
#include "core/roles/consensus.h"
#include "core/roles/vote.h"
#include "tests/support/roles.h"

static void agreement_is_the_adjusted_rand_index(void **state) {
    (void)state;
    enum { ROWS = 60 };
    Run *run = test_run_new(1);
    uint32_t first[ROWS], second[ROWS];
    Random random = random_stream(1, 0);
    double both = 0, in_first = 0, in_second = 0, found = 0;
    for (uint32_t row = 0; row < ROWS; row++) {
        first[row] = row % 4;
        second[row] = row % 3 ? first[row] : random_below(&random, 5);
        for (uint32_t other = 0; other < row; other++) {
            in_first += first[row] == first[other];
            in_second += second[row] == second[other];
            both += first[row] == first[other] && second[row] == second[other];
        }
    }
    double chance = in_first * in_second / (ROWS * (ROWS - 1.) / 2);
    Partition a = {ROWS, 4, first, NULL}, b = {ROWS, 5, second, NULL};
    require_ok(run, partitions_agreement(run, &a, &b, NULL, &found));
    assert_near(found, (both - chance) / ((in_first + in_second) / 2 - chance), 1e-12);
    test_run_free(run);
}

enum { BALLOTS = 24, LARGE_ROLES = 20 };

// Each ballot names the roles in its own way, joins two of them and misplaces a fifth of the rows. The last row is a
// role by itself.
static void cast_noisy_ballots(const Partition *truth, Divisions *ballots) {
    Random random = random_stream(2, 0);
    for (ballots->count = 0; ballots->count < BALLOTS; ballots->count++) {
        uint32_t b = ballots->count, lost = b % LARGE_ROLES;
        for (uint32_t row = 0; row + 1 < truth->rows; row++) {
            uint32_t role = random_below(&random, 5) ? truth->label[row] : random_below(&random, LARGE_ROLES);
            divisions_at(ballots, b)[row] = (role + (role == lost) + b) % LARGE_ROLES;
        }
        divisions_at(ballots, b)[truth->rows - 1] = LARGE_ROLES;
        ballots->roles[b] = LARGE_ROLES + 1;
    }
}

static void a_consensus_mends_its_ballots_and_keeps_a_tiny_role(void **state) {
    (void)state;
    enum { ROWS = 5000 }; // more than a sample
    Run *run = test_run_new(2);
    Scratch scratch = {.run = run};
    Partition truth = partition_new(&scratch, ROWS, false), found = partition_new(&scratch, ROWS, false);
    Divisions ballots = divisions_new(&scratch, ROWS, BALLOTS);
    require(run_ok(run));
    truth.count = LARGE_ROLES + 1;
    for (uint32_t row = 0; row < ROWS; row++) {
        truth.label[row] = row + 1 < ROWS ? row % LARGE_ROLES : LARGE_ROLES;
    }
    cast_noisy_ballots(&truth, &ballots);
    uint32_t all[BALLOTS];
    fill_identity(all, BALLOTS);
    for (uint32_t wanted = 0; wanted <= LARGE_ROLES; wanted += LARGE_ROLES) {
        Consensus consensus;
        double agreement = 0;
        require_ok(run, consensus_new(&scratch, &ballots, wanted, 0, &consensus) &&
                            consensus_elect(run, &consensus, (Jury){BALLOTS, all}, &ballots, &found) &&
                            partitions_agreement(run, &truth, &found, NULL, &agreement));
        assert_int_equal(found.count, wanted ? wanted : truth.count);
        require(wanted ? agreement > 0.9 : agreement == 1);
    }
    scratch_free(&scratch);
    test_run_free(run);
}

// No block model fits this. Vertices lie on a circle, crowded about some knots, and link to those nearby and to their
// kin.
static RolesCase circle_case(Run *run, uint32_t vertices, uint32_t knots) {
    Random random = random_stream(3, 0);
    double *place = memory_alloc(run, vertices, sizeof *place);
    Arc *arcs = memory_alloc(run, (size_t)vertices * vertices, sizeof *arcs);
    require(place && arcs);
    size_t count = 0;
    for (uint32_t v = 0; v < vertices; v++) {
        place[v] = (v % knots + 0.2 * random_normal(&random)) / knots;
        for (uint32_t w = 0; w < v; w++) {
            double gap = fabs(remainder(place[v] - place[w], 1)), bond = v % 7 == w % 7 ? 3 : 0.6;
            if (w + knots == v || random_uniform(&random) < bond * 100 / vertices * (0.005 + exp(-25 * gap))) {
                arcs[count++] = (Arc){v, w};
            }
        }
    }
    Graph graph = test_graph(run, vertices, arcs, NULL, count, DIRECTION_UNDIRECTED);
    memory_free(place);
    memory_free(arcs);
    return case_of_graph(run, graph, true);
}

typedef struct {
    double agreement, foreseen, sure; // the last is the share of vertices with a confidence over 0.9
} Repeat;

// Also checks that nine in ten of those vertices keep their role.
static Repeat repeat(Run *run, RolesCase *c, RolesParams params) {
    Found first = case_solve(run, c, params);
    params.seed++;
    Found second = case_solve(run, c, params);
    uint32_t vertices = c->graph.edges.rows, sure = 0, kept = 0;
    c->truth = memory_resize(run, c->truth, vertices, sizeof *c->truth);
    require(c->truth && first.cut.count > 2);
    for (uint32_t vertex = 0; vertex < vertices; vertex++) {
        c->truth[vertex] = found_role(&second, vertex);
    }
    for (uint32_t role = 0; role < first.cut.count; role++) {
        uint32_t went[ROLES_MAX] = {0}, most = 0;
        for (uint32_t vertex = 0; vertex < vertices; vertex++) {
            if (found_role(&first, vertex) == role && first.roles.confidence[vertex] > 0.9F) {
                sure++;
                went[c->truth[vertex]]++;
                most = MAX(most, went[c->truth[vertex]]);
            }
        }
        kept += most;
    }
    require(kept >= 0.9 * sure);
    Repeat result = {found_agreement(run, c, &first), first.roles.tree.stability[first.cut.count - 1],
                     (double)sure / vertices};
    found_free(&first);
    found_free(&second);
    return result;
}

static void runs_agree_where_no_model_fits(void **state) {
    (void)state;
    Run *run = test_run_new(2);
    RolesCase c = circle_case(run, 400, 5);
    for (uint32_t wanted = 0; wanted <= 5; wanted += 5) {
        Repeat result = repeat(run, &c, (RolesParams){.roles = wanted});
        require(result.agreement > 0.9 && result.foreseen > 0.9 && result.sure > 0.8);
    }
    case_free(&c);
    test_run_free(run);
}

static void confidence_falls_where_rivals_disagree(void **state) {
    (void)state;
    enum { ROWS = 8 };
    Run *run = test_run_new(1);
    float confidence[ROWS];
    Partition roles = {ROWS, 3, (uint32_t[]){0, 0, 0, 1, 1, 1, 2, 2}, confidence};
    partition_trust(&roles);
    // The first only renames the roles; the second joins the last two.
    Divisions rivals = {ROWS, 2, (uint16_t[]){2, 2, 2, 0, 0, 0, 1, 1, 1, 1, 1, 0, 0, 0, 0, 0}, {3, 2}};
    require_ok(run, stability_discount(run, &rivals, &roles));
    for (size_t row = 0; row < ROWS; row++) {
        assert_near(confidence[row], roles.label[row] == 2 ? 0.5 : 1, 1e-6);
    }
    test_run_free(run);
}

static void a_vote_ignores_the_thread_count(void **state) {
    (void)state;
    enum { VERTICES = 300 };
    Run *one = test_run_new(1), *five = test_run_new(5);
    RolesCase c = circle_case(one, VERTICES, 4);
    Found a = case_solve(one, &c, (RolesParams){0}), b = case_solve(five, &c, (RolesParams){0});
    assert_memory_equal(a.roles.group, b.roles.group, VERTICES * sizeof(uint16_t));
    assert_memory_equal(a.roles.confidence, b.roles.confidence, VERTICES * sizeof(float));
    assert_memory_equal(a.roles.tree.stability, b.roles.tree.stability, a.roles.tree.groups * sizeof(float));
    found_free(&a);
    found_free(&b);
    case_free(&c);
    test_run_free(one);
    test_run_free(five);
}

static bool hold_a_vote(Run *run, void *context) {
    const Flow *flow = &((const RolesCase *)context)->flow;
    uint32_t rows = flow->out.rows;
    Scratch scratch = {.run = run};
    MatrixF units = matrixf_new(&scratch, rows, 1);
    Partition roles = partition_new(&scratch, rows, true);
    Rivals rivals = {divisions_new(&scratch, rows, RIVALS_MOST), partition_new(&scratch, rows, false)};
    for (uint32_t row = 0; row < rows && run_ok(run); row++) {
        units.data[row] = flow->vertex[row] < rows / 2 ? 1 : -1;
    }
    Model model;
    bool ok = run_ok(run) && model_build(&scratch, flow, NULL, &model) &&
              vote_roles(run, &model, units, &(VoteParams){.most = 2, .groups = 2}, &roles, &rivals);
    scratch_free(&scratch);
    return ok;
}

static void a_vote_survives_failed_allocations(void **state) {
    (void)state;
    Run *run = test_run_new(1);
    const Arc arcs[] = {{0, 1}, {0, 2}, {1, 2}, {2, 3}, {3, 4}, {3, 5}, {4, 5}};
    RolesCase c = case_of_graph(run, test_graph(run, 6, arcs, NULL, COUNT_OF(arcs), DIRECTION_UNDIRECTED), true);
    check_allocation_failures(hold_a_vote, &c);
    case_free(&c);
    test_run_free(run);
}

// The squared distance of an unweighted graph's vertex from its role's mean numbers of edges to and from each role.
static double profile_gap(const RolesCase *c, const Found *found, uint32_t vertex) {
    const Csr *a = &c->graph.edges;
    uint32_t role = found_role(found, vertex);
    double gap[2][ROLES_MAX] = {0}, part = 1. / found->cut.roles[role].size, squares = 0;
    for (uint32_t source = 0; source < a->rows; source++) {
        for (uint64_t e = a->offsets[source]; e < a->offsets[source + 1]; e++) {
            uint32_t from = found_role(found, source), to = found_role(found, a->columns[e]);
            gap[0][to] += (source == vertex) - (from == role) * part;
            gap[1][from] += (a->columns[e] == vertex) - (to == role) * part;
        }
    }
    for (uint32_t other = 0; other < found->cut.count; other++) {
        squares += gap[0][other] * gap[0][other] + gap[1][other] * gap[1][other];
    }
    return squares;
}

static void typical_members_are_the_nearest_to_the_profile(void **state) {
    (void)state;
    Run *run = test_run_new(2);
    RolesModel model = {.roles = 3, .vertices = 150, .degree = 8, .noise = 0.2, .directed = true, .heavy_tails = true};
    RolesCase c = case_of_model(run, model);
    require(!c.graph.edges.weights);
    Found found = case_solve(run, &c, (RolesParams){.roles = 3});
    for (uint32_t role = 0; role < found.cut.count; role++) {
        double last = profile_gap(&c, &found, found.cut.roles[role].typical[ROLE_TYPICAL_MEMBERS - 1]);
        uint32_t nearer = 0;
        for (uint32_t row = 0; row < c.flow.out.rows; row++) {
            uint32_t vertex = c.flow.vertex[row];
            nearer += found_role(&found, vertex) == role && profile_gap(&c, &found, vertex) < last * (1 - 1e-5);
        }
        require(nearer < ROLE_TYPICAL_MEMBERS);
    }
    found_free(&found);
    case_free(&c);
    test_run_free(run);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(agreement_is_the_adjusted_rand_index),
        cmocka_unit_test(a_consensus_mends_its_ballots_and_keeps_a_tiny_role),
        cmocka_unit_test(runs_agree_where_no_model_fits),
        cmocka_unit_test(confidence_falls_where_rivals_disagree),
        cmocka_unit_test(a_vote_ignores_the_thread_count),
        cmocka_unit_test(a_vote_survives_failed_allocations),
        cmocka_unit_test(typical_members_are_the_nearest_to_the_profile),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
