#include "core/labels/regions.h"
#include "core/labels/verdict.h"

#include <math.h>

static const double NORMAL_95 = 1.96, NORMAL_99 = 2.58, COIN_ERROR = 0.94;
// What no number of tests shows. Each fit lacks a fold of the labels, which costs it a little of what it has learnt.
// And among regions whose classes differ from the known ones, the errors of bench/labels_trust.py grow with that shift.
static const double FOLD_ERROR = 0.05, SHIFT_ERROR = 0.25;
static const double LEAST_PROBABILITY = 1e-6;

// A weighted mean over the known vertices.
typedef struct {
    double weights, sum;
    double squared_weights, cross, squares; // Σ w², Σ w² x and Σ w² x²
    double region_weights[MOST_REGIONS], region_sums[MOST_REGIONS];
} Mean;

static void mean_add(Mean *mean, const Known *known, size_t i, double x) {
    double weight = known->likeness[i];
    size_t region = known->region ? known->region[i] : 0;
    mean->weights += weight;
    mean->sum += weight * x;
    mean->squared_weights += weight * weight;
    mean->cross += weight * weight * x;
    mean->squares += weight * weight * x * x;
    mean->region_weights[region] += weight;
    mean->region_sums[region] += weight * x;
}

static double mean_value(const Mean *mean) {
    return mean->sum / mean->weights;
}

// The larger of the standard errors with vertices and with regions as the independent units.
static double mean_error(const Mean *mean) {
    double value = mean_value(mean), by_region = 0;
    for (size_t region = 0; region < MOST_REGIONS; region++) {
        by_region += pow(mean->region_sums[region] - value * mean->region_weights[region], 2);
    }
    double by_vertex = mean->squares - 2 * value * mean->cross + value * value * mean->squared_weights;
    return sqrt(fmax(by_vertex, by_region)) / mean->weights;
}

static bool is_above_zero(const Mean *mean) {
    return mean_value(mean) > NORMAL_99 * mean_error(mean) + LEAST_PROBABILITY;
}

// The part of the asked vertices whose classes would have to change for them to have the known shares.
static double shift_of_shares(const Known *known, const Labels *labels) {
    double surplus[LABELS_MAX_CLASSES] = {0}, shift = 0;
    for (size_t i = 0; i < known->asked_count; i++) {
        for (size_t k = 0; k < known->target->classes; k++) {
            surplus[k] += matrixf_row(labels->probabilities, known->asked[i])[k] / (double)known->asked_count;
        }
    }
    for (size_t k = 0; k < known->target->classes; k++) {
        shift += fmax(surplus[k] - (double)known->target->sizes[k] / known->target->known, 0);
    }
    return shift;
}

static double untested_share(const Known *known) {
    double sum = 0;
    for (size_t i = 0; i < known->asked_count; i++) {
        sum += 1 - known->reach[known->asked[i]];
    }
    return sum / (double)known->asked_count;
}

// Known neighbours are tested on each other's labels, which about doubles the variance, and the unknown vertices are a
// sample too. Both widen the error only as far as that of a coin tested as often.
static double widen_for_dependence(const Known *known, double error) {
    double tests = known->target->known, unknown = (double)(known->vertex_count - known->off_side) - tests;
    return unknown > 0 ? fmax(error, fmin(error * sqrt(2 + tests / unknown), COIN_ERROR / sqrt(tests))) : error;
}

// The held-out accuracy, moved by as much as the job is surer of the unknown vertices than of the held-out ones
// (Guillory et al., 2021). `surprise` is how far those were right beyond their confidence.
static void estimate_accuracy(const Known *known, Labels *labels, const Mean *right, const Mean *surprise) {
    Assessment *out = &labels->assessment;
    double held_out = mean_value(right), moved = known->asked_count ? mean_value(surprise) - held_out : 0;
    for (size_t i = 0; i < known->asked_count; i++) {
        moved += labels->confidence[known->asked[i]] / (double)known->asked_count;
    }
    out->accuracy = fmin(fmax(held_out + moved, 0), 1);
    double error = NORMAL_95 * mean_error(surprise);
    if (known->region) {
        double at_stake = untested_share(known) * fmax(held_out - out->baseline, 0);
        error = hypot(hypot(fmax(error, NORMAL_95 * mean_error(right)), moved),
                      hypot(at_stake, SHIFT_ERROR * shift_of_shares(known, labels)));
    } else {
        error = widen_for_dependence(known, error);
        out->accuracy = out->beats_guessing ? out->accuracy : (out->accuracy + out->baseline) / 2; // a lead may be luck
    }
    // A few vertices that are all right, or all wrong, show no spread: that is the rule of three.
    error = fmax(error, 3 / (known->target->known + 3.0));
    uint32_t untestable = 0; // the only known member of a class
    for (size_t k = 0; k < known->target->classes; k++) {
        untestable += known->target->sizes[k] == 1;
    }
    error = fmax(error, (double)untestable / known->target->known);
    out->error = fmax(error, FOLD_ERROR * fmin(1 - held_out, held_out - out->baseline));
}

void verdict_assess(const Known *known, Labels *labels) {
    const Target *target = known->target;
    Assessment *out = &labels->assessment;
    Mean right = {0}, surprise = {0}, gain = {0}, lead = {0};
    for (size_t i = 0; i < target->known; i++) {
        uint32_t vertex = known->vertices[i], label = labels->label[vertex];
        const float *probabilities = matrixf_row(labels->probabilities, vertex);
        uint32_t guess = likeliest_but(probabilities, target->classes, NO_CLASS);
        out->classes[label].tested += known->likeness[i];
        out->classes[guess].guessed += known->likeness[i];
        out->classes[guess].right += guess == label ? known->likeness[i] : 0;
        mean_add(&right, known, i, guess == label);
        mean_add(&lead, known, i, (guess == label) - (label == 0));
        mean_add(&surprise, known, i, target->sizes[label] > 1 ? (double)(guess == label) - probabilities[guess] : 0);
        mean_add(&gain, known, i,
                 log(fmax(probabilities[label], LEAST_PROBABILITY) * target->known / target->sizes[label]));
    }
    for (size_t vertex = 0; vertex < known->vertex_count; vertex++) {
        out->classes[labels->label[vertex]].predicted += !labels->known[vertex];
    }
    out->baseline = out->classes[0].tested / right.weights;
    out->beats_guessing = is_above_zero(&lead) || is_above_zero(&gain); // a rare class shows only in the second
    estimate_accuracy(known, labels, &right, &surprise);
    out->clustered = known->region != NULL;
    out->off_side = known->off_side;
}
