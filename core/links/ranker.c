#include "core/links/ranker.h"

#include "core/base/parallel.h"
#include "core/base/util.h"
#include "core/linalg/adam.h"
#include "core/linalg/elementary.h"

enum {
    BATCH = 32, // lessons
    MOST_UPDATES = 4000,
    PASSES = 8, // lessons drawn for each hit, which limits the updates on a small graph
    SCALE_LESSONS = 500,
};

static const float KNEE = 0.3F; // times a signal's typical size
static const float LEAST_SPREAD = 0.1F, SMALLEST_SIGNAL = 1e-18F;
static const float RATE = 0.01F;

// Weights decay by the rate, times this, over the hits. On graphs with some thousand hits, a fifth of it lost 0.5% of
// recall and three times it 2%.
static const float DECAY = 5000;

// A softmax over each list ranks best, by 2% on Gowalla, but is blind to a list's level. This much logistic loss sets
// that.
static const float LOGISTIC_SHARE = 0.1F;

KERNEL_INLINE float bend(float signal, float over_knee) {
    return copysignf(vector_logf(1 + fabsf(signal) * over_knee), signal);
}

KERNEL static void scale_rows(const Ranker *ranker, MatrixF rows) {
    for (size_t i = 0; i < rows.rows; i++) {
        float *restrict row = matrixf_row(rows, i);
#pragma omp simd simdlen(LANES)
        for (size_t j = 0; j < rows.columns; j++) {
            row[j] = (bend(row[j], ranker->over_knee[j]) - ranker->mean[j]) * ranker->over_spread[j];
        }
    }
}

// The lessons are in random order, so the first stand for all.
static void fit_scale(Ranker *ranker, const Lessons *lessons, size_t signal) {
    float values[SCALE_LESSONS * LESSON_ROWS];
    size_t count = 0, nonzero = 0;
    double logs = 0, sum = 0, squares = 0;
    for (size_t i = 0; i < MIN(lessons->count, SCALE_LESSONS); i++) {
        MatrixF rows = lesson_signals(lessons, i);
        for (size_t row = 0; row < rows.rows; row++) {
            float value = values[count++] = matrixf_row(rows, row)[signal];
            logs += value ? vector_logf(MAX(fabsf(value), SMALLEST_SIGNAL)) : 0;
            nonzero += value != 0;
        }
    }
    ranker->over_knee[signal] = nonzero ? (float)(exp(-logs / (double)nonzero) / KNEE) : 0;
    for (size_t i = 0; i < count; i++) {
        double bent = bend(values[i], ranker->over_knee[signal]);
        sum += bent / (double)count;
        squares += bent * bent / (double)count;
    }
    ranker->mean[signal] = (float)sum;
    ranker->over_spread[signal] = 1 / ((float)sqrt(MAX(squares - sum * sum, 0)) + LEAST_SPREAD);
}

// Before any learning, the odds go with the root of the mass.
KERNEL_INLINE void start_odds(const Ranker *ranker, const float *masses, size_t count, float *log_odds) {
    for (size_t i = 0; i < count; i++) {
        log_odds[i] = ranker->base + vector_logf(masses[i] + 1e-3F) / 2;
    }
}

KERNEL_INLINE float chance_of(float log_odds) {
    float small = vector_expf(-fabsf(log_odds));
    return (log_odds > 0 ? 1 : small) / (1 + small);
}

// Makes the odds add up to the hits. One imagined hit among ten keeps that finite.
static void fit_base(Ranker *ranker, const Lessons *lessons) {
    double hits = 1, odds = 10;
    ranker->base = 0;
    for (const Lesson *lesson = lessons->at; lesson < lessons->at + lessons->count; lesson++) {
        float log_odds[LESSON_ROWS];
        start_odds(ranker, lesson->masses, lesson->rows, log_odds);
        for (size_t i = 0; i < lesson->rows; i++) {
            hits += i < lesson->hits ? lesson->stands_for[i] : 0;
            odds += (lesson->hidden ? 1 : EMPTY_ONE_IN) * lesson->stands_for[i] * expf(log_odds[i]);
        }
    }
    ranker->base = (float)log(hits / odds);
}

