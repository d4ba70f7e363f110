#include "core/linalg/kmeans.h"

#include "core/base/parallel.h"
#include "core/base/random.h"
#include "core/base/relabel.h"
#include "core/base/simd.h"
#include "core/base/util.h"

#include <string.h>

// Rows are held in tiles, column by column, so that vector lanes run across rows however few the columns are.
enum { TILE = 64, SEED_TRIALS = 3, BLOCK_OPERATIONS = 1 << 21 };
static const float SAME_ROW = 1e-6F; // squared distance over squared length
static const double SETTLED = 1e-3;  // the relative gain at which Lloyd's steps stop

typedef struct {
    Run *run;
    MatrixF points;
    size_t size; // of the sample
    float *tiles;
    MatrixF centres; // `rows` counts those in use
    uint32_t *label; // by row of the sample, or of the points in the last pass
    float *nearest, *trial, *best_trial;
    double *sums;
    float *slot_tiles;
} Fit;

static size_t padded(size_t rows) {
    return parallel_blocks(rows, TILE) * TILE;
}

static float *sample_row(const Fit *fit, size_t row) {
    return fit->tiles + (row / TILE) * TILE * fit->points.columns + row % TILE;
}

static void copy_strided(float *to, size_t to_step, const float *from, size_t from_step, size_t count) {
    for (size_t i = 0; i < count; i++) {
        to[i * to_step] = from[i * from_step];
    }
}

KERNEL_INLINE void tile_distances(const float *tile, const float *centre, size_t columns, float *restrict distance) {
    for (size_t i = 0; i < TILE; i++) {
        distance[i] = 0;
    }
    for (size_t c = 0; c < columns; c++) {
        for (size_t i = 0; i < TILE; i++) {
            float gap = tile[c * TILE + i] - centre[c];
            distance[i] += gap * gap;
        }
    }
}

KERNEL static void tile_assign(const float *tile, MatrixF centres, uint32_t *restrict label, float *restrict nearest) {
    for (size_t i = 0; i < TILE; i++) {
        nearest[i] = INFINITY;
        label[i] = 0;
    }
    for (uint32_t k = 0; k < centres.rows; k++) {
        float distance[TILE];
        tile_distances(tile, matrixf_row(centres, k), centres.columns, distance);
#pragma omp simd
        for (size_t i = 0; i < TILE; i++) {
            uint32_t closer = -(uint32_t)(distance[i] < nearest[i]);
            label[i] = (k & closer) | (label[i] & ~closer);
            nearest[i] = distance[i] < nearest[i] ? distance[i] : nearest[i];
        }
    }
}

// Fills `trial` with each row's squared distance from the centres and one more, and returns the sum.
KERNEL static double try_centre(const Fit *fit, const float *centre, float *restrict trial) {
    size_t columns = fit->points.columns;
    float same = 0;
    for (size_t c = 0; c < columns; c++) {
        same += SAME_ROW * centre[c] * centre[c];
    }
    double total = 0;
    for (size_t first = 0; first < fit->size; first += TILE) {
        float distance[TILE], sum = 0;
        tile_distances(fit->tiles + first * columns, centre, columns, distance);
#pragma omp simd reduction(+ : sum)
        for (size_t i = 0; i < TILE; i++) {
            float apart = distance[i] > same ? distance[i] : 0, before = fit->nearest[first + i];
            trial[first + i] = apart < before ? apart : before;
            sum += trial[first + i];
        }
        total += sum;
    }
    return total;
}

static size_t draw_by_distance(const Fit *fit, double total, Random *random) {
    double left = random_uniform(random) * total;
    size_t last = 0;
    for (size_t i = 0; i < fit->size && left >= 0; i++) {
        last = fit->nearest[i] > 0 ? i : last;
        left -= fit->nearest[i];
    }
    return last;
}

static void swap_floats(float **a, float **b) {
    float *first = *a;
    *a = *b;
    *b = first;
}

static void seed_centres(Fit *fit, uint32_t clusters, Random *random) {
    for (size_t i = 0; i < padded(fit->size); i++) {
        fit->nearest[i] = i < fit->size ? INFINITY : 0;
    }
    double total = INFINITY;
    for (fit->centres.rows = 0; fit->centres.rows < clusters && total > 0 && run_ok(fit->run); fit->centres.rows++) {
        bool first = fit->centres.rows == 0;
        float *centre = matrixf_row(fit->centres, fit->centres.rows);
        double least = INFINITY;
        size_t best = 0;
        for (int trial = 0; trial < (first ? 1 : SEED_TRIALS); trial++) {
            size_t row = first ? random_below(random, fit->size) : draw_by_distance(fit, total, random);
            copy_strided(centre, 1, sample_row(fit, row), TILE, fit->points.columns);
            double after = try_centre(fit, centre, fit->trial);
            if (trial == 0 || after < least) {
                least = after;
                best = row;
                swap_floats(&fit->trial, &fit->best_trial);
            }
        }
        copy_strided(centre, 1, sample_row(fit, best), TILE, fit->points.columns);
        swap_floats(&fit->nearest, &fit->best_trial);
        total = least;
    }
}

static size_t tiles_per_block(const Fit *fit) {
    return 1 + BLOCK_OPERATIONS / (TILE * (fit->centres.rows + 1) * (fit->points.columns + 2));
}

