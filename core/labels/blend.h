// Turns several models' scores into one set of probabilities: softmax(Σ weight × a model's scores + a bias for each
// class). The weights are never negative, since those would fit the noise of a few known vertices. The fit is convex,
// and takes Newton steps.
#pragma once

#include "core/labels/known.h"

enum { BLEND_MOST_MODELS = 16 };

typedef struct {
    size_t models;
    double weights[BLEND_MOST_MODELS];
    float biases[LABELS_MAX_CLASSES];
} Blend;

// The models' held-out scores for a sample of the known vertices, each of which is one trial of a blend.
typedef struct {
    const Known *known;
    size_t models, rows;
    float *scores; // by tile of rows, class, model and row
    float *weights;
    uint32_t *vertices, *classes;
} Trials;

Trials trials_new(Scratch *scratch, const Known *known, size_t models);

// Takes those of the first known->trials vertices whose fold is below `folds`.
void trials_choose(Trials *trials, uint32_t folds);

// Gives a model its scores, which have a row for each vertex, or unless `by_vertex`, for each trial.
void trials_set(const Trials *trials, size_t model, MatrixF scores, bool by_vertex);

typedef struct {
    uint32_t models;        // a bit for each that may have a weight
    const double *expected; // the weights to take where the trials say nothing; 0 if NULL
    uint32_t without_fold;  // or NO_FOLD
} BlendParams;

// The blend in which no model has any weight.
void blend_init(const Known *known, size_t models, Blend *blend);

// Improves `blend`. Can be rehearsed.
bool blend_fit(Run *run, const Trials *trials, BlendParams params, Blend *blend);

// The weighted share of the trials whose class the blend finds likeliest.
double blend_accuracy(const Trials *trials, const Blend *blend);

// The mean of what a model adds to the log-odds of the right class, against a class drawn by the known sizes.
double blend_support(const Trials *trials, const Blend *blend, size_t model);

// Turns scores that have been weighted and added up into probabilities, for a few rows.
void blend_probabilities(const Known *known, const Blend *blend, MatrixF blended, MatrixF probabilities);