// The slope of the loss in each row's log-odds. Both parts count a vertex for about the same, as recall does. The
// logistic part's weight must not depend on the hits, or it would bias the chances.
KERNEL static void find_errors(const Lesson *lesson, const float *log_odds, float *errors) {
    float odds[LESSON_ROWS], top = -INFINITY, total = 0, hits = 0;
    for (size_t i = 0; i < lesson->rows; i++) {
        top = MAX(top, log_odds[i]);
    }
    for (size_t i = 0; i < lesson->rows; i++) {
        odds[i] = vector_expf(log_odds[i] - top);
        total += lesson->stands_for[i] * odds[i];
        hits += i < lesson->hits ? lesson->stands_for[i] : 0;
    }
    float softmax = 1 / (float)MAX(lesson->hidden, 1);
    float logistic = LOGISTIC_SHARE * (lesson->hidden ? 1 : EMPTY_ONE_IN) / (1 + (float)lesson->degree / FOLDS);
    for (size_t i = 0; i < lesson->rows; i++) {
        float hit = i < lesson->hits;
        errors[i] = lesson->stands_for[i] *
                    (softmax * (hits * odds[i] / total - hit) + logistic * (chance_of(log_odds[i]) - hit));
    }
}

typedef struct {
    Run *run;
    Ranker *ranker;
    const Lessons *lessons;
    uint64_t seed;
} Training;

static void add_slope(const Training *training, const Net *net, size_t index, Net *slope) {
    const Lesson *lesson = &training->lessons->at[index];
    MatrixF rows = lesson_signals(training->lessons, index);
    float log_odds[LESSON_ROWS], errors[LESSON_ROWS];
    Units units;
    start_odds(training->ranker, lesson->masses, rows.rows, log_odds);
    net_forward(net, rows, 1, &units, log_odds);
    find_errors(lesson, log_odds, errors);
    net_backward(net, rows, errors, &units, slope);
}

static void train_net(void *context, size_t number, size_t end, unsigned slot) {
    (void)end, (void)slot;
    const Training *training = context;
    const Lessons *lessons = training->lessons;
    Net *net = &training->ranker->nets[number], slope, moments[2];
    Random random = random_stream(training->seed, number);
    net_start(net, lessons->signals.columns, &random);
    MatrixF cells = net_cells(net);
    Adam adam = adam_new(cells, (float *)moments);
    size_t updates = MIN(PASSES * lessons->hits / BATCH, MOST_UPDATES);
    for (size_t update = 0; update < updates && run_ok(training->run); update++) {
        slope = (Net){0};
        for (size_t i = 0; i < BATCH; i++) {
            add_slope(training, net, random_below(&random, (uint32_t)lessons->count), &slope);
        }
        float rate = RATE * (1 - (float)update / (float)updates), kept = expf(-rate * DECAY / (float)lessons->hits);
        adam_step(&adam, net_cells(&slope), rate);
        for (size_t i = 0; i < cells.columns; i++) {
            cells.data[i] *= kept;
        }
    }
}

bool ranker_train(Run *run, Ranker *ranker, const Lessons *lessons, size_t nets, uint64_t seed) {
    for (size_t signal = 0; signal < lessons->signals.columns; signal++) {
        fit_scale(ranker, lessons, signal);
    }
    for (size_t i = 0; i < lessons->count; i++) {
        scale_rows(ranker, lesson_signals(lessons, i));
    }
    fit_base(ranker, lessons);
    ranker->net_count = nets;
    return parallel_for(run, nets, 1, train_net, &(Training){run, ranker, lessons, seed});
}

KERNEL void ranker_suggest(const Ranker *ranker, const Scout *scout, unsigned slot, uint32_t vertex, Best *best) {
    const Candidates *found = scout_candidates(scout, slot, vertex);
    size_t count = found->signals.rows;
    float log_odds[MAX_CANDIDATES];
    Units units;
    start_odds(ranker, found->masses, count, log_odds);
    for (size_t first = 0; first < count; first += NET_ROWS) {
        MatrixF rows = matrixf_rows(found->signals, first, MIN(first + NET_ROWS, count));
        scale_rows(ranker, rows);
        for (size_t net = 0; net < ranker->net_count; net++) {
            net_forward(&ranker->nets[net], rows, 1 / (float)ranker->net_count, &units, log_odds + first);
        }
    }
    for (size_t i = 0; i < count; i++) {
        best_offer(best, (Pick){found->others[i], log_odds[i]});
    }
    for (Pick *pick = best->picks; pick < best->picks + best->count; pick++) {
        *pick = (Pick){scout->view.original[pick->other], 1 / (1 + expf(-pick->score))};
    }
}
