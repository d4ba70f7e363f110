// The block model's fast kernels, and the role graph, against plain sums.
#include "core/base/random.h"
#include "core/linalg/elementary.h"
#include "core/roles/memberships.h"
#include "tests/support/roles.h"

enum { VERTICES = 300, GROUPS = 11 };

static void elementary_functions_are_accurate(void **state) {
    (void)state;
    for (int step = -3000; step <= 3000; step++) {
        double x = exp(step / 37.);
        assert_near(vector_log(x), log(x), 1e-12 * (1 + fabs(log(x))));
        assert_near(vector_logf(x), log(x), 1e-6 * (1 + fabs(log(x))));
        float below = -fabsf(step / 151.F);
        assert_near(vector_expf(below) / expf(below), 1, 1e-5);
    }
    require(vector_expf(-1e30F) == 0 && 0 * vector_log(0) == 0 && 0 * vector_logf(0) == 0);
}

typedef struct {
    Scratch scratch;
    RolesCase c;
    Partition groups;
    Model model;
} Fixture;

static void fixture_start(Fixture *f, Direction direction) {
    Run *run = test_run_new(2);
    Graph graph = random_digraph(run, VERTICES, 0.03, 1, 4);
    graph.direction = direction;
    *f = (Fixture){.scratch = {.run = run}, .c = case_of_graph(run, graph, true)};
    f->groups = partition_new(&f->scratch, VERTICES, true);
    require(run_ok(run) && f->c.flow.out.rows == VERTICES);
    f->groups.count = GROUPS;
    for (uint32_t row = 0; row < VERTICES; row++) {
        f->groups.label[row] = row % GROUPS;
    }
    require_ok(run, model_build(&f->scratch, &f->c.flow, &f->groups, &f->model));
    f->model.precision[FACT_DEGREE] = 2;
}

static void fixture_end(Fixture *f) {
    Run *run = f->scratch.run;
    case_free(&f->c);
    scratch_free(&f->scratch);
    test_run_free(run);
}

static double plain_fit(const Model *model, const Tally *tally) {
    double fit = tally_pattern(tally);
    for (size_t r = 0; r < tally->count; r++) {
        const double *facts = tally_facts(tally, r);
        for (size_t way = FACT_SENDS; way <= FACT_TAKES; way++) {
            fit += facts[way] > 0 ? facts[way] * log(facts[way] / (facts[FACT_SENDS] + facts[FACT_TAKES])) : 0;
        }
        fit += model->precision[FACT_DEGREE] * facts[FACT_DEGREE] * facts[FACT_DEGREE] / facts[FACT_ONE] / 2;
    }
    return fit;
}

static double share_of(const Memberships *m, size_t row, size_t role) {
    return shares_at(&m->shares, m->shares.places[row])[role];
}

static double plain_entropy(const Memberships *m, uint32_t count) {
    double entropy = 0;
    for (size_t row = 0; row < m->shares.rows; row++) {
        for (size_t r = 0; r < count; r++) {
            double share = share_of(m, row, r);
            entropy -= share > 0 ? share * log(share) : 0;
        }
    }
    return entropy;
}

static void check_tally(const Memberships *m) {
    const Csr *a = &m->model->out;
    for (size_t cell = 0; cell < (size_t)m->count * m->count; cell++) {
        double sum = 0;
        for (uint32_t row = 0; row < a->rows; row++) {
            for (uint64_t e = a->offsets[row]; e < a->offsets[row + 1]; e++) {
                sum +=
                    csr_weight(a, e) * share_of(m, row, cell / m->count) * share_of(m, a->columns[e], cell % m->count);
            }
        }
        assert_near(m->tally.edges[cell], m->model->scale * sum, 1e-5 * (1 + sum));
    }
}

static void every_level_of_a_merge_path_is_as_predicted(void **state) {
    (void)state;
    for (int variant = 0; variant < 2 * (GROUPS - 1); variant++) {
        Fixture f;
        fixture_start(&f, variant % 2 ? DIRECTION_DIRECTED : DIRECTION_UNKNOWN);
        Run *run = f.scratch.run;
        Memberships m;
        MergePath path = merge_path_new(&f.scratch, GROUPS);
        double entropy[GROUPS + 1];
        uint32_t cluster[GROUPS], left = 1 + variant / 2;
        require_ok(run, memberships_new(&f.scratch, &f.model, GROUPS, &m) && memberships_start(&m, &f.groups) &&
                            memberships_refine(&m, 1) && memberships_tally(&m) &&
                            merge_greedily(run, &f.model, &m.tally, NULL, &path) &&
                            memberships_entropy(&m, &path, entropy));
        double finest = plain_fit(&f.model, &m.tally);
        merge_cut(path.pairs, GROUPS, left, cluster);
        require_ok(run, memberships_merge(&m, cluster, left));
        check_tally(&m);
        assert_near(path.levels[GROUPS].fit - path.levels[left].fit, finest - plain_fit(&f.model, &m.tally), 1e-5);
        assert_near(path.levels[left].label_cost, tally_label_cost(&m.tally), 1e-6);
        assert_near(entropy[left], plain_entropy(&m, left), 1e-3);
        fixture_end(&f);
    }
}

