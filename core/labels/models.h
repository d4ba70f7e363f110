// The models that score each class, in two rounds. The first learns from the known vertices. The second learns from the
// first's guesses about all the others too, which matters most when few are known. Every vertex is scored only by the
// fit that answers for its fold, so the scores of a known vertex are a fair test.
#pragma once

#include "core/labels/blend.h"
#include "core/labels/views.h"

typedef enum {
    // Ridge regressions on one view each:
    MODEL_OWN,
    MODEL_SPREAD,
    MODEL_POSITION,
    MODEL_PROFILE,
    // A ridge regression on own and nearby attributes with the labels one and two steps away. It learns which classes
    // are neighbours, so opposites serve as well as likes.
    MODEL_JOINT,
    MODEL_PROPAGATION,
    MODEL_LEADERS, // TermVotes for each
    FIRST_ROUND_MODELS = MODEL_LEADERS + LEADING_COLUMNS,
    // The attributes of all vertices regressed on their guesses, applied to the own and the spread view.
    MODEL_RETRAINED_OWN = FIRST_ROUND_MODELS,
    MODEL_RETRAINED_SPREAD,
    // The first round's errors regressed on its guesses for a vertex and those around it, with random cosines.
    MODEL_CORRECTION,
    MODELS,
} Model;

_Static_assert((int)MODELS <= (int)BLEND_MOST_MODELS, "a blend has room for all");

typedef struct {
    uint32_t present;       // a bit for each model that has anything to learn from
    MatrixF scores[MODELS]; // a row for each vertex, and a column for each of a code's; about of variance 1
} Scores;

typedef struct {
    const Walks *walks;
    const Known *known;
    const Views *views;
    const Columns *columns;
    uint64_t seed;
} Evidence;

// The scores last until `holder` is freed. Can be rehearsed.
bool models_score(Scratch *holder, const Evidence *evidence, Scores *out);

// Blends those of the `models` that are present, on the trials that `trials` has chosen and been given.
bool models_blend(Run *run, const Trials *trials, uint32_t models, uint32_t without_fold, Blend *blend);

// Chooses the trials of the first `folds`, and gives them the scores of `models`.
void models_try(const Scores *scores, uint32_t models, uint32_t folds, Trials *trials);