static void assign_sample(void *context, size_t begin, size_t end, unsigned slot) {
    (void)slot;
    const Fit *fit = context;
    for (size_t first = begin * TILE; first < end * TILE; first += TILE) {
        tile_assign(sample_row(fit, first), fit->centres, fit->label + first, fit->nearest + first);
    }
}

// Returns the sum of squared distances before the move. A centre with no rows stays where it is.
static double move_centres(Fit *fit) {
    size_t columns = fit->points.columns;
    memset(fit->sums, 0, fit->centres.rows * (columns + 1) * sizeof(double));
    double total = 0;
    for (size_t i = 0; i < fit->size; i++) {
        double *sum = fit->sums + fit->label[i] * (columns + 1);
        const float *row = sample_row(fit, i);
        for (size_t c = 0; c < columns; c++) {
            sum[c] += row[c * TILE];
        }
        sum[columns]++;
        total += fit->nearest[i];
    }
    for (size_t k = 0; k < fit->centres.rows; k++) {
        const double *sum = fit->sums + k * (columns + 1);
        for (size_t c = 0; c < columns && sum[columns] > 0; c++) {
            matrixf_row(fit->centres, k)[c] = sum[c] / sum[columns];
        }
    }
    return total;
}

static double run_lloyd(Fit *fit, uint32_t iterations) {
    double total = INFINITY;
    for (uint32_t step = 0; step < MAX(iterations, 1); step++) {
        if (!parallel_for(fit->run, parallel_blocks(fit->size, TILE), tiles_per_block(fit), assign_sample, fit)) {
            break;
        }
        double before = total;
        total = move_centres(fit);
        if (total >= before * (1 - SETTLED)) {
            break;
        }
    }
    return total;
}

// Leaves the tightest centres in `best`, which has room for params->clusters rows.
static bool fit_sample(Run *run, MatrixF points, const KmeansParams *params, size_t size, MatrixF *best) {
    SCOPED(scratch_free) Scratch scratch = {.run = run};
    Fit fit = {.run = run, .points = points, .size = size};
    fit.tiles = scratch_zeroed(&scratch, padded(size), points.columns * sizeof(float));
    fit.centres = matrixf_new(&scratch, params->clusters, points.columns);
    fit.label = scratch_alloc(&scratch, padded(size), sizeof(uint32_t));
    fit.nearest = scratch_alloc(&scratch, padded(size), sizeof(float));
    fit.trial = scratch_alloc(&scratch, padded(size), sizeof(float));
    fit.best_trial = scratch_alloc(&scratch, padded(size), sizeof(float));
    fit.sums = scratch_alloc(&scratch, params->clusters, (points.columns + 1) * sizeof(double));
    Random random = random_stream(params->seed, 0);
    for (size_t i = 0; i < size && run_ok(run); i++) { // one row from each of `size` equal stretches
        size_t begin = i * points.rows / size, end = (i + 1) * points.rows / size;
        const float *row = matrixf_row(points, begin + random_below(&random, end - begin));
        copy_strided(sample_row(&fit, i), TILE, row, 1, points.columns);
    }
    double least = INFINITY;
    for (uint32_t start = 0; start < MAX(params->starts, 1) && run_ok(run); start++) {
        seed_centres(&fit, params->clusters, &random);
        double total = run_lloyd(&fit, params->iterations);
        if (start == 0 || total < least) {
            least = total;
            best->rows = fit.centres.rows;
            memcpy(best->data, fit.centres.data, best->rows * points.columns * sizeof(float));
        }
    }
    return run_ok(run);
}

static void assign_points(void *context, size_t begin, size_t end, unsigned slot) {
    const Fit *fit = context;
    float *tile = fit->slot_tiles + (size_t)slot * TILE * fit->points.columns;
    for (size_t first = begin * TILE; first < end * TILE; first += TILE) {
        size_t rows = MIN(TILE, fit->points.rows - first);
        for (size_t i = 0; i < rows; i++) {
            __builtin_prefetch(matrixf_row(fit->points, first + i + TILE));
            copy_strided(tile + i, TILE, matrixf_row(fit->points, first + i), 1, fit->points.columns);
        }
        uint32_t label[TILE];
        float nearest[TILE];
        tile_assign(tile, fit->centres, label, nearest);
        memcpy(fit->label + first, label, rows * sizeof(uint32_t));
    }
}

bool kmeans(Run *run, MatrixF points, const KmeansParams *params, uint32_t *label, uint32_t *count) {
    *count = 0;
    if (points.rows == 0) {
        return run_ok(run);
    }
    SCOPED(scratch_free) Scratch scratch = {.run = run};
    Fit fit = {.run = run, .points = points, .label = label};
    fit.centres = matrixf_new(&scratch, params->clusters, points.columns);
    fit.slot_tiles = scratch_zeroed(&scratch, parallel_slots(run), TILE * points.columns * sizeof(float));
    uint32_t *spare = scratch_alloc(&scratch, params->clusters, sizeof *spare);
    size_t size = MIN(points.rows, MAX(params->sample, params->clusters));
    fit_sample(run, points, params, size, &fit.centres);
    // A sample with too few distinct rows may have missed the rare ones.
    if (run->rehearsal || (fit.centres.rows < params->clusters && size < points.rows)) {
        fit_sample(run, points, params, points.rows, &fit.centres);
    }
    if (parallel_for(run, parallel_blocks(points.rows, TILE), tiles_per_block(&fit), assign_points, &fit)) {
        *count = relabel_compact(label, points.rows, params->clusters, spare);
    }
    return run_ok(run);
}
