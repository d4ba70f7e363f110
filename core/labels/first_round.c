// The models that learn from the known vertices alone.
#include "core/labels/rounds.h"

#include "core/base/simd.h"

#include <math.h>

static void fit_views(void *context, size_t begin, size_t end, unsigned slot) {
    (void)slot;
    Work *work = context;
    for (size_t task = begin; task < end; task++) {
        uint32_t fit = task / MODEL_JOINT, model = task % MODEL_JOINT;
        if (has_model(work, model)) {
            round_fit_ridge(work, fit, model, &work->ridges[fit][model]);
        }
    }
}

bool first_round_prepare(Work *work) {
    return parallel_for(work->run, (size_t)FITS * MODEL_JOINT, MODEL_JOINT, fit_views, work);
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
        Inputs inputs = round_inputs(work, model);
        const Ridge *ridge = &work->ridges[work->fit][model];
        return model < MODEL_PROFILE // levelling makes the intercept needless
                   ? round_apply_weights(work, inputs.blocks[0],
                                         matrixf_rows(ridge->weights, 0, inputs.blocks[0].columns))
                   : ridge_predict(run, &inputs, ridge, NULL, fields->field.rows, fields->field);
    }
    if (model == MODEL_PROPAGATION) { // the joint model has done with `far`
        return walks_damp_hubs(run, work->of.walks, fields->votes, fields->far) &&
               walks_spread(run, work->of.walks, fields->far, work->of.walks->hops, fields->spare, fields->field) &&
               rows_to_unit(run, fields->field, fields->field) &&
               parallel_for(run, fields->field.rows, ROUND_GRAIN, take_roots, work);
    }
    const Columns *columns = work->of.columns;
    return term_votes_count(run, &work->term_votes, &columns->terms[columns->leaders.index[model - MODEL_LEADERS]],
                            fields->votes, work->seen, work->seen_count) &&
           parallel_for(run, fields->field.rows, ROUND_GRAIN, term_votes_block, work);
}

bool first_round(Work *work, uint32_t fit) {
    const Known *known = work->of.known;
    MatrixF blended = work->fields.blended;
    work->fit = fit;
    work->seen_count = known_seen(known, fit, known->target->known, work->seen);
    known_votes(known, work->seen, work->seen_count, work->fields.votes);
    memset(blended.data, 0, blended.rows * blended.stride * sizeof(float));
    if (round_look_around(work, (Wanted){0}) && fit == work->joint_fitted) {
        round_fit_ridge(work, fit, MODEL_JOINT, &work->ridges[work->joint_fitted++][MODEL_JOINT]);
    }
    for (Model model = 0; model < FIRST_ROUND_MODELS && run_ok(work->run); model++) {
        if (has_model(work, model) && score_by(work, model)) {
            round_keep_scores(work, model);
        }
    }
    return run_ok(work->run);
}
