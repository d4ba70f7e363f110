#include "core/labels/rounds.h"

#include "core/base/scope.h"
#include "core/base/util.h"
#include "core/linalg/floats.h"
#include "core/linalg/moments.h"

enum { PILOT_TRIALS = 3000 }; // enough for the first round's few weights

// With too few known vertices to test anything, neighbours and like attributes are taken to mean like labels. The
// models that are present share EXPECTED_SUM in these proportions, which are about those that citation graphs learn.
static const double EXPECTED_SUM = 1.4, EXPECTED_PARTS[MODELS] = {[MODEL_POSITION] = 2,
                                                                  [MODEL_PROPAGATION] = 3,
                                                                  [MODEL_SPREAD] = 4,
                                                                  [MODEL_RETRAINED_OWN] = 2,
                                                                  [MODEL_RETRAINED_SPREAD] = 6};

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
        Inputs inputs = round_inputs(work, i % RIDGE_MODELS);
        work->ridges[i / RIDGE_MODELS][i % RIDGE_MODELS] = ridge_new(scratch, &inputs, width);
    }
    work->term_votes = term_votes_new(scratch, MIN(of->columns->all_terms, TERMS_MAX), width);
    work->moments = matrix_new(scratch, MOMENTS, width);
    work->own_moments = matrix_new(scratch, MOMENTS, own);
    work->products = matrix_new(scratch, own, width);
    work->retrained = matrixf_new(scratch, own, width);
    work->seen = scratch_alloc(scratch, of->known->target->known, sizeof *work->seen);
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
        round_fit_ridge(&work, 0, MODEL_JOINT, &work.ridges[0][MODEL_JOINT]);
    }
    moments_measure(run, evidence->views->own, work.own_moments);
    first_round_prepare(&work);
    find_first_blend(&work);
    for (uint32_t fit = 0; fit < FITS && run_ok(run); fit++) {
        run_progress(run, (fit + 1.0) / (FITS + 2));
        if (first_round(&work, fit)) {
            second_round(&work);
        }
    }
    if (second_round_finish(&work)) {
        fade_untested(evidence->known, out);
    }
    return run_ok(run);
}
