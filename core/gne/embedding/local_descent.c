#include "core/gne/embedding/local.h"

#include "core/base/random.h"
#include "core/base/simd.h"
#include "core/base/util.h"
#include "core/linalg/elementary.h"

#include <float.h>

enum { POLISH_STEPS = 8, SAMPLED_STEPS = 200, NEGATIVES = 5 };

// Rates are for a rank of 1; Adam moves every coordinate about as far, so they fall with its root.
static const float POLISH_RATE = 6; // times the length of a child's first gradient
static const float SAMPLED_RATE = 0.2F;
static const float START_SCALE = 0.5F;

// `slopes` holds the objective's derivative by each score.
static void chain_gradient(Workspace workspace, MatrixF slopes, LocalModel model, LocalModel gradient) {
    MatrixF transposed = workspace_take(&workspace, slopes.columns, slopes.rows);
    tile_multiply(model.contexts, slopes, gradient.points);
    tile_transpose(slopes, transposed);
    tile_multiply(model.points, transposed, gradient.contexts);
}

KERNEL void local_softmax_gradient(Workspace workspace, MatrixF targets, LocalModel model, const float *bias,
                                   LocalModel gradient) {
    MatrixF scores = workspace_take(&workspace, targets.rows, targets.columns);
    tile_cross(model.contexts, model.points, scores);
    float peaks[MAX_LANDMARKS];
    float sums[MAX_LANDMARKS];
    for (size_t i = 0; i < scores.stride; i++) {
        peaks[i] = -FLT_MAX;
    }
    for (size_t j = 0; j < scores.rows; j++) {
        float *row = matrixf_row(scores, j);
#pragma omp simd
        for (size_t i = 0; i < scores.stride; i++) {
            row[i] += bias[j];
            peaks[i] = MAX(peaks[i], row[i]);
        }
    }
    for (size_t j = 0; j < scores.rows; j++) {
        float *row = matrixf_row(scores, j);
#pragma omp simd
        for (size_t i = 0; i < scores.stride; i++) {
            row[i] = vector_expf(row[i] - peaks[i]);
        }
    }
    tile_column_sums(scores, sums);
    for (size_t j = 0; j < scores.rows; j++) {
        float *row = matrixf_row(scores, j);
        const float *wanted = matrixf_row(targets, j);
#pragma omp simd
        for (size_t i = 0; i < scores.stride; i++) {
            row[i] = wanted[i] > 0 ? row[i] / sums[i] - wanted[i] : 0;
        }
    }
    chain_gradient(workspace, scores, model, gradient);
}

KERNEL void local_sampled_gradient(Workspace workspace, MatrixF targets, MatrixF negatives, LocalModel model,
                                   LocalModel gradient) {
    MatrixF scores = workspace_take(&workspace, targets.rows, targets.columns);
    tile_cross(model.contexts, model.points, scores);
    size_t cells = tile_cells(scores);
#pragma omp simd
    for (size_t i = 0; i < cells; i++) {
        float odds = vector_expf(-fabsf(scores.data[i]));
        float sigmoid = (scores.data[i] > 0 ? 1 : odds) / (1 + odds);
        scores.data[i] = negatives.data[i] * sigmoid - targets.data[i] * (1 - sigmoid);
    }
    chain_gradient(workspace, scores, model, gradient);
}

typedef struct {
    LocalModel gradient;
    Adam points, contexts;
} Descent;

static Descent descent_new(Workspace *workspace, LocalModel model) {
    Descent descent;
    descent.gradient.points = workspace_take(workspace, model.points.rows, model.points.columns);
    descent.gradient.contexts = workspace_take(workspace, model.points.rows, model.points.columns);
    descent.points = workspace_adam(workspace, model.points);
    descent.contexts = workspace_adam(workspace, model.contexts);
    return descent;
}

static void descend(Descent *descent, float rate) {
    rate /= sqrtf((float)descent->gradient.points.rows);
    adam_step(&descent->points, descent->gradient.points, rate);
    adam_step(&descent->contexts, descent->gradient.contexts, rate);
}

void local_polish(Workspace workspace, MatrixF targets, LocalModel model, const float *bias) {
    Descent descent = descent_new(&workspace, model);
    float rate = 0;
    for (int step = 0; step < POLISH_STEPS; step++) {
        local_softmax_gradient(workspace, targets, model, bias, descent.gradient);
        if (step == 0) { // Adam's steps ignore the gradient's size, and would overshoot from a start that is good
            const float *slopes = descent.gradient.points.data;
            size_t cells = tile_cells(model.points);
            rate = POLISH_RATE * sqrtf(sum_of_pairs(slopes, slopes, cells, false) / (float)targets.columns);
        }
        descend(&descent, rate * (1 - (float)step / POLISH_STEPS));
    }
}

void local_solve_adam(Run *run, Workspace workspace, MatrixF targets, uint64_t seed, MatrixF points) {
    uint32_t count = (uint32_t)points.columns;
    int draws = MAX(NEGATIVES, (int)count / 4); // more draws of less weight, so that each pair comes up often
    Random random = {seed};
    LocalModel model = {points, workspace_take(&workspace, points.rows, count)};
    MatrixF negatives = workspace_take(&workspace, count, count);
    tile_clear(model.points);
    tile_clear(model.contexts);
    tile_add_noise(model.points, START_SCALE / sqrtf((float)points.rows), random_next(&random));
    tile_add_noise(model.contexts, START_SCALE / sqrtf((float)points.rows), random_next(&random));
    Descent descent = descent_new(&workspace, model);
    for (int step = 0; step < SAMPLED_STEPS && run_ok(run); step++) {
        tile_clear(negatives);
        for (uint32_t i = 0; i < count; i++) {
            for (int draw = 0; draw < draws; draw++) {
                matrixf_row(negatives, random_below(&random, count))[i] += (float)NEGATIVES / (float)draws;
            }
        }
        local_sampled_gradient(workspace, targets, negatives, model, descent.gradient);
        descend(&descent, SAMPLED_RATE * (1 - (float)step / SAMPLED_STEPS));
    }
}
