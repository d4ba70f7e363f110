// A row of the design is the inputs, a constant 1, and the cosines.
#include "core/labels/ridge.h"

#include "core/base/parallel.h"
#include "core/base/random.h"
#include "core/base/scope.h"
#include "core/base/simd.h"
#include "core/base/util.h"
#include "core/linalg/dense.h"
#include "core/linalg/moments.h"
#include "core/linalg/product.h"
#include "core/linalg/tall.h"

enum { PENALTIES = 11, TRIAL_ROWS = 4096, TILE_ROWS = 48, ROW_GRAIN = 16 * TILE_ROWS };
// Penalties are shares of the sum of the eigenvalues, each √10 times the last.
static const double LEAST_PENALTY = 1e-4, NO_VARIANCE = 1e-7;

static size_t linear_width(const Inputs *inputs) {
    size_t width = 1;
    for (size_t i = 0; i < inputs->count; i++) {
        width += inputs->blocks[i].columns;
    }
    return width;
}

Ridge ridge_new(Scratch *scratch, const Inputs *inputs, size_t outputs) {
    size_t width = linear_width(inputs);
    return (Ridge){matrixf_new(scratch, width, inputs->cosines),
                   matrixf_new(scratch, width + inputs->cosines, outputs)};
}

typedef struct {
    const Inputs *inputs;
    const Ridge *ridge;
    const uint32_t *vertices;
    MatrixF design; // all of it, or a tile for each slot
    MatrixF out;
} Pass;

KERNEL_INLINE void gather(const Pass *pass, size_t first, MatrixF rows) {
    for (size_t i = 0; i < rows.rows; i++) {
        size_t vertex = pass->vertices ? pass->vertices[first + i] : first + i;
        float *to = matrixf_row(rows, i);
        for (const MatrixF *block = pass->inputs->blocks; block < pass->inputs->blocks + pass->inputs->count; block++) {
            memcpy(to, matrixf_row(*block, vertex), block->columns * sizeof(float));
            to += block->columns;
        }
        *to = 1;
    }
}

// Angles are in turns. The curve is within 0.02 of a cosine, which is all that random features need.
KERNEL_INLINE void add_cosines(const Ridge *ridge, MatrixF rows) {
    MatrixF cosines = matrixf_columns(rows, ridge->angles.rows, ridge->weights.rows);
    product_multiply(matrixf_columns(rows, 0, ridge->angles.rows), ridge->angles, cosines);
    for (size_t i = 0; i < rows.rows; i++) {
        float *row = matrixf_row(cosines, i);
#pragma omp simd
        for (size_t j = 0; j < cosines.columns; j++) {
            float half_turns = 2 * fabsf(row[j] - rintf(row[j]));
            row[j] = 1 - half_turns * half_turns * (6 - 4 * half_turns);
        }
    }
}

KERNEL static void gather_block(void *context, size_t begin, size_t end, unsigned slot) {
    (void)slot;
    const Pass *pass = context;
    gather(pass, begin, matrixf_rows(pass->design, begin, end));
}

KERNEL static void cosines_block(void *context, size_t begin, size_t end, unsigned slot) {
    (void)slot;
    const Pass *pass = context;
    add_cosines(pass->ridge, matrixf_rows(pass->design, begin, end));
}

KERNEL static void predict_block(void *context, size_t begin, size_t end, unsigned slot) {
    const Pass *pass = context;
    size_t width = pass->ridge->weights.rows;
    for (size_t first = begin; first < end; first += TILE_ROWS) {
        size_t start = (size_t)slot * TILE_ROWS;
        MatrixF tile = matrixf_rows(pass->design, start, start + MIN(TILE_ROWS, end - first));
        MatrixF scores = matrixf_columns(tile, width, tile.columns);
        gather(pass, first, tile);
        add_cosines(pass->ridge, tile);
        product_multiply(matrixf_columns(tile, 0, width), pass->ridge->weights, scores);
        for (size_t i = 0; i < tile.rows; i++) {
            memcpy(matrixf_row(pass->out, pass->vertices ? pass->vertices[first + i] : first + i),
                   matrixf_row(scores, i), scores.columns * sizeof(float));
        }
    }
}

