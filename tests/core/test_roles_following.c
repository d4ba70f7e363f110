// Both stages, from an earlier result.
#include "core/roles/merge.h"
#include "core/roles/past.h"
#include "tests/support/roles.h"

#include <string.h>

// Enough vertices for the similarity to be followed.
enum { VERTICES = 264, NEW_VERTICES = 6 };
static const RolesModel CYCLE = {.roles = 3, .vertices = VERTICES, .degree = 8, .noise = 0.1, .directed = true};

// The case's own factors, but for the first few rows.
static SimilarityPast past_without(Scratch *scratch, const RolesCase *c, size_t rows) {
    Matrix factors = plain_sum(scratch, c->similarity.factors, 0, c->similarity.factors);
    memset(factors.data, 0, rows * factors.columns * sizeof(double));
    return (SimilarityPast){factors, c->similarity.noise_level, .changed = rows > 0};
}

// How far the similarity that follows `past` is from the case's own.
static double distance_from_fresh(Scratch *scratch, const RolesCase *c, SimilarityPast past, bool followed) {
    SimilarityParams params = default_similarity();
    params.past = &past;
    Similarity now;
    require_ok(scratch->run, similarity_compute(scratch->run, &c->flow, &params, &now));
    assert_int_equal(now.spectrum_count == now.factors.columns, followed); // a search reports spare values
    double distance = plain_distance(plain_outer(scratch, now.factors), plain_outer(scratch, c->similarity.factors));
    similarity_free(&now);
    return distance;
}

static void the_similarity_follows_good_factors_and_drops_bad_ones(void **state) {
    (void)state;
    Run *run = test_run_new(2);
    Scratch scratch = {.run = run};
    RolesCase c = case_of_model(run, CYCLE);
    assert_near(distance_from_fresh(&scratch, &c, past_without(&scratch, &c, 0), true), 0, 1e-3);
    assert_near(distance_from_fresh(&scratch, &c, past_without(&scratch, &c, NEW_VERTICES), true), 0, 1e-2);
    assert_near(distance_from_fresh(&scratch, &c, past_without(&scratch, &c, VERTICES), false), 0, 1e-12);
    SimilarityPast narrow = {random_matrix(&scratch, VERTICES, 1, 0), .changed = true, .review = true};
    assert_near(distance_from_fresh(&scratch, &c, narrow, false), 0, 1e-12);
    scratch_free(&scratch);
    case_free(&c);
    test_run_free(run);
}

typedef struct {
    RolesCase c;
    Found earlier;
    uint32_t role_of_group[ROLES_MAX], vertex[VERTICES];
    float changed[VERTICES];
    RolesPast past;
    RolesParams params;
} Sequel;

// The earlier result is the graph's own, but the first few vertices count as new.
static void sequel_open(Run *run, RolesModel model, RolesParams params, Sequel *s) {
    *s = (Sequel){.c = case_of_model(run, model), .params = params};
    s->earlier = case_solve(run, &s->c, params);
    const RoleTree *tree = &s->earlier.roles.tree;
    merge_cut(tree->merges, tree->groups, tree->count, s->role_of_group);
    for (uint32_t v = 0; v < VERTICES; v++) {
        s->vertex[v] = v < NEW_VERTICES ? NO_VERTEX : v;
        s->changed[v] = v < NEW_VERTICES;
    }
    s->past = (RolesPast){s->earlier.roles, s->role_of_group, s->vertex, .changed = s->changed};
    require(past_assess(&s->c.flow, &params, true, &s->past));
    s->params.past = &s->past;
}

static void sequel_close(Sequel *s) {
    found_free(&s->earlier);
    case_free(&s->c);
}

static void each_scope_and_clustering_keeps_clear_roles_on_any_threads(void **state) {
    (void)state;
    Run *one = test_run_new(1), *three = test_run_new(3);
    for (Scope scope = SCOPE_LOCAL; scope <= SCOPE_RENEW; scope++) {
        Sequel s;
        sequel_open(one, CYCLE, (RolesParams){.roles = 3, .clustering = scope % 3}, &s);
        s.past.scope = scope;
        Found a = case_solve(one, &s.c, s.params), b = case_solve(three, &s.c, s.params);
        require(found_agreement(one, &s.c, &a) > 0.97);
        assert_memory_equal(a.roles.group, b.roles.group, VERTICES * sizeof *a.roles.group);
        assert_memory_equal(a.roles.confidence, b.roles.confidence, VERTICES * sizeof *a.roles.confidence);
        found_free(&a);
        found_free(&b);
        sequel_close(&s);
    }
    test_run_free(one);
    test_run_free(three);
}

static void a_new_vertex_of_the_core_is_told_by_its_degree(void **state) {
    (void)state;
    Run *run = test_run_new(1);
    Sequel s;
    RolesModel model = {.roles = 2, .links = (double[]){36, 6, 6, 1}, .sizes = (uint32_t[]){64, 200}, .degree = 14};
    sequel_open(run, model, (RolesParams){0}, &s);
    for (uint32_t v = 0; v < VERTICES; v += 4) {
        s.vertex[v] = NO_VERTEX;
        s.changed[v] = 1;
    }
    s.past.scope = SCOPE_LOCAL;
    Found found = case_solve(run, &s.c, s.params);
    require(found_agreement(run, &s.c, &found) > 0.95);
    found_free(&found);
    sequel_close(&s);
    test_run_free(run);
}

