#include "core/labels/models.h"

#include "core/base/parallel.h"
#include "core/base/scope.h"
#include "core/base/simd.h"
#include "core/base/util.h"
#include "core/labels/ridge.h"
#include "core/labels/term_votes.h"
#include "core/linalg/floats.h"
#include "core/linalg/moments.h"
#include "core/linalg/product.h"
#include "core/linalg/tall.h"

#include <math.h>

enum {
    RIDGE_MODELS = MODEL_JOINT + 1,
    PILOT_TRIALS = 3000, // enough for the first round's few weights
    MOST_COSINES = 128,
    KNOWN_A_COSINE = 6,
    CORRECTED_COLUMNS = 16,
    TILE_CELLS = 8 * LABELS_MAX_CLASSES,
    ROW_GRAIN = 384,
};
// A small class's scores vary little, yet it needs the largest log-odds. So each class's are divided by this power of
// their variance. With the roots of the propagation, that gains half a point on LastFM's 18 uneven classes.
static const double EVENING = 0.4, LEAST_VARIANCE = 0.05, LARGEST_FACTOR = 1e30;
static const float PROFILE_FREQUENCY = 0.5F, CORRECTION_FREQUENCY = 1;

// With too few known vertices to test anything, neighbours and like attributes are taken to mean like labels. The
// models that are present share EXPECTED_SUM in these proportions, which are about those that citation graphs learn.
static const double EXPECTED_SUM = 1.4, EXPECTED_PARTS[MODELS] = {[MODEL_POSITION] = 2,
                                                                  [MODEL_PROPAGATION] = 3,
                                                                  [MODEL_SPREAD] = 4,
                                                                  [MODEL_RETRAINED_OWN] = 2,
                                                                  [MODEL_RETRAINED_SPREAD] = 6};

// One fit's workspace. Each matrix has a row for each vertex and a column for each of a code's.
typedef struct {
    MatrixF votes;           // of the vertices that it has seen; in the second round, guesses for the others
    MatrixF near[MOST_WAYS]; // the neighbours' mean of those
    MatrixF far;             // and two steps away
    MatrixF blended;         // the first round's scores so far
    MatrixF field, spare;
} Fields;

// What the correction learns from. Each vertex has its rows from the fit that answers for it.
typedef struct {
    MatrixF blended, guesses, near[MOST_WAYS], far;
    MatrixF near_seen; // one column: the share of its neighbours whose labels that fit has seen
} Context;

typedef struct {
    Run *run;
    Evidence of;
    Scores *out;
    Fields fields;
    Context context;
    Ridge ridges[FITS][RIDGE_MODELS];
    TermVotes term_votes;
    Matrix moments, own_moments, products;
    MatrixF retrained;
    Blend first; // of the first round

    uint32_t fit; // the one under way
    uint32_t *seen;
    size_t seen_count;
    uint32_t joint_fitted; // how many fits have that model
} Work;

static bool has_model(const Work *work, Model model) {
    return work->out->present >> model & 1;
}

