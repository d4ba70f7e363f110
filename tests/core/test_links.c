// The parts of the links job against dense arithmetic, and the whole on awkward graphs.
#include "tests/support/check.h"

#include "core/linalg/dense.h"
#include "core/links/alike.h"
#include "core/links/links.h"
#include "core/links/reasons.h"
#include "core/links/shared.h"

#include <stdlib.h>

enum { MOST = 160, K = 5 };

// A graph as a dense matrix. The first `users` vertices of a two-mode one are a side.
typedef struct {
    uint32_t vertices, users;
    bool directed, weighted;
    double arcs[MOST][MOST];
} Dense;

static Dense dense;

static double weight(uint32_t u, uint32_t v) {
    double sum = u == v ? 0 : dense.arcs[u][v] + dense.arcs[v][u];
    return dense.weighted ? sum : sum > 0;
}

static uint32_t linked(uint32_t u, uint32_t v) {
    return weight(u, v) > 0;
}

static double sum_of_row(uint32_t u, bool weighted) {
    double sum = 0;
    for (uint32_t v = 0; v < dense.vertices; v++) {
        sum += weighted ? weight(u, v) : linked(u, v);
    }
    return sum;
}

static bool crosses(uint32_t u, uint32_t v) {
    return !dense.users || (u < dense.users) != (v < dense.users);
}

static bool is_possible(uint32_t u, uint32_t v) {
    return u != v && crosses(u, v) && !(dense.directed ? dense.arcs[u][v] > 0 : linked(u, v));
}

// Loops included. Edges are `closer` times as likely within each ten vertices.
static void draw(Dense shape, double chance, double closer, uint64_t seed) {
    Random random = {seed};
    dense = shape;
    for (uint32_t u = 0; u < dense.vertices; u++) {
        for (uint32_t v = dense.directed ? 0 : u; v < dense.vertices; v++) {
            if (crosses(u, v) && random_uniform(&random) < chance * (u / 10 == v / 10 ? closer : 1)) {
                dense.arcs[u][v] = dense.weighted ? exp(3 * random_normal(&random)) : 1;
            }
        }
    }
}

static bool build(Scratch *scratch, LinkGraph *out) {
    static uint64_t offsets[MOST + 1];
    static uint32_t columns[MOST * MOST];
    static double weights[MOST * MOST];
    static uint8_t sides[MOST];
    size_t count = 0;
    for (uint32_t u = 0; u < dense.vertices; u++) {
        for (uint32_t v = 0; v < dense.vertices; v++) {
            columns[count] = v;
            weights[count] = dense.arcs[u][v];
            count += dense.arcs[u][v] > 0;
        }
        offsets[u + 1] = count;
        sides[u] = u >= dense.users;
    }
    Graph graph = {.ids.sides = dense.users ? sides : NULL, .edges = {dense.vertices, offsets, columns, weights}};
    LinkShape shape = {dense.vertices, count, dense.directed, dense.weighted, dense.users > 0};
    return link_graph_build(scratch, &graph, shape, out) && link_graph_order(scratch, out);
}

typedef struct {
    LinkGraph graph;
    Exam exam;
    Lists links, nearest;
    uint32_t shared[MOST * K];
} Answer;

static bool answer(Scratch *scratch, Answer *out) {
    Run *run = scratch->run;
    Linker linker;
    double recall = 0;
    out->links = lists_new(scratch, dense.vertices, K);
    out->nearest = lists_new(scratch, dense.vertices, K);
    return build(scratch, &out->graph) && linker_learn(&linker, scratch, &out->graph, K, 0, &out->exam) &&
           linker_suggest(run, &linker, &out->links) && shared_count(run, &out->graph, &out->links, out->shared) &&
           alike_find(run, &out->graph, 0, &out->nearest, &recall);
}

