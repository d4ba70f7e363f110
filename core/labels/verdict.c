#include "core/labels/verdict.h"

#include "core/base/parallel.h"
#include "core/base/scope.h"
#include "core/base/util.h"
#include "core/linalg/floats.h"

#include <math.h>

enum {
    ROW_GRAIN = 1024,
    TEMPERINGS = 7,
    HALF_TRUSTED = 100, // so many trials correct half of the overconfidence that they show
    SHIFT_ROUNDS = 3,
    IMAGINED_A_CLASS = 10,
};
static const double NEAR_ENOUGH = 0.002, NO_CHANCE = 1e-4;
static const float NOISES[] = {0.03F, 0.06F, 0.12F, 0.2F};
static const double LEAST_GAIN = 3; // of log-likelihood, for more noise to be believed

static Source source_of(Model model) {
    static const Source SOURCES[MODELS] = {
        [MODEL_OWN] = SOURCE_ATTRIBUTES,           [MODEL_RETRAINED_OWN] = SOURCE_ATTRIBUTES,
        [MODEL_SPREAD] = SOURCE_NEARBY_ATTRIBUTES, [MODEL_RETRAINED_SPREAD] = SOURCE_NEARBY_ATTRIBUTES,
        [MODEL_POSITION] = SOURCE_POSITION,        [MODEL_PROFILE] = SOURCE_PROFILE,
        [MODEL_JOINT] = SOURCE_NEIGHBORHOOD,       [MODEL_CORRECTION] = SOURCE_NEIGHBORHOOD,
        [MODEL_PROPAGATION] = SOURCE_NEARBY_LABELS};
    return model >= MODEL_LEADERS && model < FIRST_ROUND_MODELS ? SOURCE_LEADERS + model - MODEL_LEADERS
                                                                : SOURCES[model];
}

typedef struct {
    Run *run;
    const Known *known;
    const Scores *scores;
    Trials trials;
    Blend blends[FITS]; // each without its fold, so that not even the blend has seen a vertex that it answers for
    Labels *out;
    float noise; // the share of labels that nothing explains, which is spread evenly over the classes
} Verdict;

KERNEL static void find_probabilities(const Verdict *verdict, uint32_t vertex, float *probabilities) {
    const Known *known = verdict->known;
    const Blend *blend = &verdict->blends[known->fold[vertex]];
    size_t width = known->codes.columns;
    float blended[MOST_CODE_COLUMNS] = {0};
    for (Model model = 0; model < MODELS; model++) {
        if (blend->weights[model] > 0) {
            floats_add(blended, (float)blend->weights[model], matrixf_row(verdict->scores->scores[model], vertex),
                       width);
        }
    }
    blend_probabilities(known, blend, matrixf_of(blended, 1, width), matrixf_of(probabilities, 1, known->codes.rows));
    for (size_t k = 0; k < known->codes.rows; k++) {
        probabilities[k] += verdict->noise * (1 / (float)known->codes.rows - probabilities[k]);
    }
}

static bool fit_blends(Verdict *verdict) {
    Blend *last = &verdict->blends[NO_FOLD];
    blend_init(verdict->known, MODELS, last);
    models_blend(verdict->run, &verdict->trials, verdict->scores->present, NO_FOLD, last);
    for (uint32_t fold = 0; fold < FOLDS && run_ok(verdict->run); fold++) {
        verdict->blends[fold] = *last;
        models_blend(verdict->run, &verdict->trials, verdict->scores->present, fold, &verdict->blends[fold]);
    }
    return run_ok(verdict->run);
}

static bool judge_sources(const Verdict *verdict) {
    Assessment *assessment = &verdict->out->assessment;
    double all = 0;
    for (size_t source = 0; source < verdict->out->support.columns; source++) {
        uint32_t models = 0;
        double support = 0;
        for (Model model = 0; model < MODELS; model++) {
            if (verdict->scores->present >> model & 1 && source_of(model) == source) {
                models |= 1U << model;
                support += blend_support(&verdict->trials, &verdict->blends[NO_FOLD], model);
            }
        }
        Blend alone;
        blend_init(verdict->known, MODELS, &alone);
        if (!models_blend(verdict->run, &verdict->trials, models, NO_FOLD, &alone)) {
            return false;
        }
        assessment->sources[source].accuracy = blend_accuracy(&verdict->trials, &alone);
        all += assessment->sources[source].share = fmax(support, 0);
    }
    for (size_t source = 0; all > 0 && source < verdict->out->support.columns; source++) {
        assessment->sources[source].share /= all;
    }
    return true;
}