bool ridge_predict(Run *run, const Inputs *inputs, const Ridge *ridge, const uint32_t *vertices, size_t count,
                   MatrixF out) {
    SCOPED(scratch_free) Scratch scratch = {.run = run};
    MatrixF tiles = matrixf_new(&scratch, (size_t)parallel_slots(run) * TILE_ROWS, ridge->weights.rows + out.columns);
    return parallel_for(run, count, ROW_GRAIN, predict_block, &(Pass){inputs, ridge, vertices, tiles, out});
}

typedef struct {
    Run *run;
    MatrixF design, targets;
    Matrix moments, target_moments; // before they were centred
    float *scales;                  // of the design's columns
    Matrix gram;
    double *values, total;
    MatrixF axes;    // the design's principal axes, one to a column
    Matrix products; // of the design, turned to those, with the targets
    MatrixF weights; // on the axes: a group of columns for each penalty
    MatrixF inverses, trial;
} Fit;

static Fit fit_new(Scratch *scratch, size_t width, MatrixF targets) {
    size_t rank = MIN(width, targets.rows), outputs = targets.columns;
    return (Fit){.run = scratch->run,
                 .design = matrixf_new(scratch, targets.rows, width),
                 .targets = targets,
                 .moments = matrix_new(scratch, MOMENTS, width),
                 .target_moments = matrix_new(scratch, MOMENTS, outputs),
                 .scales = scratch_zeroed(scratch, width, sizeof(float)),
                 .gram = matrix_new(scratch, rank, rank),
                 .values = scratch_alloc(scratch, rank, sizeof(double)),
                 .axes = matrixf_new(scratch, width, rank),
                 .products = matrix_new(scratch, rank, outputs),
                 .weights = matrixf_new(scratch, rank, PENALTIES * outputs),
                 .inverses = matrixf_new(scratch, rank, PENALTIES),
                 .trial = matrixf_new(scratch, TILE_ROWS, rank + PENALTIES * (outputs + 1))};
}

// Returns 1 if these columns vary, and otherwise 0.
static size_t find_scale(const Fit *fit, size_t begin, size_t end) {
    double variance = moments_total_variance(matrix_columns(fit->moments, begin, end));
    for (size_t j = begin; j < end; j++) {
        fit->scales[j] = variance > FLT_MIN ? (float)(1 / sqrt(variance)) : 0;
    }
    return variance > FLT_MIN;
}

static void draw_angles(const Fit *fit, double deviation, uint64_t seed, MatrixF angles) {
    Random random = random_stream(seed, 0);
    float *phases = matrixf_row(angles, angles.rows - 1);
    for (size_t j = 0; j < angles.columns; j++) {
        phases[j] = (float)random_uniform(&random);
        for (size_t i = 0; i + 1 < angles.rows; i++) {
            double turns = (random_uniform(&random) - 0.5) * sqrt(12) * deviation * fit->scales[i] / (2 * M_PI);
            matrixf_row(angles, i)[j] = (float)turns;
            phases[j] -= (float)(turns * matrix_row(fit->moments, MOMENT_MEAN)[i]);
        }
    }
}

KERNEL static void standardize_block(void *context, size_t begin, size_t end, unsigned slot) {
    (void)slot;
    const Fit *fit = context;
    const double *mean = matrix_row(fit->moments, MOMENT_MEAN);
    for (size_t i = begin; i < end; i++) {
        float *row = matrixf_row(fit->design, i);
#pragma omp simd
        for (size_t j = 0; j < fit->design.columns; j++) {
            row[j] = (float)(row[j] - mean[j]) * fit->scales[j];
        }
    }
}