// Counts the paths with one or two vertices between the ends, and keeps the greatest weights.
static uint32_t count_paths(uint32_t u, uint32_t v, uint32_t between, Best *heaviest) {
    uint32_t count = 0;
    for (uint32_t x = 0; x < dense.vertices; x++) {
        for (uint32_t y = 0; linked(u, x) && x != v && y < dense.vertices; y++) {
            if (linked(y, v) && y != u && (between == 1 ? x == y : linked(x, y))) {
                double degrees = sum_of_row(x, false) * (between == 1 ? 1 : sum_of_row(y, false));
                best_offer(heaviest, (Pick){count++, (float)(1 / degrees)});
            }
        }
    }
    return count;
}

static void check_reasons(const Common *common, uint32_t v, uint32_t shared) {
    Pick picks[MAX_REASONS];
    Best heaviest = {.picks = picks, .room = MAX_REASONS};
    uint32_t u = common->marked, neighbors = count_paths(u, v, 1, &heaviest);
    uint32_t paths = neighbors ? 0 : count_paths(u, v, 2, &heaviest);
    assert_int_equal(shared, dense.users ? paths : neighbors);
    Reasons reasons = reasons_find(common, v);
    assert_int_equal(reasons.count, heaviest.count);
    for (uint32_t i = 0; i < heaviest.count; i++) {
        const uint32_t *via = reasons.at[i].via;
        require(linked(u, via[0]) && (neighbors ? linked(via[0], v) : linked(via[0], via[1]) && linked(via[1], v)));
        assert_near(reasons.at[i].weight, picks[i].score, 1e-6);
    }
}

static void check_links(const Answer *found, Common *common, uint32_t u) {
    const Pick *picks = found->links.picks + found->links.offsets[u];
    uint32_t count = (uint32_t)(found->links.offsets[u + 1] - found->links.offsets[u]), possible = 0;
    bool seen[MOST] = {0};
    for (uint32_t v = 0; v < dense.vertices; v++) {
        possible += is_possible(u, v);
    }
    assert_int_equal(count, MIN(possible, K));
    common_mark(common, u);
    for (uint32_t i = 0; i < count; i++) {
        require(is_possible(u, picks[i].other) && !seen[picks[i].other]);
        require(picks[i].score >= 0 && picks[i].score <= (i ? picks[i - 1].score : 1));
        seen[picks[i].other] = true;
        check_reasons(common, picks[i].other, found->shared[found->links.offsets[u] + i]);
    }
}

static void check_nearest(const Lists *nearest) {
    static double dots[MOST][MOST];
    memset(dots, 0, sizeof dots);
    for (uint32_t x = 0; x < dense.vertices; x++) {
        double strength = sum_of_row(x, true);
        for (uint32_t u = 0; u < dense.vertices; u++) {
            for (uint32_t v = 0; linked(u, x) && v < dense.vertices; v++) {
                dots[u][v] += weight(u, x) * weight(v, x) / strength;
            }
        }
    }
    for (uint32_t u = 0; u < dense.vertices; u++) {
        Pick exact[K];
        Best best = {.picks = exact, .room = K};
        for (uint32_t v = 0; v < dense.vertices; v++) {
            if (v != u && dots[u][v] > 0) {
                best_offer(&best, (Pick){v, (float)(dots[u][v] / sqrt(dots[u][u] * dots[v][v]))});
            }
        }
        assert_int_equal(nearest->offsets[u + 1] - nearest->offsets[u], best.count);
        for (uint32_t i = 0; i < best.count; i++) {
            Pick pick = nearest->picks[nearest->offsets[u] + i];
            assert_near(pick.score, exact[i].score, 1e-5);
            assert_near(pick.score, dots[u][pick.other] / sqrt(dots[u][u] * dots[pick.other][pick.other]), 1e-5);
        }
    }
}

// Returns the exam, and with `expected` the sum of all the scores.
static Exam check_job(unsigned threads, double *expected) {
    Run *run = test_run_new(threads);
    Scratch scratch = {.run = run};
    Answer found;
    require_ok(run, answer(&scratch, &found));
    Common common = common_new(&scratch, &found.graph.lists);
    for (uint32_t u = 0; u < dense.vertices; u++) {
        check_links(&found, &common, u);
    }
    check_nearest(&found.nearest);
    for (uint64_t i = 0; expected && i < lists_total(&found.links); i++) {
        *expected += found.links.picks[i].score;
    }
    scratch_free(&scratch);
    test_run_free(run);
    return found.exam;
}

