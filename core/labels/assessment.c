#include "core/labels/regions.h"
#include "core/labels/verdict.h"

#include <math.h>

static const double NORMAL_95 = 1.96, NORMAL_99_ONE_SIDED = 2.33;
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

void verdict_assess(const Known *known, Labels *labels) {
    const Target *target = known->target;
    Assessment *out = &labels->assessment;
    Mean right = {0}, surprise = {0}, gain = {0};
    for (size_t i = 0; i < target->known; i++) {
        uint32_t vertex = known->vertices[i], label = labels->label[vertex];
        const float *probabilities = matrixf_row(labels->probabilities, vertex);
        uint32_t guess = likeliest_but(probabilities, target->classes, NO_CLASS);
        out->classes[label].tested += known->likeness[i];
        out->classes[guess].guessed += known->likeness[i];
        out->classes[guess].right += guess == label ? known->likeness[i] : 0;
        mean_add(&right, known, i, guess == label);
        mean_add(&surprise, known, i, (double)(guess == label) - probabilities[guess]);
        mean_add(&gain, known, i,
                 log(fmax(probabilities[label], LEAST_PROBABILITY) * target->known / target->sizes[label]));
    }
    for (size_t vertex = 0; vertex < known->vertex_count; vertex++) {
        out->classes[labels->label[vertex]].predicted += !labels->known[vertex];
    }
    double expected = 0;
    for (size_t i = 0; i < known->asked_count; i++) {
        expected += labels->confidence[known->asked[i]] / (double)known->asked_count;
    }
    out->accuracy = known->asked_count ? expected + mean_value(&surprise) : mean_value(&right);
    out->error = NORMAL_95 * mean_error(&surprise);
    out->baseline = out->classes[0].tested / right.weights;
    out->beats_guessing = mean_value(&gain) > NORMAL_99_ONE_SIDED * mean_error(&gain) + LEAST_PROBABILITY;
    out->clustered = known->region != NULL;
    out->off_side = known->off_side;
}