typedef struct {
    double confidence, accuracy, log_likelihood;
} Showing;

static Showing show_trials(const Verdict *verdict) {
    const Trials *trials = &verdict->trials;
    float probabilities[LABELS_MAX_CLASSES];
    double confidence = 0, right = 0, all = 0, logs = 0;
    for (size_t i = 0; i < trials->rows; i++) {
        find_probabilities(verdict, trials->vertices[i], probabilities);
        uint32_t guess = likeliest_but(probabilities, verdict->known->codes.rows, NO_CLASS);
        confidence += trials->weights[i] * probabilities[guess];
        logs += trials->weights[i] * log(probabilities[trials->classes[i]] + NO_CHANCE);
        right += guess == trials->classes[i] ? trials->weights[i] : 0;
        all += trials->weights[i];
    }
    return (Showing){confidence / all, right / all, logs / all * (double)trials->rows};
}

// Only the confidence is known of these.
static Showing show_asked(const Verdict *verdict) {
    const Known *known = verdict->known;
    float probabilities[LABELS_MAX_CLASSES];
    double sum = 0;
    for (size_t i = 0; i < known->asked_count; i++) {
        find_probabilities(verdict, known->asked[i], probabilities);
        sum += probabilities[likeliest_but(probabilities, known->codes.rows, NO_CLASS)];
    }
    return (Showing){.confidence = sum / (double)known->asked_count};
}

// Scales the blends from `first` on, by bisection and by a factor of at most `range`, to the wanted confidence.
// Takes and gives what `show` finds, which is costly.
static Showing temper(Verdict *verdict, size_t first, Showing (*show)(const Verdict *), Showing shown, double wanted,
                      double range) {
    double step = log(range);
    for (unsigned i = 0; i < TEMPERINGS && run_ok(verdict->run); i++) {
        double excess = shown.confidence - wanted;
        if (fabs(excess) <= NEAR_ENOUGH) {
            break;
        }
        step /= 2;
        double factor = exp(excess > 0 ? -step : step);
        for (Blend *blend = verdict->blends + first; blend < verdict->blends + FITS; blend++) {
            for (size_t model = 0; model < MODELS; model++) {
                blend->weights[model] *= factor;
            }
            for (size_t k = 0; k < verdict->known->codes.rows; k++) {
                blend->biases[k] *= (float)factor;
            }
        }
        shown = show(verdict);
    }
    return shown;
}

// People seldom label each class as often as it occurs. A few rounds of the EM of Saerens et al. (2002) move the biases
// towards the unknown vertices' own shares; run to its end, it would magnify the noise of a weak model.
static void follow_shares(Verdict *verdict) {
    const Known *known = verdict->known;
    const Trials *trials = &verdict->trials;
    size_t classes = known->codes.rows;
    Blend *blend = &verdict->blends[NO_FOLD], before = *blend;
    double among_known[LABELS_MAX_CLASSES] = {0}, all = 0;
    float probabilities[LABELS_MAX_CLASSES];
    for (size_t i = 0; i < trials->rows; i++) {
        among_known[trials->classes[i]] += trials->weights[i];
        all += trials->weights[i];
    }
    for (unsigned round = 0; round < SHIFT_ROUNDS && run_ok(verdict->run); round++) {
        // A few imagined vertices with the known shares steady the ratios where few are asked.
        double counts[LABELS_MAX_CLASSES] = {0}, imagined = IMAGINED_A_CLASS * (double)classes;
        for (size_t i = 0; i < known->asked_count; i++) {
            find_probabilities(verdict, known->asked[i], probabilities);
            for (size_t k = 0; k < classes; k++) {
                counts[k] += probabilities[k];
            }
        }
        for (size_t k = 0; k < classes; k++) {
            double ratio = (counts[k] * all / among_known[k] + imagined) / ((double)known->asked_count + imagined);
            blend->biases[k] = before.biases[k] + (float)log(ratio);
        }
    }
}

