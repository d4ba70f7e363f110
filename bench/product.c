// The sparse × dense product on a tree-ordered graph, beside the bandwidth of a plain streaming loop.
// Usage: product [VERTICES [THREADS]]
#include "core/base/parallel.h"
#include "core/base/simd.h"
#include "core/community/hierarchy.h"
#include "core/graph/generate.h"
#include "core/linalg/sparse.h"
#include "server/base/clock.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { REPEATS = 5, STREAM_GRAIN = 1 << 18, WIDEST = 128 };

typedef struct {
    MatrixF x, y;
} Streams;

KERNEL static void scale(void *context, size_t begin, size_t end, unsigned slot) {
    (void)slot;
    const float *restrict x = ((const Streams *)context)->x.data;
    float *restrict y = ((const Streams *)context)->y.data;
    for (size_t i = begin; i < end; i++) {
        y[i] = 2 * x[i];
    }
}

// The product if `a` is given, else y = 2x.
static double best_seconds(Run *run, const Csr *a, Streams streams) {
    double best = INFINITY;
    for (int repeat = 0; repeat < REPEATS; repeat++) {
        double start = clock_now();
        if (a) {
            sparse_multiplyf(run, a, streams.x, streams.y);
        } else {
            parallel_for(run, streams.x.rows * streams.x.columns, STREAM_GRAIN, scale, &streams);
        }
        best = fmin(best, clock_now() - start);
    }
    return best;
}

static bool make_ordered(Run *run, uint32_t vertices, Csr *ordered) {
    HierarchicalModel model = {vertices, {8, 6, 5, 5}, 4, .degree = 20, .mixing = 0.2, .shuffle = true};
    HierarchyParams params = {.leaf_size = 32, .resolution = 1, .eta = 1.0 / 7};
    Graph graph = {0};
    Attributes truth = {0};
    Csr adjacency = {0};
    Hierarchy tree = {0};
    bool ok = generate_hierarchical(run, &model, &graph, &truth) &&
              hierarchy_adjacency(run, &graph, true, &adjacency) && hierarchy_build(run, &adjacency, &params, &tree) &&
              csr_permute(run, &adjacency, tree.order, vertices, ordered);
    hierarchy_free(&tree);
    csr_free(&adjacency);
    attributes_free(&truth);
    graph_free(&graph);
    return ok;
}

// "Needed" counts x, y and the matrix once each; "gathered" counts a row of x for each entry.
static void report(Run *run, const Csr *a, float *x, float *y) {
    double stream = 2.0 * a->rows * WIDEST * sizeof(float) /
                    best_seconds(run, NULL, (Streams){matrixf_of(x, a->rows, WIDEST), matrixf_of(y, a->rows, WIDEST)});
    printf("A streaming loop moves %.1f GB/s.\n\n", stream / 1e9);
    puts(
        "| float columns | seconds | needed bytes, share of that | gathered bytes, share of that |\n|---|---|---|---|");
    for (size_t width = 16; width <= WIDEST; width *= 2) {
        double seconds = best_seconds(run, a, (Streams){matrixf_of(x, a->rows, width), matrixf_of(y, a->rows, width)});
        double row = (double)(width * sizeof(float));
        double fixed = (double)(csr_entries(a) * sizeof *a->columns) + a->rows * (row + sizeof *a->offsets);
        printf("| %zu | %.4f | %.0f%% | %.0f%% |\n", width, seconds, 100 * (fixed + a->rows * row) / seconds / stream,
               100 * (fixed + (double)csr_entries(a) * row) / seconds / stream);
    }
}

int main(int count, char **arguments) {
    uint32_t vertices = count > 1 ? (uint32_t)strtoul(arguments[1], NULL, 10) : 1000000;
    Budget budget;
    Run run;
    budget_init(&budget, SIZE_MAX);
    run_init(&run, pool_new(count > 2 ? (unsigned)strtoul(arguments[2], NULL, 10) : 2), &budget);
    Scratch scratch = {.run = &run};
    Csr ordered = {0};
    float *x = scratch_alloc(&scratch, vertices, WIDEST * sizeof *x);
    float *y = scratch_alloc(&scratch, vertices, WIDEST * sizeof *y);
    if (x && y && make_ordered(&run, vertices, &ordered)) {
        for (size_t i = 0; i < (size_t)vertices * WIDEST; i++) {
            x[i] = 1;
        }
        report(&run, &ordered, x, y);
    } else {
        fprintf(stderr, "%s\n", run.error.message);
    }
    csr_free(&ordered);
    scratch_free(&scratch);
    pool_free(run.pool);
    return !run_ok(&run);
}
