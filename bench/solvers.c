// Times the four similarity solvers side by side on the paper's graphs, from one X₁ to a gradient of 1e-6 of the first.
// It counts one thread's processor time: on a busy machine the clock would favour the shorter runs.
//     make build/bench/solvers && build/bench/solvers
#include "core/base/util.h"
#include "core/graph/generate.h"
#include "core/linalg/dense.h"
#include "core/similarity/solver.h"
#include "core/similarity/spectrum.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { SOLVERS = SOLVER_SUBSPACE + 1, REPEATS = 15 };

static const char *const NAMES[SOLVERS] = {"lrbfgs", "rsd", "browet", "subspace"};
static const uint32_t RANKS[] = {1, 2, 3, 5, 10, 15};
static const uint32_t SIZES[] = {300, 400, 500};

// Each solver's speed over Browet's.
typedef struct {
    double log_sum[SOLVERS], least[SOLVERS];
    size_t count;
} Ratios;

static double milliseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

// The solvers take turns, so that a busy spell of the machine hits them alike.
static bool time_solvers(Run *run, const Operator *op, Solve start, double best[SOLVERS], uint32_t products[SOLVERS]) {
    Scratch scratch = {.run = run};
    Panel x = panel_new(&scratch, start.first.rows, start.first.columns, false);
    bool ok = x.data != NULL;
    for (int turn = 0; ok && turn < REPEATS * SOLVERS; turn++) {
        SimilaritySolver solver = turn % SOLVERS;
        Solve solve = start;
        double began = milliseconds();
        ok = solve_operator(run, op, solver, &solve, x) &&
             (solve.converged || run_fail(run, ERROR_NUMERIC, "%s did not converge", NAMES[solver]));
        best[solver] = fmin(turn < SOLVERS ? INFINITY : best[solver], milliseconds() - began);
        products[solver] = solve.products;
    }
    scratch_free(&scratch);
    return ok;
}

static bool compare_at_rank(Scratch *scratch, const Operator *op, uint32_t rank, Ratios *ratios) {
    Run *run = scratch->run;
    SimilarityParams params = {rank, .beta = sqrt(0.9), .tolerance = 1e-6, .max_iterations = 2000};
    Spectrum spectrum;
    double began = milliseconds(), best[SOLVERS] = {0};
    uint32_t products[SOLVERS] = {0};
    if (!spectrum_compute(scratch, op, &params, &spectrum)) {
        return false;
    }
    printf(" %4u %8.1f", rank, milliseconds() - began);
    bool ok = time_solvers(run, op, solve_from_spectrum(&spectrum, &params), best, products);
    for (size_t solver = 0; ok && solver < SOLVERS; solver++) {
        double ratio = best[SOLVER_BROWET] / best[solver];
        printf("  %6.2f %3u %4.1fx", best[solver], products[solver], ratio);
        ratios->log_sum[solver] += log(ratio);
        ratios->least[solver] = ratios->count ? fmin(ratios->least[solver], ratio) : ratio;
    }
    ratios->count++;
    printf("\n");
    return ok;
}

static bool compare_on_graph(Run *run, bool cycle, double p_in, Ratios *ratios) {
    RolesModel model = {
        .roles = COUNT_OF(SIZES),
        .pattern = cycle ? ROLE_PATTERN_CYCLE : ROLE_PATTERN_COMMUNITY,
        .sizes = SIZES,
        .directed = true,
        .by_probability = true,
        .p_in = p_in,
        .p_out = 1 - p_in,
    };
    Graph graph = {0};
    Attributes truth = {0};
    Flow flow = {0};
    Operator op;
    Scratch scratch = {.run = run};
    bool ok = generate_roles(run, &model, &graph, &truth) &&
              flow_build(run, &graph, &(FlowParams){.directed = true}, &flow) &&
              operator_init(&scratch, &flow, false, &op);
    for (size_t i = 0; ok && i < COUNT_OF(RANKS); i++) {
        printf("%-9s %.1f/%.1f", cycle ? "cycle" : "community", model.p_in, model.p_out);
        ok = compare_at_rank(&scratch, &op, RANKS[i], ratios);
    }
    scratch_free(&scratch);
    flow_free(&flow);
    attributes_free(&truth);
    graph_free(&graph);
    return ok;
}

int main(void) {
    if (!dense_init()) {
        fprintf(stderr, "OpenBLAS is the serial build; install its pthread build\n");
        return EXIT_FAILURE;
    }
    Budget budget;
    Run run;
    budget_init(&budget, SIZE_MAX / 2);
    run_init(&run, NULL, &budget);
    printf("For each solver: the best of %d runs in CPU ms, sparse products, and speed over browet's.\n", REPEATS);
    printf("%-17s %4s %8s  %16s  %16s  %16s  %16s\n", "graph", "rank", "start ms", NAMES[0], NAMES[1], NAMES[2],
           NAMES[3]);
    Ratios ratios = {0};
    bool ok = compare_on_graph(&run, false, 0.9, &ratios) && compare_on_graph(&run, false, 0.7, &ratios) &&
              compare_on_graph(&run, true, 0.9, &ratios) && compare_on_graph(&run, true, 0.7, &ratios);
    for (size_t solver = 0; ok && solver < SOLVERS; solver++) {
        printf("%-8s %.1fx by geometric mean, %.1fx at worst\n", NAMES[solver],
               exp(ratios.log_sum[solver] / (double)ratios.count), ratios.least[solver]);
    }
    if (!ok) {
        fprintf(stderr, "%s\n", run.error.message);
    }
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
