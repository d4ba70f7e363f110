#include "core/labels/blend.h"

#include "core/base/scope.h"
#include "core/base/util.h"
#include "core/linalg/elementary.h"
#include "core/linalg/floats.h"
#include "core/linalg/small.h"
#include "core/linalg/sums.h"

enum { LANES = 16, MOST_STEPS = 30, MOST_HALVINGS = 10, SWEEPS = 100, MOST_SUMS = 16, BLOCK_CELLS = 1 << 14 };
// The inverse variances of Gaussian priors: on each weight, on their sum and on each bias. Models that agree would
// otherwise add up to too much confidence: with a quarter of the first and none of the second, 1.5 points more on Cora.
static const double WEIGHT_PENALTY = 20, SUM_PENALTY = 2, BIAS_PENALTY = 0.1;
static const double ENOUGH = 1e-4; // a step's gain, for each trial

Trials trials_new(Scratch *scratch, const Known *known, size_t models) {
    size_t room = roundup(known->trials, LANES);
    return (Trials){known,
                    models,
                    .scores = scratch_zeroed(scratch, room * models, known->target->classes * sizeof(float)),
                    .weights = scratch_alloc(scratch, room, sizeof(float)),
                    .vertices = scratch_alloc(scratch, room, sizeof(uint32_t)),
                    .classes = scratch_alloc(scratch, room, sizeof(uint32_t))};
}

void trials_choose(Trials *trials, uint32_t folds) {
    const Known *known = trials->known;
    uint32_t taken[LABELS_MAX_CLASSES] = {0};
    trials->rows = 0;
    for (size_t i = 0; i < known->trials; i++) {
        uint32_t vertex = known->vertices[i];
        if (known->fold[vertex] < folds) {
            trials->vertices[trials->rows] = vertex;
            trials->weights[trials->rows] = known->likeness[i];
            taken[trials->classes[trials->rows++] = known->class_of[vertex]]++;
        }
    }
    for (size_t i = 0; i < trials->rows; i++) {
        trials->weights[i] *= (float)known->target->sizes[trials->classes[i]] / (float)taken[trials->classes[i]];
    }
}

static float *lanes_of(const Trials *trials, size_t row, size_t k, size_t model) {
    return trials->scores + ((row / LANES * trials->known->target->classes + k) * trials->models + model) * LANES;
}

// No fit that hides a class's only member has seen the class, so that vertex tells only how common it is.
void trials_set(const Trials *trials, size_t model, MatrixF scores, bool by_vertex) {
    const Target *target = trials->known->target;
    float decoded[LABELS_MAX_CLASSES];
    for (size_t row = 0; row < trials->rows; row++) {
        size_t from = by_vertex ? trials->vertices[row] : row;
        known_decode(trials->known, matrixf_rows(scores, from, from + 1), matrixf_of(decoded, 1, target->classes));
        for (size_t k = 0; k < target->classes; k++) {
            lanes_of(trials, row, k, model)[row % LANES] = target->sizes[trials->classes[row]] > 1 ? decoded[k] : 0;
        }
    }
}

static double log_share(const Known *known, size_t k) {
    return log((double)known->target->sizes[k] / known->target->known);
}

void blend_init(const Known *known, size_t models, Blend *blend) {
    *blend = (Blend){.models = models};
    for (size_t k = 0; k < known->target->classes; k++) {
        blend->biases[k] = (float)log_share(known, k);
    }
}

typedef struct {
    const Trials *trials;
    BlendParams params;
    const Blend *blend;
    size_t active[BLEND_MOST_MODELS], count; // the models that may have a weight
} Problem;

// The sums are a table with a row for each active model and then for each class. Its columns are the Hessian's for the
// active models, and these:
enum { GRADIENT = BLEND_MOST_MODELS, CURVATURE, LOSS, SUM_COLUMNS };

typedef struct {
    float chances[LABELS_MAX_CLASSES][LANES];
    float means[BLEND_MOST_MODELS][LANES]; // of a model's scores, under those chances
    float weights[LANES];
} Tile;