static void every_kind_of_graph_gets_sound_lists(void **state) {
    (void)state;
    static const double CHANCES[] = {0, 0.08, 0.5, 1};
    for (unsigned kind = 0; kind < 6; kind++) {
        for (size_t i = 0; i < COUNT_OF(CHANCES); i++) {
            uint32_t vertices = i == 1 ? 24 : 2 + 3 * (uint32_t)i;
            draw((Dense){.vertices = vertices,
                         .users = kind / 4 * vertices / 2,
                         .directed = kind / 2 == 1,
                         .weighted = kind % 2},
                 CHANCES[i], 1, kind);
            check_job(1, NULL);
        }
    }
    draw((Dense){.vertices = 1}, 1, 1, 0);
    assert_int_equal(check_job(1, NULL).verdict, VERDICT_TOO_SMALL);
}

// Each side has a hub, whose list is searched and not scanned, and one of which is a pivot of its own.
static void hubs_leave_the_counts_exact(void **state) {
    (void)state;
    draw((Dense){.vertices = MOST, .users = MOST / 2}, 0.008, 1, 1);
    for (uint32_t i = 1; i < MOST / 2 - 9; i++) {
        dense.arcs[0][MOST / 2 + i] = dense.arcs[i][MOST / 2] = 1;
    }
    check_job(2, NULL);
}

static void the_exam_tells_communities_from_chance(void **state) {
    (void)state;
    draw((Dense){.vertices = 100}, 0.06, 1, 2);
    assert_int_equal(check_job(2, NULL).verdict, VERDICT_DEGREES_ALONE);

    double on_one = 0, on_three = 0;
    draw((Dense){.vertices = 100}, 0.005, 130, 3);
    Exam exam = check_job(1, &on_one);
    require(exam.verdict == VERDICT_PREDICTABLE && exam.recall[BY_RANKER] > 0.7 && exam.recall[BY_POPULARITY] < 0.2);
    require(check_job(3, &on_three).recall[BY_RANKER] == exam.recall[BY_RANKER] && on_one == on_three);
    // The scores are chances: they add up to about the hits that hiding a tenth of the edges gives.
    double hits = (double)exam.hidden * exam.recall[BY_RANKER];
    require(on_one > 0.6 * hits && on_one < 1.6 * hits);
}

// Unpruned, the first sum of each step is a plain random walk that never returns to its start. And a regression's
// prediction is what its weights give, which solve its normal equations.
static void the_signals_are_a_walk_and_a_regression(void **state) {
    (void)state;
    enum { N = 40 };
    draw((Dense){.vertices = N}, 0.35, 1, 4);
    Run *run = test_run_new(1);
    Scratch scratch = {.run = run};
    LinkGraph graph;
    Scout scout;
    require_ok(run, build(&scratch, &graph));
    scout_init(&scout, &scratch, &graph, effort_for(graph.shape, K));
    require_ok(run, scout_look(run, &scout, HIDE_NOTHING));
    const uint32_t *original = scout.view.original, start = 7;
    double mass[4][N] = {0};
    for (uint32_t x = 0; x < N; x++) {
        mass[0][x] = linked(original[start], original[x]);
    }
    for (uint32_t cell = 0; cell < 3 * N * N; cell++) {
        uint32_t step = cell / (N * N), x = cell / N % N, y = cell % N;
        mass[step + 1][y] +=
            (x != start) * mass[step][x] * linked(original[x], original[y]) / sum_of_row(original[x], false);
    }
    const Candidates *found = scout_candidates(&scout, 0, start);
    require(found->signals.rows > 0);
    for (size_t i = 0; i < 3 * found->signals.rows; i++) {
        assert_near(matrixf_row(found->signals, i / 3)[i % 3 * LANES], mass[i % 3 + 1][found->others[i / 3]], 1e-4);
    }

    const Ease *ease = scout.ease[0];
    require(ease->inverse.rows == N);
    double gram[N][N] = {0}, mean = 0;
    for (uint32_t cell = 0; cell < N * N * N; cell++) {
        uint32_t x = original[cell / (N * N)], i = cell / N % N, j = cell % N;
        double term = linked(x, original[i]) * linked(x, original[j]) / sqrt(1 + sum_of_row(x, false));
        gram[i][j] += term;
        mean += i == j ? term / N : 0;
    }
    uint32_t target = found->others[0];
    double weights[N], prediction = 0;
    for (uint32_t i = 0; i < N; i++) {
        weights[i] = i == target ? 0 : matrixf_row(ease->inverse, i)[target] * ease->scales[target];
        prediction += mass[0][i] * weights[i];
    }
    for (uint32_t i = 0; i < N; i++) {
        double left = (gram[i][i] + 5 * mean) * weights[i];
        for (uint32_t j = 0; j < N; j++) {
            left += gram[i][j] * weights[j];
        }
        require(i == target || fabs(left - gram[i][target]) < 1e-3);
    }
    assert_near(matrixf_row(found->signals, 0)[scout.signals - LANES], prediction, 1e-5);
    scratch_free(&scratch);
    test_run_free(run);
}

