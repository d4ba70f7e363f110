// What the two rounds of models.h share: their workspace, and the steps that both take.
#pragma once

#include "core/base/parallel.h"
#include "core/labels/models.h"
#include "core/labels/ridge.h"
#include "core/labels/term_votes.h"

enum { RIDGE_MODELS = MODEL_JOINT + 1, ROUND_GRAIN = 384 };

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

static inline bool has_model(const Work *work, Model model) {
    return work->out->present >> model & 1;
}

// Those of a ridge regression: one of the first RIDGE_MODELS, or the correction. Its fit can be rehearsed.
Inputs round_inputs(const Work *work, Model model);
bool round_fit_ridge(const Work *work, uint32_t fit, Model model, Ridge *ridge);

// Sets `near` and the wanted rows of `far` from the votes.
bool round_look_around(const Work *work, Wanted far);

// field = view × weights.
bool round_apply_weights(const Work *work, MatrixF view, MatrixF weights);

// Levels the model's scores, which are in `field`, keeps those that this fit answers for, and blends all of them.
bool round_keep_scores(const Work *work, Model model);

// Fits every fold's regressions that read no labels. They need no workspace of a graph's size, so they run side by
// side.
bool first_round_prepare(Work *work);

// Makes `fit` the one under way.
bool first_round(Work *work, uint32_t fit);

// Goes on with that fit.
bool second_round(Work *work);

// Scores the correction, once every fit has had its second round. Can be rehearsed.
bool second_round_finish(Work *work);
