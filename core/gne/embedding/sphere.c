#include "core/gne/embedding/sphere.h"

#include "core/base/simd.h"
#include "core/base/util.h"

#include <float.h>
#include <math.h>

enum { MAJORIZE_STEPS = 20, ADAM_STEPS = 200 };

static const float LEAST_DISTANCE_SHARE = 1e-4F; // of the mean squared distance
static const float LEAST_CHORD_SQUARED = 1e-6F;  // about what 2 - 2 cos can resolve in float
static const float START_NOISE = 1e-3F;
static const float STRIDE = 1.2F;
static const float MOMENTUM = 0.6F;
static const float ADAM_RATE = 0.3F;
static const double LEAST_STRESS = 1e-3;
static const double SETTLED = 2e-4; // two steps that change the objective by less are the last

KERNEL void sphere_distances(MatrixF points, MatrixF distances) {
    size_t count = points.columns;
    float squares[MAX_LANDMARKS];
    float sums[MAX_LANDMARKS];
    tile_cross(points, points, distances);
    tile_column_sums(distances, sums);
    float total = 0;
    for (size_t i = 0; i < count; i++) {
        squares[i] = matrixf_row(distances, i)[i];
        total += 2 * ((float)count * squares[i] - sums[i]);
    }
    float scale = total > FLT_MIN ? 1 / (total * (1 + LEAST_DISTANCE_SHARE)) : 0;
    float least = (scale > 0 ? LEAST_DISTANCE_SHARE / (1 + LEAST_DISTANCE_SHARE) : 1) / (float)(count * (count - 1));
    for (size_t i = 0; i < count; i++) {
        float *row = matrixf_row(distances, i);
#pragma omp simd
        for (size_t j = 0; j < count; j++) {
            row[j] = sqrtf(MAX(squares[i] + squares[j] - 2 * row[j], 0) * scale + least);
        }
        row[i] = 0;
    }
}

typedef struct {
    double norm, cosine; // of B, and between B and D
    double stress, penalty;
} Fit;

KERNEL static Fit measure_fit(const SphereProblem *problem, MatrixF points, MatrixF chords) {
    const float *wanted = problem->distances.data;
    float squares[TILE_LANES] = {0};
    float products[TILE_LANES] = {0};
    tile_cross(points, points, chords);
    for (size_t first = 0; first < tile_cells(chords); first += TILE_LANES) {
#pragma omp simd
        for (size_t lane = 0; lane < TILE_LANES; lane++) {
            float square = MAX(2 - 2 * chords.data[first + lane], LEAST_CHORD_SQUARED);
            float chord = sqrtf(square);
            squares[lane] += wanted[first + lane] > 0 ? square : 0;
            products[lane] += wanted[first + lane] * chord;
            chords.data[first + lane] = chord;
        }
    }
    Fit fit = {0};
    for (size_t lane = 0; lane < TILE_LANES; lane++) {
        fit.norm += squares[lane];
        fit.cosine += products[lane];
    }
    fit.norm = sqrt(fit.norm);
    fit.cosine /= fit.norm;
    fit.stress = sqrt(MAX(2 - 2 * fit.cosine, 0));
    fit.penalty = problem->mu * exp(-problem->gamma * fit.norm);
    return fit;
}

// Eq. 12's gradient in space, times stress × ‖B‖² / 2. Overwrites `chords`. The penalty's part is capped at the size
// of the first term's, so that no choice of mu can make a step overshoot.
KERNEL static void scaled_gradient(const SphereProblem *problem, Fit fit, MatrixF points, MatrixF chords,
                                   MatrixF gradient) {
    const float *wanted = problem->distances.data;
    double spread = MAX(fit.stress, LEAST_STRESS) * fit.norm * problem->gamma * fit.penalty;
    float pull = (float)(fit.cosine - (spread < 1 ? spread : 1));
    float norm = (float)fit.norm;
    size_t cells = tile_cells(chords);
#pragma omp simd
    for (size_t i = 0; i < cells; i++) {
        chords.data[i] = wanted[i] > 0 ? norm * wanted[i] / chords.data[i] - pull : 0;
    }
    float sums[MAX_LANDMARKS];
    tile_column_sums(chords, sums);
    for (size_t i = 0; i < chords.rows; i++) {
        matrixf_row(chords, i)[i] = -sums[i];
    }
    tile_multiply(points, chords, gradient);
}