static void check_links(const RolesCase *c, const Found *found) {
    const Csr *a = &c->graph.edges;
    const RoleGraph *cut = &found->cut;
    for (uint32_t cell = 0; cell < cut->count * cut->count; cell++) {
        uint32_t r = cell / cut->count, s = cell % cut->count;
        double weight = 0;
        for (uint32_t vertex = 0; vertex < a->rows; vertex++) {
            for (uint64_t e = a->offsets[vertex]; e < a->offsets[vertex + 1]; e++) {
                uint32_t from = found_role(found, vertex), to = found_role(found, a->columns[e]);
                weight += (from == r && to == s) || (c->flow.symmetric && from == s && to == r) ? a->weights[e] : 0;
            }
        }
        assert_near(cut->links[cell].weight, weight, 1e-9 * weight);
        assert_int_equal(cut->links[cell].present, cut->links[cell].lift >= 1);
    }
}

static void cuts_nest_and_sum_the_uploaded_weights(void **state) {
    (void)state;
    for (int directed = 0; directed <= 1; directed++) {
        Fixture f;
        fixture_start(&f, directed ? DIRECTION_DIRECTED : DIRECTION_UNKNOWN);
        Run *run = f.scratch.run;
        Found found = case_solve(run, &f.c, (RolesParams){.roles = 3});
        const RoleTree *tree = &found.roles.tree;
        require(tree->groups > 10);
        for (uint32_t count = 2; count <= 10; count++) {
            RoleGraph coarser;
            role_graph_free(&found.cut);
            require_ok(run,
                       role_graph_cut(run, tree, count, &found.cut) && role_graph_cut(run, tree, count - 1, &coarser));
            check_links(&f.c, &found);
            for (uint32_t pair = 0; pair < tree->groups * tree->groups; pair++) {
                uint32_t g = pair / tree->groups, h = pair % tree->groups;
                require(found.cut.role_of_group[g] != found.cut.role_of_group[h] ||
                        coarser.role_of_group[g] == coarser.role_of_group[h]);
            }
            role_graph_free(&coarser);
        }
        assert_false(role_graph_cut(run, tree, tree->groups + 1, &(RoleGraph){0}));
        assert_int_equal(run->error.kind, ERROR_INVALID);
        found_free(&found);
        fixture_end(&f);
    }
}

static void densities_count_pairs_of_distinct_vertices(void **state) {
    (void)state;
    Run *run = test_run_new(1);
    // A triangle, each corner of which links to both of two more vertices; and an isolated vertex.
    const Arc arcs[] = {{0, 1}, {0, 2}, {1, 2}, {0, 3}, {0, 4}, {1, 3}, {1, 4}, {2, 3}, {2, 4}};
    RolesCase c = case_of_graph(run, test_graph(run, 6, arcs, NULL, COUNT_OF(arcs), DIRECTION_UNDIRECTED), true);
    Found found = case_solve(run, &c, (RolesParams){0});
    assert_int_equal(found.cut.count, 2);
    const double edges[] = {3, 6, 6, 0};
    for (size_t cell = 0; cell < COUNT_OF(edges); cell++) {
        assert_near(found.cut.links[cell].edges, edges[cell], 0);
        assert_near(found.cut.links[cell].density, edges[cell] > 0, 0);
        assert_near(found.cut.links[cell].lift, (edges[cell] > 0) / 0.9, 1e-12);
    }
    found_free(&found);
    case_free(&c);
    test_run_free(run);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(elementary_functions_are_accurate),
        cmocka_unit_test(every_level_of_a_merge_path_is_as_predicted),
        cmocka_unit_test(cuts_nest_and_sum_the_uploaded_weights),
        cmocka_unit_test(densities_count_pairs_of_distinct_vertices),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