KERNEL_INLINE void find_logits(const Problem *problem, size_t first, Tile *tile, float largest[LANES]) {
    for (size_t k = 0; k < problem->trials->known->target->classes; k++) {
        float logits[LANES];
        for (size_t lane = 0; lane < LANES; lane++) {
            logits[lane] = problem->blend->biases[k];
        }
        for (size_t m = 0; m < problem->count; m++) {
            const float *scores = lanes_of(problem->trials, first, k, problem->active[m]);
            float weight = (float)problem->blend->weights[problem->active[m]];
            floats_add(logits, weight, scores, LANES);
        }
#pragma omp simd
        for (size_t lane = 0; lane < LANES; lane++) {
            tile->chances[k][lane] = logits[lane];
            largest[lane] = k == 0 || logits[lane] > largest[lane] ? logits[lane] : largest[lane];
        }
    }
}

// Adds what depends on the right classes too.
KERNEL_INLINE void find_chances(const Problem *problem, size_t first, Tile *tile, Matrix sums) {
    const Trials *trials = problem->trials;
    size_t classes = trials->known->target->classes;
    float largest[LANES] = {0}, totals[LANES] = {0};
    find_logits(problem, first, tile, largest);
    memset(tile->weights, 0, sizeof tile->weights);
    for (size_t lane = 0, row = first; lane < LANES && row < trials->rows; lane++, row++) {
        float weight =
            trials->known->fold[trials->vertices[row]] == problem->params.without_fold ? 0 : trials->weights[row];
        size_t right = trials->classes[row];
        tile->weights[lane] = weight;
        sums.data[LOSS] += weight * (largest[lane] - tile->chances[right][lane]);
        matrix_row(sums, problem->count + right)[GRADIENT] -= weight;
        for (size_t m = 0; m < problem->count; m++) {
            matrix_row(sums, m)[GRADIENT] -= weight * lanes_of(trials, first, right, problem->active[m])[lane];
        }
    }
    for (size_t k = 0; k < classes; k++) {
#pragma omp simd
        for (size_t lane = 0; lane < LANES; lane++) {
            totals[lane] += tile->chances[k][lane] = vector_expf(tile->chances[k][lane] - largest[lane]);
        }
    }
    memset(tile->means, 0, sizeof tile->means);
    for (size_t k = 0; k < classes; k++) {
#pragma omp simd
        for (size_t lane = 0; lane < LANES; lane++) {
            tile->chances[k][lane] /= totals[lane];
        }
        for (size_t m = 0; m < problem->count; m++) {
            const float *scores = lanes_of(trials, first, k, problem->active[m]);
#pragma omp simd
            for (size_t lane = 0; lane < LANES; lane++) {
                tile->means[m][lane] += tile->chances[k][lane] * scores[lane];
            }
        }
    }
    for (size_t lane = 0; lane < LANES; lane++) {
        sums.data[LOSS] += tile->weights[lane] * vector_logf(totals[lane]);
    }
}

KERNEL_INLINE void add_derivatives(const Problem *problem, size_t first, const Tile *tile, Matrix sums) {
    float pairs[BLEND_MOST_MODELS][BLEND_MOST_MODELS][LANES];
    memset(pairs, 0, problem->count * sizeof *pairs);
    for (size_t k = 0; k < problem->trials->known->target->classes; k++) {
        double *of_class = matrix_row(sums, problem->count + k);
        float mass[LANES], rest[LANES], away[BLEND_MOST_MODELS][LANES];
        for (size_t lane = 0; lane < LANES; lane++) {
            mass[lane] = tile->weights[lane] * tile->chances[k][lane];
            rest[lane] = 1 - tile->chances[k][lane];
        }
        of_class[GRADIENT] += floats_dot(tile->weights, tile->chances[k], LANES);
        of_class[CURVATURE] += floats_dot(mass, rest, LANES);
        for (size_t m = 0; m < problem->count; m++) {
            const float *scores = lanes_of(problem->trials, first, k, problem->active[m]);
#pragma omp simd
            for (size_t lane = 0; lane < LANES; lane++) {
                away[m][lane] = scores[lane] - tile->means[m][lane];
            }
            of_class[m] += floats_dot(mass, away[m], LANES);
            for (size_t other = 0; other <= m; other++) {
#pragma omp simd
                for (size_t lane = 0; lane < LANES; lane++) {
                    pairs[m][other][lane] += tile->chances[k][lane] * away[m][lane] * away[other][lane];
                }
            }
        }
    }
    for (size_t m = 0; m < problem->count; m++) {
        matrix_row(sums, m)[GRADIENT] += floats_dot(tile->weights, tile->means[m], LANES);
        for (size_t other = 0; other <= m; other++) {
            matrix_row(sums, m)[other] += floats_dot(tile->weights, pairs[m][other], LANES);
        }
    }
}

