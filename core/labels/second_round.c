// The models that learn from the first round's guesses too.
#include "core/labels/rounds.h"

#include "core/base/scope.h"
#include "core/base/util.h"
#include "core/linalg/moments.h"
#include "core/linalg/tall.h"

#include <float.h>

enum { TILE_CELLS = 8 * LABELS_MAX_CLASSES };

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
    return parallel_for(work->run, from.rows, ROUND_GRAIN, keep_block, &(Keeping){work, from, to});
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
    bool ok = round_look_around(work, (Wanted){work->of.known->fold, (uint8_t)work->fit});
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
    return round_apply_weights(work, views->own, weights) && round_keep_scores(work, MODEL_RETRAINED_OWN) &&
           round_apply_weights(work, views->spread, weights) && rows_to_unit(run, field, field) &&
           round_keep_scores(work, MODEL_RETRAINED_SPREAD);
}

bool second_round(Work *work) {
    Run *run = work->run;
    MatrixF votes = work->fields.votes;
    if (!parallel_for(run, votes.rows, ROUND_GRAIN, guess_block, work) ||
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

static void correct(void *context, size_t fit, size_t end, unsigned slot) {
    (void)end, (void)slot;
    const Work *work = context;
    const Known *known = work->of.known;
    SCOPED(scratch_free) Scratch scratch = {.run = work->run};
    Inputs inputs = round_inputs(work, MODEL_CORRECTION);
    Ridge ridge = ridge_new(&scratch, &inputs, known->codes.columns);
    uint32_t *answered = scratch_alloc(&scratch, known->vertex_count, sizeof *answered);
    size_t count = 0;
    if (round_fit_ridge(work, fit, MODEL_CORRECTION, &ridge)) {
        for (uint32_t vertex = 0; vertex < known->vertex_count; vertex++) {
            answered[count] = vertex;
            count += known->fold[vertex] == fit;
        }
    }
    ridge_predict(work->run, &inputs, &ridge, answered, count, work->out->scores[MODEL_CORRECTION]);
}

// The corrections are the largest of the fits that run side by side.
static void rehearse_corrections(Work work) {
    SCOPED(scratch_free) Scratch scratch = {.run = work.run};
    Run one = rehearsal_of(work.run);
    work.run = &one;
    correct(&work, 0, 1, 0);
    scratch_alloc(&scratch, MIN(FITS, parallel_slots(scratch.run)), one.peak);
}

bool second_round_finish(Work *work) {
    Run *run = work->run;
    if (run->rehearsal) {
        rehearse_corrections(*work);
    }
    return parallel_for(run, work->of.known->vertex_count, ROUND_GRAIN, count_seen_neighbors, work) &&
           parallel_for(run, FITS, 1, correct, work) &&
           moments_level(run, work->out->scores[MODEL_CORRECTION], work->moments);
}