static bool measure_columns(const Fit *fit, size_t begin, size_t end) {
    return moments_measure(fit->run, matrixf_columns(fit->design, begin, end),
                           matrix_columns(fit->moments, begin, end));
}

static bool build_design(Fit *fit, Pass *pass, uint64_t seed) {
    const Inputs *inputs = pass->inputs;
    size_t rows = fit->design.rows, linear = pass->ridge->angles.rows, varying = 0;
    if (!parallel_for(fit->run, rows, ROW_GRAIN, gather_block, pass) || !measure_columns(fit, 0, linear)) {
        return false;
    }
    for (size_t i = 0, begin = 0; i < inputs->count; begin += inputs->blocks[i++].columns) {
        varying += find_scale(fit, begin, begin + inputs->blocks[i].columns);
    }
    draw_angles(fit, inputs->frequency / sqrt((double)MAX(varying, 1)), seed, pass->ridge->angles);
    if (!parallel_for(fit->run, rows, ROW_GRAIN, cosines_block, pass) ||
        !measure_columns(fit, linear, fit->design.columns)) {
        return false;
    }
    find_scale(fit, linear, fit->design.columns);
    return parallel_for(fit->run, rows, ROW_GRAIN, standardize_block, fit) &&
           moments_measure(fit->run, fit->targets, fit->target_moments) &&
           moments_center(fit->run, fit->targets, fit->target_moments, 1);
}

// With fewer rows than columns, the axes follow from the smaller Gram matrix of the rows.
static bool find_axes(Fit *fit) {
    MatrixF design = fit->design, side = design;
    bool wide = design.rows < design.columns;
    if (wide) {
        side = fit->axes;
        for (size_t cell = 0; cell < side.rows * side.columns; cell++) {
            side.data[cell] = matrixf_row(design, cell % side.columns)[cell / side.columns];
        }
    }
    if (!tall_cross(fit->run, side, side, fit->gram) || !dense_eigen(fit->run, fit->gram, fit->values)) {
        return false;
    }
    SCOPED(scratch_free) Scratch scratch = {.run = fit->run};
    MatrixF vectors = wide ? matrixf_new(&scratch, side.columns, side.columns) : fit->axes;
    size_t rank = 0;
    for (; vectors.data && rank < side.columns && fit->values[rank] > NO_VARIANCE * fit->values[0]; rank++) {
        double scale = wide ? 1 / sqrt(fit->values[rank]) : 1;
        fit->total += fit->values[rank];
        for (size_t i = 0; i < side.columns; i++) {
            matrixf_row(vectors, i)[rank] = (float)(scale * matrix_row(fit->gram, rank)[i]);
        }
    }
    vectors.columns = fit->axes.columns = fit->products.rows = fit->weights.rows = fit->inverses.rows = rank;
    bool ok = run_ok(fit->run) && (!wide || tall_transform(fit->run, side, vectors)) &&
              tall_transform(fit->run, design, fit->axes);
    fit->design.columns = rank;
    return ok && tall_cross(fit->run, fit->design, fit->targets, fit->products);
}

static void solve(const Fit *fit) {
    size_t outputs = fit->targets.columns;
    for (size_t p = 0; p < PENALTIES; p++) {
        double penalty = LEAST_PENALTY * pow(10, (double)p / 2) * fit->total;
        for (size_t i = 0; i < fit->weights.rows; i++) {
            double inverse = 1 / (fit->values[i] + penalty);
            matrixf_row(fit->inverses, i)[p] = (float)inverse;
            for (size_t j = 0; j < outputs; j++) {
                matrixf_row(fit->weights, i)[p * outputs + j] = (float)(inverse * matrix_row(fit->products, i)[j]);
            }
        }
    }
}