KERNEL static void add_tiles(void *context, size_t begin, size_t end, unsigned slot, Matrix sums) {
    (void)slot;
    Tile tile;
    for (size_t first = begin * LANES; first < end * LANES; first += LANES) {
        find_chances(context, first, &tile, sums);
        add_derivatives(context, first, &tile, sums);
    }
}

// Twice the diagonal stands for the Hessian of the biases. It is never less, and spares a solve as large as the
// classes.
static void add_priors(const Problem *problem, Matrix sums) {
    const Known *known = problem->trials->known;
    double total = 0;
    for (size_t m = 0; m < problem->count; m++) {
        total += problem->blend->weights[problem->active[m]];
    }
    sums.data[LOSS] += SUM_PENALTY * total * total / 2;
    for (size_t m = 0; m < problem->count; m++) {
        size_t model = problem->active[m];
        double away = problem->blend->weights[model] - (problem->params.expected ? problem->params.expected[model] : 0);
        sums.data[LOSS] += WEIGHT_PENALTY * away * away / 2;
        matrix_row(sums, m)[GRADIENT] += WEIGHT_PENALTY * away + SUM_PENALTY * total;
        matrix_row(sums, m)[m] += WEIGHT_PENALTY;
        for (size_t other = 0; other <= m; other++) {
            matrix_row(sums, m)[other] += SUM_PENALTY;
        }
    }
    small_mirror_lower(small_block(sums, 0, 0, problem->count, problem->count));
    for (size_t k = 0; k < known->target->classes; k++) {
        double away = problem->blend->biases[k] - log_share(known, k);
        double *of_class = matrix_row(sums, problem->count + k);
        sums.data[LOSS] += BIAS_PENALTY * away * away / 2;
        of_class[GRADIENT] += BIAS_PENALTY * away;
        of_class[CURVATURE] = 2 * of_class[CURVATURE] + BIAS_PENALTY;
    }
}

static bool evaluate(Run *run, Problem *problem, const Blend *blend, Matrix sums) {
    size_t tiles = parallel_blocks(problem->trials->rows, LANES);
    size_t least = parallel_blocks(BLOCK_CELLS, (size_t)LANES * problem->trials->known->target->classes);
    problem->blend = blend;
    if (!sums_by_block(run, tiles, MAX(least, parallel_blocks(tiles, MOST_SUMS)), add_tiles, problem, sums)) {
        return false;
    }
    add_priors(problem, sums);
    return true;
}

// The minimum of the quadratic in `sums`, which it uses up. With the biases eliminated, coordinate descent finds the
// weights and keeps them from going below 0.
static void newton_step(const Problem *problem, Matrix sums, const Blend *from, Blend *to) {
    size_t count = problem->count;
    double step[BLEND_MOST_MODELS] = {0};
    for (size_t row = count; row < sums.rows; row++) {
        const double *of_class = matrix_row(sums, row);
        for (size_t m = 0; m < count; m++) {
            double factor = of_class[m] / of_class[CURVATURE];
            for (size_t j = 0; j <= GRADIENT; j++) {
                matrix_row(sums, m)[j] -= factor * of_class[j];
            }
        }
    }
    for (size_t turn = 0; turn < SWEEPS * count; turn++) {
        size_t m = turn % count;
        double slope = matrix_row(sums, m)[GRADIENT];
        for (size_t j = 0; j < count; j++) {
            slope += matrix_row(sums, m)[j] * step[j];
        }
        step[m] = fmax(step[m] - slope / matrix_row(sums, m)[m], -from->weights[problem->active[m]]);
    }
    *to = *from;
    for (size_t m = 0; m < count; m++) {
        to->weights[problem->active[m]] += step[m];
    }
    for (size_t row = count; row < sums.rows; row++) {
        double slope = matrix_row(sums, row)[GRADIENT];
        for (size_t m = 0; m < count; m++) {
            slope += matrix_row(sums, row)[m] * step[m];
        }
        to->biases[row - count] -= (float)(slope / matrix_row(sums, row)[CURVATURE]);
    }
}

