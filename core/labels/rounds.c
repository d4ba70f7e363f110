#include "core/labels/rounds.h"

#include "core/base/scope.h"
#include "core/base/util.h"
#include "core/linalg/floats.h"
#include "core/linalg/moments.h"
#include "core/linalg/product.h"

#include <math.h>

enum { MOST_COSINES = 128, KNOWN_A_COSINE = 6, CORRECTED_COLUMNS = 16 };
static const float PROFILE_FREQUENCY = 0.5F, CORRECTION_FREQUENCY = 1;

// A small class's scores vary little, yet it needs the largest log-odds. So each class's are divided by this power of
// their variance. With the roots of the propagation, that gains half a point on LastFM's 18 uneven classes.
static const double EVENING = 0.4, LEAST_VARIANCE = 0.05, LARGEST_FACTOR = 1e30;

Inputs round_inputs(const Work *work, Model model) {
    const Views *views = work->of.views;
    size_t cosines = MIN(roundup(work->of.known->target->known / KNOWN_A_COSINE + 1, 16), MOST_COSINES);
    if (model == MODEL_PROFILE) {
        return (Inputs){{views->profile}, 1, cosines, PROFILE_FREQUENCY};
    }
    if (model < MODEL_JOINT) {
        return (Inputs){{model == MODEL_OWN      ? views->own
                         : model == MODEL_SPREAD ? views->spread
                                                 : views->position},
                        .count = 1};
    }
    bool joint = model == MODEL_JOINT;
    const Context *context = &work->context;
    size_t most = joint ? SIZE_MAX : CORRECTED_COLUMNS;
    Inputs inputs = joint ? (Inputs){{views->spread, work->fields.far}, .count = 2}
                          : (Inputs){{context->blended, context->guesses, context->far, context->near_seen},
                                     4,
                                     cosines,
                                     CORRECTION_FREQUENCY};
    inputs_add(&inputs, matrixf_columns(views->own, 0, MIN(views->own.columns, most)));
    for (size_t way = 0; way < work->of.walks->way_count; way++) {
        inputs_add(&inputs, matrixf_columns(views->near[way], 0, MIN(views->near[way].columns, most)));
        inputs_add(&inputs, joint ? work->fields.near[way] : context->near[way]);
    }
    return inputs;
}

bool round_fit_ridge(const Work *work, uint32_t fit, Model model, Ridge *ridge) {
    SCOPED(scratch_free) Scratch scratch = {.run = work->run};
    const Known *known = work->of.known;
    MatrixF targets = matrixf_new(&scratch, MIN(known->target->known, RIDGE_MOST_ROWS), known->codes.columns);
    uint32_t *seen = scratch_alloc(&scratch, targets.rows, sizeof *seen);
    if (run_ok(work->run)) {
        targets.rows = known_seen(known, fit, targets.rows, seen);
        for (size_t i = 0; i < targets.rows; i++) {
            for (size_t j = 0; j < targets.columns; j++) {
                float guess = model == MODEL_CORRECTION ? matrixf_row(work->context.guesses, seen[i])[j] : 0;
                matrixf_row(targets, i)[j] = known_code(known, seen[i])[j] - guess;
            }
        }
    }
    Inputs inputs = round_inputs(work, model);
    return ridge_fit(work->run, &inputs, seen, targets, work->of.seed + model, ridge);
}

typedef struct {
    const Work *work;
    Model model;
    float mean[MOST_CODE_COLUMNS], factors[MOST_CODE_COLUMNS];
} Leveling;

KERNEL static void level_block(void *context, size_t begin, size_t end, unsigned slot) {
    (void)slot;
    const Leveling *job = context;
    const Work *work = job->work;
    size_t width = work->fields.field.columns;
    float weight = (float)work->first.weights[job->model], passing[MOST_CODE_COLUMNS];
    for (size_t vertex = begin; vertex < end; vertex++) {
        bool answered = work->of.known->fold[vertex] == work->fit;
        if (answered || weight > 0) {
            const float *row = matrixf_row(work->fields.field, vertex);
            float *scores = answered ? matrixf_row(work->out->scores[job->model], vertex) : passing;
            for (size_t j = 0; j < width; j++) {
                scores[j] = (row[j] - job->mean[j]) * job->factors[j];
            }
            floats_add(matrixf_row(work->fields.blended, vertex), weight, scores, width);
        }
    }
}

bool round_keep_scores(const Work *work, Model model) {
    if (!moments_measure(work->run, work->fields.field, work->moments)) {
        return false;
    }
    Leveling job = {work, .model = model};
    double factor = fmin(moments_level_factor(work->moments), LARGEST_FACTOR);
    for (size_t j = 0; j < work->moments.columns; j++) {
        job.mean[j] = (float)matrix_row(work->moments, MOMENT_MEAN)[j];
        double variance = matrix_row(work->moments, MOMENT_VARIANCE)[j] * factor * factor;
        job.factors[j] = (float)(factor * pow(variance + LEAST_VARIANCE, -EVENING));
    }
    return parallel_for(work->run, work->fields.field.rows, ROUND_GRAIN, level_block, &job);
}

bool round_look_around(const Work *work, Wanted far) {
    const Walks *walks = work->of.walks;
    const Fields *fields = &work->fields;
    for (size_t way = 0; way < walks->way_count; way++) {
        walks_mean(work->run, &walks->ways[way], fields->votes, fields->near[way]);
    }
    bool directed = walks->way_count > 1;
    return (!directed || walks_mean(work->run, &walks->both, fields->votes, fields->spare)) &&
           walks_second_mean(work->run, walks, fields->votes, directed ? fields->spare : fields->near[0], far,
                             fields->far);
}

typedef struct {
    MatrixF a, b, c;
} Product;

static void product_block(void *context, size_t begin, size_t end, unsigned slot) {
    (void)slot;
    const Product *job = context;
    product_multiply(matrixf_rows(job->a, begin, end), job->b, matrixf_rows(job->c, begin, end));
}

bool round_apply_weights(const Work *work, MatrixF view, MatrixF weights) {
    return parallel_for(work->run, view.rows, ROUND_GRAIN, product_block,
                        &(Product){view, weights, work->fields.field});
}