static Inputs inputs_of(const Work *work, Model model) {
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

// Can be rehearsed.
static bool fit_ridge(const Work *work, uint32_t fit, Model model, Ridge *ridge) {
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
    Inputs inputs = inputs_of(work, model);
    return ridge_fit(work->run, &inputs, seen, targets, work->of.seed + model, ridge);
}

// The models that read no labels, whose fits need no workspace of a graph's size and so can run side by side.
static void fit_views(void *context, size_t begin, size_t end, unsigned slot) {
    (void)slot;
    Work *work = context;
    for (size_t task = begin; task < end; task++) {
        uint32_t fit = task / MODEL_JOINT, model = task % MODEL_JOINT;
        if (has_model(work, model)) {
            fit_ridge(work, fit, model, &work->ridges[fit][model]);
        }
    }
}

typedef struct {
    const Work *work;
    MatrixF from, to;
} Keeping;

static void keep_block(void *context, size_t begin, size_t end, unsigned slot) {
    (void)slot;
    const Keeping *job = context;
    for (size_t vertex = begin; vertex < end; vertex++) {
        if (job->work->of.known->fold[vertex] == job->work->fit) {
            memcpy(matrixf_row(job->to, vertex), matrixf_row(job->from, vertex), job->to.columns * sizeof(float));
        }
    }
}

// Copies the rows that this fit answers for.
static bool keep_rows(const Work *work, MatrixF from, MatrixF to) {
    return parallel_for(work->run, from.rows, ROW_GRAIN, keep_block, &(Keeping){work, from, to});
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

// Levels the model's scores, which are in `field`, keeps those that this fit answers for, and blends all of them.
static bool keep_scores(const Work *work, Model model) {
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
    return parallel_for(work->run, work->fields.field.rows, ROW_GRAIN, level_block, &job);
}

static void term_votes_block(void *context, size_t begin, size_t end, unsigned slot) {
    (void)slot;
    const Work *work = context;
    for (size_t vertex = begin; vertex < end; vertex++) {
        uint8_t fold = work->of.known->fold[vertex];
        term_votes_score(&work->term_votes, vertex, fold != NO_FOLD && fold != work->fit,
                         matrixf_row(work->fields.field, vertex));
    }
}

// Sets `near` and the wanted rows of `far` from the votes.
static bool look_around(const Work *work, Wanted far) {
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

// field = view × weights.
static bool apply_weights(const Work *work, MatrixF view, MatrixF weights) {
    return parallel_for(work->run, view.rows, ROW_GRAIN, product_block, &(Product){view, weights, work->fields.field});
}

KERNEL static void take_roots(void *context, size_t begin, size_t end, unsigned slot) {
    (void)slot;
    MatrixF field = ((const Work *)context)->fields.field;
    for (size_t cell = begin * field.stride; cell < end * field.stride; cell++) {
        field.data[cell] = copysignf(sqrtf(fabsf(field.data[cell])), field.data[cell]);
    }
}

static bool score_by(Work *work, Model model) {
    Run *run = work->run;
    const Fields *fields = &work->fields;
    if (model <= MODEL_JOINT) {
        Inputs inputs = inputs_of(work, model);
        const Ridge *ridge = &work->ridges[work->fit][model];
        return model < MODEL_PROFILE // levelling makes the intercept needless
                   ? apply_weights(work, inputs.blocks[0], matrixf_rows(ridge->weights, 0, inputs.blocks[0].columns))
                   : ridge_predict(run, &inputs, ridge, NULL, fields->field.rows, fields->field);
    }
    if (model == MODEL_PROPAGATION) { // the joint model has done with `far`
        return walks_damp_hubs(run, work->of.walks, fields->votes, fields->far) &&
               walks_spread(run, work->of.walks, fields->far, work->of.walks->hops, fields->spare, fields->field) &&
               rows_to_unit(run, fields->field, fields->field) &&
               parallel_for(run, fields->field.rows, ROW_GRAIN, take_roots, work);
    }
    const Columns *columns = work->of.columns;
    return term_votes_count(run, &work->term_votes, &columns->terms[columns->leaders.index[model - MODEL_LEADERS]],
                            fields->votes, work->seen, work->seen_count) &&
           parallel_for(run, fields->field.rows, ROW_GRAIN, term_votes_block, work);
}

static bool first_round(Work *work, uint32_t fit) {
    const Known *known = work->of.known;
    MatrixF blended = work->fields.blended;
    work->fit = fit;
    work->seen_count = known_seen(known, fit, known->target->known, work->seen);
    known_votes(known, work->seen, work->seen_count, work->fields.votes);
    memset(blended.data, 0, blended.rows * blended.stride * sizeof(float));
    if (look_around(work, (Wanted){0}) && fit == work->joint_fitted) {
        fit_ridge(work, fit, MODEL_JOINT, &work->ridges[work->joint_fitted++][MODEL_JOINT]);
    }
    for (Model model = 0; model < FIRST_ROUND_MODELS && run_ok(work->run); model++) {
        if (has_model(work, model) && score_by(work, model)) {
            keep_scores(work, model);
        }
    }
    return run_ok(work->run);
}

// Makes the votes the first round's guesses, as the mean code.
static void guess_block(void *context, size_t begin, size_t end, unsigned slot) {
    (void)slot;
    const Work *work = context;
    const Known *known = work->of.known;
    float cells[TILE_CELLS];
    for (size_t first = begin, rows = TILE_CELLS / known->codes.rows; first < end; first += rows) {
        size_t last = MIN(first + rows, end);
        MatrixF chances = matrixf_of(cells, last - first, known->codes.rows);
        blend_probabilities(known, &work->first, matrixf_rows(work->fields.blended, first, last), chances);
        known_encode(known, chances, matrixf_rows(work->fields.votes, first, last));
    }
}

static void count_seen_neighbors(void *context, size_t begin, size_t end, unsigned slot) {
    (void)slot;
    const Work *work = context;
    const Csr *edges = &work->of.walks->both.edges;
    const uint8_t *fold = work->of.known->fold;
    for (size_t vertex = begin; vertex < end; vertex++) {
        uint32_t seen = 0;
        for (uint64_t entry = edges->offsets[vertex]; entry < edges->offsets[vertex + 1]; entry++) {
            seen += (fold[edges->columns[entry]] != NO_FOLD) & (fold[edges->columns[entry]] != fold[vertex]);
        }
        work->context.near_seen.data[vertex] = (float)seen / (float)MAX(csr_degree(edges, vertex), 1);
    }
}

static bool keep_context(const Work *work) {
    const Fields *fields = &work->fields;
    const Context *context = &work->context;
    bool ok = look_around(work, (Wanted){work->of.known->fold, (uint8_t)work->fit});
    for (size_t way = 0; ok && way < work->of.walks->way_count; way++) {
        ok = keep_rows(work, fields->near[way], context->near[way]);
    }
    return ok && keep_rows(work, fields->far, context->far) && keep_rows(work, fields->blended, context->blended);
}

// The own view's columns are about uncorrelated, so their regression needs no solve.
static bool retrain(const Work *work) {
    Run *run = work->run;
    const Views *views = work->of.views;
    MatrixF field = work->fields.field, weights = work->retrained;
    if (!tall_cross(run, views->own, work->fields.votes, work->products)) {
        return false;
    }
    double penalty = moments_total_variance(work->own_moments) / (double)weights.rows + FLT_MIN;
    for (size_t i = 0; i < weights.rows; i++) {
        double squares = (double)field.rows * (matrix_row(work->own_moments, MOMENT_VARIANCE)[i] + penalty);
        for (size_t j = 0; j < weights.columns; j++) {
            matrixf_row(weights, i)[j] = (float)(matrix_row(work->products, i)[j] / squares);
        }
    }
    return apply_weights(work, views->own, weights) && keep_scores(work, MODEL_RETRAINED_OWN) &&
           apply_weights(work, views->spread, weights) && rows_to_unit(run, field, field) &&
           keep_scores(work, MODEL_RETRAINED_SPREAD);
}

static bool second_round(Work *work) {
    Run *run = work->run;
    MatrixF votes = work->fields.votes;
    if (!parallel_for(run, votes.rows, ROW_GRAIN, guess_block, work) ||
        !keep_rows(work, votes, work->context.guesses)) {
        return false;
    }
    for (size_t i = 0; i < work->seen_count; i++) {
        memcpy(matrixf_row(votes, work->seen[i]), known_code(work->of.known, work->seen[i]),
               votes.columns * sizeof(float));
    }
    return moments_measure(run, votes, work->moments) && moments_center(run, votes, work->moments, 1) &&
           keep_context(work) && (!has_model(work, MODEL_OWN) || retrain(work));
}

// Can be rehearsed.
static void correct(void *context, size_t fit, size_t end, unsigned slot) {
    (void)end, (void)slot;
    const Work *work = context;
    const Known *known = work->of.known;
    SCOPED(scratch_free) Scratch scratch = {.run = work->run};
    Inputs inputs = inputs_of(work, MODEL_CORRECTION);
    Ridge ridge = ridge_new(&scratch, &inputs, known->codes.columns);
    uint32_t *answered = scratch_alloc(&scratch, known->vertex_count, sizeof *answered);
    size_t count = 0;
    if (fit_ridge(work, fit, MODEL_CORRECTION, &ridge)) {
        for (uint32_t vertex = 0; vertex < known->vertex_count; vertex++) {
            answered[count] = vertex;
            count += known->fold[vertex] == fit;
        }
    }
    ridge_predict(work->run, &inputs, &ridge, answered, count, work->out->scores[MODEL_CORRECTION]);
}

void models_try(const Scores *scores, uint32_t models, uint32_t folds, Trials *trials) {
    trials_choose(trials, folds);
    for (Model model = 0; model < MODELS; model++) {
        if ((models & scores->present) >> model & 1) {
            trials_set(trials, model, scores->scores[model], true);
        }
    }
}

bool models_blend(Run *run, const Trials *trials, uint32_t models, uint32_t without_fold, Blend *blend) {
    double expected[MODELS] = {0}, parts = 0;
    for (Model model = 0; model < MODELS; model++) {
        parts += models >> model & 1 ? EXPECTED_PARTS[model] : 0;
    }
    for (Model model = 0; parts > 0 && model < MODELS; model++) {
        expected[model] = EXPECTED_SUM * EXPECTED_PARTS[model] / parts;
    }
    return blend_fit(run, trials, (BlendParams){models, expected, without_fold}, blend);
}

// The second round needs the first's blend, which needs held-out scores: so enough folds have their first round twice.
static bool find_first_blend(Work *work) {
    SCOPED(scratch_free) Scratch scratch = {.run = work->run};
    const Known *known = work->of.known;
    Trials trials = trials_new(&scratch, known, FIRST_ROUND_MODELS);
    uint32_t models = work->out->present & ((1U << FIRST_ROUND_MODELS) - 1);
    uint32_t folds = known->region ? FOLDS : MIN(parallel_blocks((size_t)PILOT_TRIALS * FOLDS, known->trials), FOLDS);
    blend_init(known, FIRST_ROUND_MODELS, &work->first);
    for (uint32_t fit = 0; fit < folds && run_ok(work->run); fit++) {
        first_round(work, fit);
    }
    if (run_ok(work->run)) {
        models_try(work->out, models, folds, &trials);
    }
    return models_blend(work->run, &trials, models, NO_FOLD, &work->first);
}

static void scores_new(Scratch *holder, const Evidence *of, Scores *out) {
    *out = (Scores){((1U << of->columns->leaders.count) - 1) << MODEL_LEADERS | 1U << MODEL_POSITION |
                        1U << MODEL_PROFILE | 1U << MODEL_JOINT | 1U << MODEL_PROPAGATION | 1U << MODEL_CORRECTION,
                    {{0}}};
    if (of->views->own.columns) {
        out->present |= 1U << MODEL_OWN | 1U << MODEL_SPREAD | 1U << MODEL_RETRAINED_OWN | 1U << MODEL_RETRAINED_SPREAD;
    }
    for (Model model = 0; model < MODELS; model++) {
        size_t rows = out->present >> model & 1 ? of->known->vertex_count : 0;
        out->scores[model] = matrixf_new(holder, rows, of->known->codes.columns);
    }
}

static void work_new(Scratch *scratch, Work *work) {
    const Evidence *of = &work->of;
    size_t vertices = of->known->vertex_count, width = of->known->codes.columns, own = of->views->own.columns;
    Fields *fields = &work->fields;
    Context *context = &work->context;
    *fields = (Fields){.votes = walks_field(scratch, vertices, width),
                       .far = walks_field(scratch, vertices, width),
                       .blended = matrixf_new(scratch, vertices, width),
                       .field = walks_field(scratch, vertices, width),
                       .spare = walks_field(scratch, vertices, width)};
    *context = (Context){matrixf_new(scratch, vertices, width), matrixf_new(scratch, vertices, width),
                         .far = matrixf_new(scratch, vertices, width)};
    for (size_t way = 0; way < of->walks->way_count; way++) {
        fields->near[way] = walks_field(scratch, vertices, width);
        context->near[way] = matrixf_new(scratch, vertices, width);
    }
    context->near_seen = matrixf_new(scratch, vertices, 1);
    for (size_t i = 0; i < (size_t)FITS * RIDGE_MODELS; i++) {
        Inputs inputs = inputs_of(work, i % RIDGE_MODELS);
        work->ridges[i / RIDGE_MODELS][i % RIDGE_MODELS] = ridge_new(scratch, &inputs, width);
    }
    work->term_votes = term_votes_new(scratch, MIN(of->columns->all_terms, TERMS_MAX), width);
    work->moments = matrix_new(scratch, MOMENTS, width);
    work->own_moments = matrix_new(scratch, MOMENTS, own);
    work->products = matrix_new(scratch, own, width);
    work->retrained = matrixf_new(scratch, own, width);
    work->seen = scratch_alloc(scratch, of->known->target->known, sizeof *work->seen);
}

// The corrections are the largest of the fits that run side by side.
static void rehearse_fits(Work *work) {
    Run *dry = work->run, one = rehearsal_of(dry);
    fit_ridge(work, 0, MODEL_JOINT, &work->ridges[0][MODEL_JOINT]);
    work->run = &one;
    correct(work, 0, 1, 0);
    work->run = dry;
    SCOPED(scratch_free) Scratch scratch = {.run = dry};
    scratch_alloc(&scratch, MIN(FITS, parallel_slots(dry)), one.peak);
}

// What rests on nearby labels counts for less where no test has vouched for it.
static void fade_untested(const Known *known, const Scores *scores) {
    static const Model FADING[] = {MODEL_POSITION, MODEL_JOINT, MODEL_PROPAGATION, MODEL_CORRECTION};
    for (size_t vertex = 0; known->reach && vertex < known->vertex_count; vertex++) {
        for (size_t i = 0; known->fold[vertex] == NO_FOLD && i < COUNT_OF(FADING); i++) {
            floats_scale(matrixf_row(scores->scores[FADING[i]], vertex), known->reach[vertex], known->codes.columns);
        }
    }
}

bool models_score(Scratch *holder, const Evidence *evidence, Scores *out) {
    Run *run = holder->run;
    SCOPED(scratch_free) Scratch scratch = {.run = run};
    Work work = {run, *evidence, .out = out};
    scores_new(holder, evidence, out);
    work_new(&scratch, &work);
    if (run->rehearsal) {
        rehearse_fits(&work);
    }
    moments_measure(run, evidence->views->own, work.own_moments);
    parallel_for(run, (size_t)FITS * MODEL_JOINT, MODEL_JOINT, fit_views, &work);
    parallel_for(run, evidence->known->vertex_count, ROW_GRAIN, count_seen_neighbors, &work);
    find_first_blend(&work);
    for (uint32_t fit = 0; fit < FITS && run_ok(run); fit++) {
        run_progress(run, (fit + 1.0) / (FITS + 2));
        if (first_round(&work, fit)) {
            second_round(&work);
        }
    }
    if (parallel_for(run, FITS, 1, correct, &work) && moments_level(run, out->scores[MODEL_CORRECTION], work.moments)) {
        fade_untested(evidence->known, out);
    }
    return run_ok(run);
}