static void halve_step(const Blend *from, size_t classes, Blend *to) {
    for (size_t model = 0; model < from->models; model++) {
        to->weights[model] = (to->weights[model] + from->weights[model]) / 2;
    }
    for (size_t k = 0; k < classes; k++) {
        to->biases[k] = (to->biases[k] + from->biases[k]) / 2;
    }
}

static Problem problem_of(const Trials *trials, BlendParams params) {
    Problem problem = {trials, .params = params};
    for (size_t model = 0; model < trials->models; model++) {
        problem.active[problem.count] = model;
        problem.count += params.models >> model & 1;
    }
    return problem;
}

bool blend_fit(Run *run, const Trials *trials, BlendParams params, Blend *blend) {
    SCOPED(scratch_free) Scratch scratch = {.run = run};
    Problem problem = problem_of(trials, params);
    const Target *target = trials->known->target;
    Matrix sums = matrix_new(&scratch, problem.count + target->classes, SUM_COLUMNS);
    bool going = evaluate(run, &problem, blend, sums);
    for (unsigned step = 0; going && step < MOST_STEPS; step++) {
        double before = sums.data[LOSS];
        Blend next;
        newton_step(&problem, sums, blend, &next);
        for (unsigned i = 0; evaluate(run, &problem, &next, sums) && !(sums.data[LOSS] <= before); i++) {
            if (i == MOST_HALVINGS) {
                return true;
            }
            halve_step(blend, target->classes, &next);
        }
        *blend = next;
        going = run_ok(run) && before - sums.data[LOSS] > ENOUGH * (double)MIN(target->known, trials->rows);
    }
    return run_ok(run);
}

KERNEL double blend_accuracy(const Trials *trials, const Blend *blend) {
    Problem problem = problem_of(trials, (BlendParams){.models = UINT32_MAX});
    problem.blend = blend;
    Tile tile = {0};
    float largest[LANES] = {0};
    double right = 0, all = 0;
    for (size_t row = 0; row < trials->rows; row++) {
        if (row % LANES == 0) {
            find_logits(&problem, row, &tile, largest);
        }
        size_t best = 0;
        while (tile.chances[best][row % LANES] < largest[row % LANES]) {
            best++;
        }
        right += best == trials->classes[row] ? trials->weights[row] : 0;
        all += trials->weights[row];
    }
    return all > 0 ? right / all : 0;
}

double blend_support(const Trials *trials, const Blend *blend, size_t model) {
    const Target *target = trials->known->target;
    double sum = 0, all = 0;
    for (size_t row = 0; row < trials->rows; row++) {
        double margin = lanes_of(trials, row, trials->classes[row], model)[row % LANES];
        for (size_t k = 0; k < target->classes; k++) {
            margin -= (double)lanes_of(trials, row, k, model)[row % LANES] * target->sizes[k] / target->known;
        }
        sum += trials->weights[row] * margin;
        all += trials->weights[row];
    }
    return all > 0 ? blend->weights[model] * sum / all : 0;
}

KERNEL void blend_probabilities(const Known *known, const Blend *blend, MatrixF blended, MatrixF probabilities) {
    known_decode(known, blended, probabilities);
    for (size_t i = 0; i < probabilities.rows; i++) {
        float *row = matrixf_row(probabilities, i), largest = -INFINITY, total = 0;
        for (size_t k = 0; k < probabilities.columns; k++) {
            row[k] += blend->biases[k];
            largest = row[k] > largest ? row[k] : largest;
        }
#pragma omp simd reduction(+ : total)
        for (size_t k = 0; k < probabilities.columns; k++) {
            total += row[k] = vector_expf(row[k] - largest);
        }
        for (size_t k = 0; k < probabilities.columns; k++) {
            row[k] /= total;
        }
    }
}