// Where some labels are wrong or arbitrary, no vertex is certain, but a softmax says that many are.
static void find_noise(Verdict *verdict, double confidence, double best) {
    for (size_t i = 0; i < COUNT_OF(NOISES); i++) {
        Verdict noisier = *verdict;
        noisier.noise = NOISES[i];
        double found = temper(&noisier, 0, show_trials, show_trials(&noisier), confidence, 2).log_likelihood;
        if (found < best + LEAST_GAIN) {
            return;
        }
        *verdict = noisier;
        best = found;
    }
}

// The truth is no softmax, and the priors bend the blend too, so one temperature brings the held-out confidence to the
// held-out accuracy. Far from clustered labels the regressions extrapolate, and a confidence above the tests' is false.
static void calibrate(Verdict *verdict) {
    Showing shown = show_trials(verdict);
    double doubt = HALF_TRUSTED / (HALF_TRUSTED + (double)verdict->trials.rows);
    double wanted = shown.accuracy + doubt * (shown.confidence - shown.accuracy);
    find_noise(verdict, wanted, temper(verdict, 0, show_trials, shown, wanted, 2).log_likelihood);
    follow_shares(verdict);
    if (verdict->known->region) {
        Showing asked = show_asked(verdict);
        if (asked.confidence > wanted) {
            temper(verdict, NO_FOLD, show_asked, asked, wanted, 16);
        }
    }
}

static void answer_block(void *context, size_t begin, size_t end, unsigned slot) {
    (void)slot;
    const Verdict *verdict = context;
    const Known *known = verdict->known;
    Labels *out = verdict->out;
    for (size_t vertex = begin; vertex < end; vertex++) {
        float *probabilities = matrixf_row(out->probabilities, vertex), *support = matrixf_row(out->support, vertex);
        find_probabilities(verdict, vertex, probabilities);
        out->known[vertex] = known->class_of[vertex] != NO_CLASS;
        uint32_t label =
            out->known[vertex] ? known->class_of[vertex] : likeliest_but(probabilities, known->codes.rows, NO_CLASS);
        out->label[vertex] = label;
        out->confidence[vertex] = probabilities[label];
        const float *code = matrixf_row(known->codes, label);
        const float *rival = matrixf_row(known->codes, likeliest_but(probabilities, known->codes.rows, label));
        memset(support, 0, out->support.columns * sizeof *support);
        for (Model model = 0; model < MODELS; model++) {
            float weight = (float)verdict->blends[known->fold[vertex]].weights[model], margin = 0;
            if (weight > 0) {
                const float *scores = matrixf_row(verdict->scores->scores[model], vertex);
                for (size_t j = 0; j < known->codes.columns; j++) {
                    margin += (code[j] - rival[j]) * scores[j];
                }
                support[source_of(model)] += weight * margin;
            }
        }
    }
}

bool verdict_reach(Run *run, const Known *known, const Scores *scores, Labels *out) {
    SCOPED(scratch_free) Scratch scratch = {.run = run};
    size_t vertices = known->vertex_count;
    size_t sources =
        scores->present >> MODEL_OWN & 1 ? SOURCE_LEADERS + out->assessment.leaders.count : SOURCE_ATTRIBUTES;
    Verdict verdict = {run, known, scores, trials_new(&scratch, known, MODELS), .out = out};
    out->label = scratch_alloc(&out->memory, vertices, sizeof *out->label);
    out->known = scratch_alloc(&out->memory, vertices, sizeof *out->known);
    out->confidence = scratch_alloc(&out->memory, vertices, sizeof *out->confidence);
    out->probabilities = matrixf_new(&out->memory, vertices, known->codes.rows);
    out->support = matrixf_new(&out->memory, vertices, sources);
    if (run_ok(run)) {
        models_try(scores, UINT32_MAX, FOLDS, &verdict.trials);
    }
    if (!fit_blends(&verdict) || !judge_sources(&verdict)) {
        return false;
    }
    calibrate(&verdict);
    return parallel_for(run, vertices, ROW_GRAIN, answer_block, &verdict);
}