// Adds up each penalty's leave-one-out predictions, times the targets and squared. They leave out the intercept, which
// would only point away from the row that is left out.
KERNEL static void try_rows(const Fit *fit, MatrixF rows, MatrixF targets, double *agreement, double *squares) {
    size_t rank = rows.columns, outputs = targets.columns;
    MatrixF tile = matrixf_rows(fit->trial, 0, rows.rows), squared = matrixf_columns(tile, 0, rank);
    MatrixF leverages = matrixf_columns(tile, rank, rank + PENALTIES);
    MatrixF fitted = matrixf_columns(tile, rank + PENALTIES, rank + PENALTIES * (outputs + 1));
    for (size_t i = 0; i < rows.rows; i++) {
        for (size_t j = 0; j < rank; j++) {
            matrixf_row(squared, i)[j] = matrixf_row(rows, i)[j] * matrixf_row(rows, i)[j];
        }
    }
    product_multiply(squared, fit->inverses, leverages);
    product_multiply(rows, fit->weights, fitted);
    float count = (float)fit->design.rows;
    for (size_t i = 0; i < rows.rows; i++) {
        const float *y = matrixf_row(targets, i);
        for (size_t p = 0; p < PENALTIES; p++) {
            float leverage = matrixf_row(leverages, i)[p] + 1 / count, inverse = 1 / MAX(1 - leverage, 1e-4F);
            float dot = 0, square = 0;
            for (size_t j = 0; j < outputs; j++) {
                float left_out =
                    (matrixf_row(fitted, i)[p * outputs + j] - leverage * y[j]) * inverse + y[j] / MAX(count - 1, 1);
                dot += left_out * y[j];
                square += left_out * left_out;
            }
            agreement[p] += dot;
            squares[p] += square;
        }
    }
}

// By the cosine, since the blend sets the scale; squared error picks worse penalties.
static size_t choose_penalty(const Fit *fit) {
    double agreement[PENALTIES] = {0}, squares[PENALTIES] = {0};
    size_t rows = fit->design.rows, step = parallel_blocks(rows, TRIAL_ROWS) * TILE_ROWS, best = PENALTIES - 1;
    for (size_t first = 0; first < rows && run_ok(fit->run); first += step) {
        size_t end = MIN(first + TILE_ROWS, rows);
        try_rows(fit, matrixf_rows(fit->design, first, end), matrixf_rows(fit->targets, first, end), agreement,
                 squares);
    }
    for (size_t p = best; p-- > 0;) {
        best = agreement[p] * sqrt(squares[best]) > agreement[best] * sqrt(squares[p]) ? p : best;
    }
    return best;
}

// Takes the scales and means into the weights.
static void keep_weights(const Fit *fit, size_t penalty, const Ridge *ridge) {
    MatrixF weights = ridge->weights;
    product_multiply(
        fit->axes, matrixf_columns(fit->weights, penalty * weights.columns, (penalty + 1) * weights.columns), weights);
    for (size_t j = 0; j < weights.columns; j++) {
        double intercept = 0;
        for (size_t i = 0; i < weights.rows; i++) {
            matrixf_row(weights, i)[j] *= fit->scales[i];
            intercept -= matrixf_row(weights, i)[j] * matrix_row(fit->moments, MOMENT_MEAN)[i];
        }
        matrixf_row(weights, ridge->angles.rows - 1)[j] = (float)intercept;
    }
}

bool ridge_fit(Run *run, const Inputs *inputs, const uint32_t *vertices, MatrixF targets, uint64_t seed, Ridge *ridge) {
    SCOPED(scratch_free) Scratch scratch = {.run = run};
    ridge->angles.rows = linear_width(inputs);
    ridge->weights.rows = ridge->angles.rows + inputs->cosines;
    Fit fit = fit_new(&scratch, ridge->weights.rows, targets);
    if (run->rehearsal) { // which makes the same calls as the rest
        moments_whiten(run, &fit.design, true);
    }
    if (!run_ok(run) || !build_design(&fit, &(Pass){inputs, ridge, vertices, .design = fit.design}, seed) ||
        !find_axes(&fit)) {
        return false;
    }
    solve(&fit);
    keep_weights(&fit, choose_penalty(&fit), ridge);
    return run_ok(run);
}
