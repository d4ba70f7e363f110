#include "core/labels/screening.h"

#include "core/base/random.h"
#include "core/base/scope.h"
#include "core/base/util.h"
#include "core/labels/blend.h"
#include "core/labels/term_votes.h"
#include "core/linalg/moments.h"

static const double SCARCE_AT_ERRORS = 4;

typedef struct {
    Run *run;
    const Known *known;
    MatrixF votes, near_votes; // of each vertex, and the mean of its neighbours'
    TermVotes term_votes;
    Trials trials;
    MatrixF scores; // of each trial
    Matrix moments;
    bool *shares; // whether each trial has a term of another known vertex
} Screening;

// Scores the trials from the first `counted` known vertices, and returns how many standard errors those scores'
// correlation with `votes` is above 0. Each pair of vertices is in it twice.
static double try_column(Screening *screening, const Terms *terms, MatrixF votes, size_t counted) {
    const Known *known = screening->known;
    MatrixF scores = screening->scores;
    if (!term_votes_count(screening->run, &screening->term_votes, terms, votes, known->vertices, counted)) {
        return 0;
    }
    for (size_t i = 0; i < scores.rows; i++) {
        screening->shares[i] =
            term_votes_score(&screening->term_votes, known->vertices[i], true, matrixf_row(scores, i));
    }
    if (!moments_level(screening->run, scores, screening->moments)) {
        return 0;
    }
    double product = 0, squares = 0, voters = 0;
    for (size_t i = 0; i < scores.rows; i++) {
        const float *vote = matrixf_row(votes, known->vertices[i]);
        double before = squares;
        for (size_t j = 0; j < scores.columns; j++) {
            product += vote[j] * matrixf_row(scores, i)[j];
            squares += vote[j] * vote[j];
        }
        voters += squares > before;
    }
    double correlation = squares > 0 ? product / sqrt(squares * (double)(scores.rows * scores.columns)) : 0;
    return correlation * sqrt(voters * ((double)scores.columns - 1) / 2);
}

static double accuracy_alone(Screening *screening) {
    Blend blend;
    blend_init(screening->known, 1, &blend);
    trials_set(&screening->trials, 0, screening->scores, false);
    return blend_fit(screening->run, &screening->trials, (BlendParams){1, .without_fold = NO_FOLD}, &blend)
               ? blend_accuracy(&screening->trials, &blend)
               : 0;
}

// The unknown vertices may be of other classes than most known ones, so they are compared with the class that has the
// column least often; unless none of them has it at all.
static double share_to_keep(const Screening *screening) {
    const Known *known = screening->known;
    float unused[MOST_CODE_COLUMNS], sharing[LABELS_MAX_CLASSES] = {0}, sizes[LABELS_MAX_CLASSES] = {0};
    double asked = (double)known->asked_count, tried = (double)known->trials, among_asked = 0, among_known = 0;
    for (size_t i = 0; i < known->asked_count; i++) {
        among_asked += term_votes_score(&screening->term_votes, known->asked[i], false, unused) / asked;
    }
    for (size_t i = 0; i < known->trials; i++) {
        among_known += screening->shares[i] / tried;
        sharing[screening->trials.classes[i]] += (float)screening->shares[i];
        sizes[screening->trials.classes[i]]++;
    }
    double least = among_known;
    for (size_t k = 0; among_asked > 0 && k < known->target->classes; k++) {
        least = fmin(least, (sharing[k] + among_known) / (sizes[k] + 1));
    }
    double pooled = (among_asked * asked + least * tried) / (asked + tried);
    double error = sqrt(fmax(pooled * (1 - pooled), 0) * (1 / asked + 1 / tried));
    return asked > 0 && least - among_asked > fmax(SCARCE_AT_ERRORS * error, 1e-6) ? among_asked / least : 1;
}

static void thin_out(const Known *known, double kept, uint64_t stream, Terms *terms) {
    Random random = random_stream(0, stream);
    uint64_t begin = 0;
    for (uint32_t i = 0; i < terms->column->values.count; i++) {
        uint64_t size = terms->offsets[i + 1] - begin;
        bool stays = kept > 0 && (known->class_of[attribute_vertex(terms->column, i)] == NO_CLASS ||
                                  random_uniform(&random) < kept);
        memmove(terms->entries + terms->offsets[i], terms->entries + begin, stays ? size * sizeof(Term) : 0);
        begin += size;
        terms->offsets[i + 1] = terms->offsets[i] + (stays ? size : 0);
    }
}

bool screen_columns(Run *run, const Walks *walks, const Known *known, Terms *columns, size_t count, size_t most_terms,
                    ColumnReport *reports) {
    if (count == 0) {
        return run_ok(run);
    }
    SCOPED(scratch_free) Scratch scratch = {.run = run};
    size_t width = known->codes.columns;
    Screening screening = {run,
                           known,
                           .votes = walks_field(&scratch, known->vertex_count, width),
                           .near_votes = walks_field(&scratch, known->vertex_count, width),
                           .term_votes = term_votes_new(&scratch, most_terms, width),
                           .trials = trials_new(&scratch, known, 1),
                           .scores = matrixf_new(&scratch, known->trials, width),
                           .moments = matrix_new(&scratch, MOMENTS, width),
                           .shares = scratch_alloc(&scratch, known->trials, sizeof(bool))};
    if (!run_ok(run)) {
        return false;
    }
    trials_choose(&screening.trials, FOLDS);
    known_votes(known, known->vertices, known->target->known, screening.votes);
    walks_mean(run, &walks->both, screening.votes, screening.near_votes);
    double chance = 1 + sqrt(2 * log(2 * (double)count));
    for (size_t i = 0; i < count && run_ok(run); i++) {
        double of_neighbors = try_column(&screening, &columns[i], screening.near_votes, known->trials);
        double of_own = try_column(&screening, &columns[i], screening.votes, known->target->known);
        if (run_ok(run)) {
            reports[i] = (ColumnReport){accuracy_alone(&screening), fmax(fmax(of_own, of_neighbors) - chance, 0),
                                        share_to_keep(&screening)};
        }
        if (run_ok(run) && reports[i].kept < 1) {
            thin_out(known, reports[i].kept, i, &columns[i]);
        }
    }
    return run_ok(run);
}
