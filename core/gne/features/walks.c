// The chance of ending in each context, summed over walks of 1 step and more, is P (E + P (E + ...)), where P is one
// step and E marks each vertex's context. Working from the inside out needs two panels and no running total.
#include "core/gne/features/stages.h"

#include "core/base/util.h"
#include "core/linalg/elementary.h"

enum { FEWEST_STEPS = 2, MOST_STEPS = 8, AHEAD = 4096 };
static const double WALK_PATHS = 1e5;
static const float SELF_LOOP = 0.4F;    // in effective edges
static const double GAIN = 60;          // in log(1 + GAIN × chance / share)
static const double SHARE_POWER = 0.35; // larger contexts count for more
static const double LEAST_SHARE = 0.01; // of an even one

typedef struct {
    const FeatureWork *work;
    const uint32_t *context;
    uint32_t first_context;
    MatrixF from, to;
    Packed lift; // the panel's columns
    bool last;
    const float *gain, *weight; // by context
} Step;

KERNEL static void take_step(void *context, size_t first_row, MatrixF product) {
    const Step *step = context;
    const float *gain = step->gain + step->first_context, *weight = step->weight + step->first_context;
    for (size_t row = 0; row < product.rows; row++) {
        size_t v = first_row + row;
        float per_edge = 1 / (step->work->degree[v] + SELF_LOOP);
        float move = per_edge / step->work->edge_weight[v], stay = per_edge * SELF_LOOP;
        uint32_t own = step->context[v] - step->first_context;
        const float *from = matrixf_row(step->from, v);
        float *around = matrixf_row(product, row), *to = matrixf_row(step->to, v);
        if (step->last) {
#pragma omp simd
            for (size_t j = 0; j < FEATURES_PANEL; j++) {
                around[j] = weight[j] * vector_logf(1 + gain[j] * (move * around[j] + stay * from[j]));
            }
        } else {
            __builtin_prefetch(to + AHEAD, 1);
            __builtin_prefetch(to + AHEAD + FEATURES_LINE_FLOATS, 1);
#pragma omp simd
            for (uint32_t j = 0; j < FEATURES_PANEL; j++) {
                to[j] = move * around[j] + stay * from[j] + (j == own ? 1.0F : 0);
            }
        }
    }
    if (step->last) {
        packed_write(step->lift, first_row, product);
    }
}

static void mark_contexts(void *context, size_t begin, size_t end, unsigned slot) {
    (void)slot;
    const Step *step = context;
    memset(matrixf_row(step->from, begin), 0, (end - begin) * step->from.stride * sizeof(float));
    for (size_t v = begin; v < end; v++) {
        uint32_t own = step->context[v] - step->first_context;
        if (own < step->from.columns) {
            matrixf_row(step->from, v)[own] = 1;
        }
    }
}

// Enough for about WALK_PATHS different walks from a vertex. More would only blur a dense graph, which mixes fast.
static int count_steps(const FeatureWork *work) {
    double steps = features_have_paths(work) ? log(WALK_PATHS) / log(work->mean_degree) : 0;
    return (int)lround(fmin(fmax(steps, FEWEST_STEPS), MOST_STEPS));
}

static bool walk_panel(FeatureWork *work, Step step) {
    bool ok = parallel_for(work->run, step.from.rows, FEATURES_ROW_GRAIN, mark_contexts, &step);
    for (int left = count_steps(work) - 1; ok && left >= 0; left--) {
        step.last = left == 0;
        ok = features_sweep(work, step.from, take_step, &step);
        MatrixF newest = step.to;
        step.to = step.from;
        step.from = newest;
    }
    return ok;
}

bool features_walks(FeatureWork *work, const uint32_t *context, Packed lift) {
    size_t count = lift.columns;
    Scratch scratch = {.run = work->run};
    double *volume = scratch_zeroed(&scratch, count, sizeof(double)), total = 0;
    float *gain = scratch_zeroed(&scratch, roundup(count, FEATURES_PANEL), sizeof(float));
    float *weight = scratch_zeroed(&scratch, roundup(count, FEATURES_PANEL), sizeof(float));
    Step step = {work, context, .gain = gain, .weight = weight};
    step.from = matrixf_new(&scratch, lift.rows, FEATURES_PANEL);
    step.to = matrixf_new(&scratch, lift.rows, FEATURES_PANEL);
    if (!run_ok(work->run)) {
        goto cleanup;
    }
    for (size_t v = 0; v < lift.rows; v++) {
        double own = (double)(work->degree[v] + SELF_LOOP) * work->edge_weight[v];
        volume[context[v]] += own;
        total += own;
    }
    for (size_t c = 0; c < count; c++) {
        double share = fmax(volume[c] / total, LEAST_SHARE / (double)count);
        gain[c] = (float)(GAIN / share / count_steps(work));
        weight[c] = (float)pow(share, SHARE_POWER);
    }
    for (size_t first = 0; first < count && run_ok(work->run); first += FEATURES_PANEL) {
        step.first_context = first;
        step.lift = packed_columns(lift, first, MIN(first + FEATURES_PANEL, count));
        walk_panel(work, step);
    }
cleanup:
    scratch_free(&scratch);
    return run_ok(work->run);
}

size_t features_walks_columns(const FeatureWork *work, size_t contexts) {
    return contexts * (size_t)count_steps(work);
}