// Too costly to do exactly: all are leaves of one hub, and pairs of them share a small vertex too.
static void nearest_finds_its_way_past_a_large_hub(void **state) {
    (void)state;
    enum { LEAVES = 33000 };
    Arc *arcs = calloc(LEAVES, 2 * sizeof *arcs);
    require(arcs);
    for (size_t i = 0; i < LEAVES; i++) {
        arcs[2 * i] = (Arc){0, 1 + i};
        arcs[2 * i + 1] = (Arc){1 + i, 1 + LEAVES + i / 2};
    }
    Run *run = test_run_new(2);
    Scratch scratch = {.run = run};
    Graph stored = test_graph(run, 1 + LEAVES + LEAVES / 2, arcs, NULL, 2 * (size_t)LEAVES, DIRECTION_UNDIRECTED);
    LinkGraph graph;
    Lists lists = lists_new(&scratch, stored.edges.rows, 2);
    double recall = 0;
    LinkShape shape = {.vertices = stored.edges.rows, .edges = csr_entries(&stored.edges)};
    require_ok(run, link_graph_build(&scratch, &stored, shape, &graph) && alike_find(run, &graph, 0, &lists, &recall));
    require(recall == 1);
    for (uint32_t leaf = 0; leaf < LEAVES; leaf += 997) {
        const Pick *picks = lists.picks + lists.offsets[1 + leaf];
        assert_int_equal(picks[0].other, 1 + (leaf ^ 1));
        assert_near(picks[0].score, 1, 1e-6);
        assert_near(picks[1].score, 1 / (1 + LEAVES / 2.0), 1e-9);
    }
    free(arcs);
    graph_free(&stored);
    scratch_free(&scratch);
    test_run_free(run);
}

static bool answer_and_free(Run *run, void *context) {
    Scratch scratch = {.run = run};
    bool ok = answer(&scratch, context);
    scratch_free(&scratch);
    return ok;
}

static void any_allocation_may_fail(void **state) {
    (void)state;
    Answer found;
    draw((Dense){.vertices = 4, .users = 2, .weighted = true}, 0.6, 1, 5);
    check_allocation_failures(answer_and_free, &found);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kind_of_graph_gets_sound_lists),
        cmocka_unit_test(hubs_leave_the_counts_exact),
        cmocka_unit_test(the_exam_tells_communities_from_chance),
        cmocka_unit_test(the_signals_are_a_walk_and_a_regression),
        cmocka_unit_test(nearest_finds_its_way_past_a_large_hub),
        cmocka_unit_test(any_allocation_may_fail),
    };
    return dense_init() ? cmocka_run_group_tests(tests, NULL, NULL) : 1;
}
