// Which changes of role are corrections, on earlier roles that are written out.
#include "core/base/scope.h"
#include "core/roles/corrections.h"
#include "tests/support/roles.h"

// Vertex v was in role v % ROLES, and only SUSPECT has edges. Each role sent SENT edges to the next, and no others.
enum { ROLES = 4, VERTICES = 40, SUSPECT = 0, SENT = 100, MOST_EDGES = 4, STAYS = ROLES };

typedef struct {
    uint32_t targets[MOST_EDGES], target_count;
    uint32_t source; // of one edge to it, unless that is SUSPECT
    float confidence;
    uint32_t today;
    uint32_t merged; // this role has joined the next
    bool corrected;
} Case;

static const Case CASES[] = {
    {{1, 5}, 2, SUSPECT, 0.6F, 2, STAYS, false},        // its edges were those of role 0
    {{1, 3}, 2, SUSPECT, 0.6F, 2, STAYS, true},         // and these of role 2 as much
    {{1, 3}, 2, SUSPECT, 0.999F, 2, STAYS, false},      // the earlier job knew more than its edges show
    {{1, 3}, 2, SUSPECT, 0.6F, 1, STAYS, false},        // but they ruled out role 1
    {{1, 3}, 2, SUSPECT, 0.6F, 0, STAYS, false},        // it has not moved
    {{1, 3}, 2, SUSPECT, 0.6F, NO_GROUP, STAYS, false}, // it is isolated now
    {{1, 3}, 2, SUSPECT, 0.6F, 2, 1, true},             // role 2 is the second source of today's
    {{1, 2}, 2, SUSPECT, 0.6F, 2, 1, true},             // and role 1 the first
    {{1, 3}, 2, 3, 0.6F, 2, STAYS, false},              // an edge in settled it
    {{1}, 1, 1, 0.6F, 2, STAYS, true},                  // or raised the doubt
};

static bool is_corrected(Run *run, const Case *c, bool *corrected) {
    uint16_t same[ROLES], was[VERTICES], is[VERTICES];
    uint32_t vertex[VERTICES], columns[MOST_EDGES + 1];
    uint64_t offsets[VERTICES + 1] = {0};
    float confidence[VERTICES];
    Role roles[ROLES];
    RoleLink links[ROLES * ROLES] = {0};
    for (uint32_t r = 0; r < ROLES; r++) {
        same[r] = r;
        roles[r] = (Role){VERTICES / ROLES, .degree_out = SENT * ROLES / (double)VERTICES};
        roles[r].degree_in = roles[r].degree_out;
        links[r * ROLES + (r + 1) % ROLES].edges = SENT;
    }
    for (uint32_t v = 0; v < VERTICES; v++) {
        vertex[v] = v;
        confidence[v] = c->confidence;
        was[v] = v % ROLES;
        is[v] = v == SUSPECT ? c->today : v % ROLES + (was[v] == c->merged);
        offsets[v + 1] = offsets[v] + (v == SUSPECT ? c->target_count : v == c->source);
        for (uint64_t e = offsets[v]; e < offsets[v + 1]; e++) {
            columns[e] = v == SUSPECT ? c->targets[e] : SUSPECT;
        }
    }
    RoleLevel earlier = {{.group = was, .confidence = confidence}, .graph = {ROLES, same, roles, links}};
    RoleLevel now = {.roles.group = is, .graph = earlier.graph};
    SCOPED(scratch_free) Scratch scratch = {.run = run};
    Corrections found = corrections_suspect(&scratch, &earlier, VERTICES, &now, vertex, VERTICES);
    if (found.suspects > 0) {
        corrections_confirm(run, &(Csr){.rows = VERTICES, .offsets = offsets, .columns = columns}, &found);
    }
    *corrected = run_ok(run) && found.misplaced[SUSPECT];
    return run_ok(run);
}

static void a_correction_needs_doubt_and_edges_that_allowed_it(void **state) {
    (void)state;
    Run *run = test_run_new(1);
    for (size_t i = 0; i < sizeof CASES / sizeof *CASES; i++) {
        bool corrected = false;
        require_ok(run, is_corrected(run, &CASES[i], &corrected));
        if (corrected != CASES[i].corrected) {
            fail_msg("case %zu", i);
        }
    }
    test_run_free(run);
}

static bool judge_one(Run *run, void *context) {
    return is_corrected(run, &CASES[1], context);
}

static void survives_failed_allocations(void **state) {
    (void)state;
    check_allocation_failures(judge_one, &(bool){false});
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_correction_needs_doubt_and_edges_that_allowed_it),
        cmocka_unit_test(survives_failed_allocations),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