static void one_role_gives_way_to_faint_ones(void **state) {
    (void)state;
    enum { MANY = 2100 };
    Run *run = test_run_new(2);
    RolesCase c =
        case_of_model(run, (RolesModel){.roles = 3, .vertices = MANY, .degree = 5, .noise = 0.57, .directed = true});
    static uint32_t vertex[MANY];
    static uint16_t group[MANY];
    static float zeros[MANY];
    fill_identity(vertex, MANY);
    RolesPast past = {
        {{.groups = 1, .count = 1}, group, .confidence = zeros}, (uint32_t[]){0}, vertex, zeros, .scope = SCOPE_REVIEW};
    Found found = case_solve(run, &c, (RolesParams){.past = &past});
    require(found.cut.count == 3 && found_agreement(run, &c, &found) > 0.3);
    found_free(&found);
    case_free(&c);
    test_run_free(run);
}

// Reviews or updates three earlier roles that are given by vertex, all of one confidence, after a slight change to
// each.
static Found follow_roles(Run *run, const Sequel *s, uint16_t *roles, float confidence, Scope scope) {
    uint32_t same[VERTICES];
    float confidences[VERTICES], changed[VERTICES], stability[ROLES_MAX] = {0};
    fill_identity(same, VERTICES);
    for (uint32_t v = 0; v < VERTICES; v++) {
        confidences[v] = confidence;
        changed[v] = 0.01F;
    }
    Roles earlier = {{.groups = 3, .count = 3, .stability = stability}, roles, confidences, s->earlier.roles.basis};
    RolesPast past = {earlier, same, same, changed, .scope = scope, .touched = true};
    return case_solve(run, &s->c, (RolesParams){s->params.roles, .past = &past});
}

// The planted roles stand for the earlier ones, and a few vertices' edges speak a little against theirs.
static void a_doubtful_vertex_stays_until_a_review(void **state) {
    (void)state;
    Run *run = test_run_new(1);
    Sequel s;
    sequel_open(run, (RolesModel){.roles = 3, .vertices = VERTICES, .degree = 6, .noise = 0.3, .directed = true},
                (RolesParams){0}, &s);
    uint16_t planted[VERTICES];
    for (uint32_t v = 0; v < VERTICES; v++) {
        planted[v] = s.c.truth[v];
    }
    Found updated = follow_roles(run, &s, planted, 0.4F, SCOPE_LOCAL);
    Found reviewed = follow_roles(run, &s, planted, 0.4F, SCOPE_REVIEW);
    assert_near(found_agreement(run, &s.c, &updated), 1, 1e-9);
    require(reviewed.cut.count == 3 && found_agreement(run, &s.c, &reviewed) < 0.99);
    found_free(&updated);
    found_free(&reviewed);
    sequel_close(&s);
    test_run_free(run);
}

// Refined freely, the role that a merge leaves over would become the new one, and so seem to need no search.
static void a_merge_does_not_hide_a_split(void **state) {
    (void)state;
    Run *run = test_run_new(1);
    for (uint32_t wanted = 0; wanted <= 3; wanted += 3) {
        Sequel s;
        sequel_open(run, (RolesModel){.roles = 3, .vertices = VERTICES, .degree = 10, .noise = 0.2, .directed = true},
                    (RolesParams){.roles = wanted}, &s);
        uint16_t before[VERTICES];
        for (uint32_t v = 0; v < VERTICES; v++) {
            before[v] = s.c.truth[v] < 2 ? 0 : 1 + (v % 7 == 0);
        }
        Found found = follow_roles(run, &s, before, 1, SCOPE_REVIEW);
        require(found_agreement(run, &s.c, &found) > 0.97);
        found_free(&found);
        sequel_close(&s);
    }
    test_run_free(run);
}

static bool follow_both_stages(Run *run, void *context) {
    const Sequel *s = context;
    SimilarityParams solving = default_similarity();
    solving.past = &(SimilarityPast){s->c.similarity.factors, .changed = true};
    Similarity similarity;
    Roles roles = {0};
    bool ok = similarity_compute(run, &s->c.flow, &solving, &similarity) &&
              roles_compute(run, &s->c.graph, &s->c.flow, similarity.factors, &s->params, &roles);
    roles_free(&roles);
    similarity_free(&similarity);
    return ok;
}

static void survives_failed_allocations(void **state) {
    (void)state;
    Run *run = test_run_new(1);
    Sequel s;
    sequel_open(run, CYCLE, (RolesParams){0}, &s);
    assert_int_equal(s.past.scope, SCOPE_LOCAL);
    check_allocation_failures(follow_both_stages, &s);
    sequel_close(&s);
    test_run_free(run);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_similarity_follows_good_factors_and_drops_bad_ones),
        cmocka_unit_test(each_scope_and_clustering_keeps_clear_roles_on_any_threads),
        cmocka_unit_test(a_new_vertex_of_the_core_is_told_by_its_degree),
        cmocka_unit_test(one_role_gives_way_to_faint_ones),
        cmocka_unit_test(a_doubtful_vertex_stays_until_a_review),
        cmocka_unit_test(a_merge_does_not_hide_a_split),
        cmocka_unit_test(survives_failed_allocations),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