double sphere_stress(Workspace workspace, const SphereProblem *problem, MatrixF points) {
    return measure_fit(problem, points, workspace_take(&workspace, points.columns, points.columns)).stress;
}

KERNEL void sphere_gradient(Workspace workspace, const SphereProblem *problem, MatrixF points, MatrixF gradient) {
    MatrixF chords = workspace_take(&workspace, points.columns, points.columns);
    Fit fit = measure_fit(problem, points, chords);
    scaled_gradient(problem, fit, points, chords, gradient);
    float scale = (float)(2 / (MAX(fit.stress, LEAST_STRESS) * fit.norm * fit.norm));
    MatrixF products = workspace_take(&workspace, points.rows, points.columns);
    size_t cells = tile_cells(points);
#pragma omp simd
    for (size_t i = 0; i < cells; i++) {
        products.data[i] = points.data[i] * gradient.data[i];
    }
    float outward[MAX_LANDMARKS];
    tile_column_sums(products, outward);
    for (size_t r = 0; r < points.rows; r++) {
        float *row = matrixf_row(gradient, r);
#pragma omp simd
        for (size_t i = 0; i < points.stride; i++) {
            row[i] = scale * (row[i] - outward[i] * matrixf_row(points, r)[i]);
        }
    }
}

// Each step is Guttman's transform towards D at B's present scale, lengthened and with momentum, and then back onto the
// sphere.
KERNEL double sphere_majorize(Workspace workspace, const SphereProblem *problem, uint64_t seed, MatrixF points) {
    MatrixF chords = workspace_take(&workspace, points.columns, points.columns);
    MatrixF gradient = workspace_take(&workspace, points.rows, points.columns);
    size_t cells = tile_cells(points);
    float rate = STRIDE / (float)points.columns;
    double before = INFINITY;
    int quiet_steps = 0;
    MatrixF velocity = workspace_take(&workspace, points.rows, points.columns);
    tile_clear(velocity);
    tile_normalize_columns(points);
    tile_add_noise(points, START_NOISE, seed);
    for (int step = 0;; step++) {
        tile_normalize_columns(points);
        Fit fit = measure_fit(problem, points, chords);
        quiet_steps = fabs(before - fit.stress - fit.penalty) < SETTLED ? quiet_steps + 1 : 0;
        if (step == MAJORIZE_STEPS || quiet_steps == 2) {
            return fit.stress;
        }
        before = fit.stress + fit.penalty;
        scaled_gradient(problem, fit, points, chords, gradient);
#pragma omp simd
        for (size_t i = 0; i < cells; i++) {
            velocity.data[i] = MOMENTUM * velocity.data[i] - rate * gradient.data[i];
            points.data[i] += velocity.data[i];
        }
    }
}

double sphere_adam(Run *run, Workspace workspace, const SphereProblem *problem, uint64_t seed, MatrixF points) {
    MatrixF gradient = workspace_take(&workspace, points.rows, points.columns);
    Adam adam = workspace_adam(&workspace, points);
    tile_clear(points);
    tile_add_noise(points, 1, seed);
    tile_normalize_columns(points);
    for (int step = 0; step < ADAM_STEPS && run_ok(run); step++) {
        sphere_gradient(workspace, problem, points, gradient);
        adam_step(&adam, gradient, ADAM_RATE * (1 - (float)step / ADAM_STEPS) / sqrtf((float)points.rows));
        tile_normalize_columns(points);
    }
    return sphere_stress(workspace, problem, points);
}
