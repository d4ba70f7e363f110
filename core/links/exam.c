#include "core/links/exam.h"

#include "core/base/parallel.h"
#include "core/base/scope.h"
#include "core/base/util.h"
#include "core/community/tally.h"

enum {
    MOST_VERTICES = 4000, // a recall's standard error is then below 0.008
    LEAST_VERTICES = 20,  // for a verdict
    BATCH_VERTICES = 200,
    BLOCK_VERTICES = 4,
};

// Common neighbours are counted exactly, so no batch starts once that has read this many list entries.
static const double MOST_WORK = 3e8;

// To beat a rule clearly. An edge may be tested from both its ends, so the errors are up to 1.4 times too small.
static const double LEAST_STANDARD_ERRORS = 4, LEAST_RATIO = 1.1;

typedef struct {
    uint32_t vertex, hidden;
    double recall[METHODS], work;
} Question;

typedef struct {
    const Scout *scout;
    const Ranker *rankers;
    uint32_t k;
    Tally *tallies; // two for each slot
    Question *questions;
} Sitting;

static bool may_suggest(const View *view, uint32_t vertex, uint32_t other) {
    uint64_t entry = csr_find(&view->graph.lists, vertex, other);
    return other != vertex && (entry == NO_ENTRY || !link_points(&view->graph, entry, WAY_OUT));
}

static void suggest_popular(const View *view, uint32_t vertex, Best *best) {
    Span span = view_span(view, view_across(view, vertex));
    for (uint32_t other = span.first; other < span.end && best->count < best->room; other++) {
        if (may_suggest(view, vertex, other)) {
            best_offer(best, (Pick){view->original[other], 0});
        }
    }
}

// On a two-mode graph it counts paths of three steps. Returns the list entries that it has read.
static double suggest_common(const View *view, Tally *tallies, uint32_t vertex, Best *best) {
    const Csr *lists = &view->graph.lists;
    uint32_t steps = 2 + view->graph.shape.two_mode, used = tally_add(tallies[0], 0, vertex, 1);
    double work = 0;
    for (uint32_t step = 0; step < steps; step++) {
        Tally from = tallies[step % 2], to = tallies[1 - step % 2];
        uint32_t reached = 0;
        for (uint32_t i = 0; i < used; i++) {
            float paths = tally_take(from, from.keys[i]);
            const uint64_t *offsets = lists->offsets + from.keys[i];
            for (uint64_t entry = offsets[0]; entry < offsets[1]; entry++) {
                reached = tally_add(to, reached, lists->columns[entry], paths);
            }
            work += (double)(offsets[1] - offsets[0]);
        }
        used = reached;
    }
    Tally ends = tallies[steps % 2];
    for (uint32_t i = 0; i < used; i++) {
        Pick pick = {view->original[ends.keys[i]], tally_take(ends, ends.keys[i])};
        if (best_admits(best, pick) && may_suggest(view, vertex, ends.keys[i])) {
            best_offer(best, pick);
        }
    }
    return work;
}

// The chance that a random vertex is at the end of a hidden edge, if it is as popular as `like` and may be suggested.
static double chance_by_degree(const View *view, uint32_t vertex, uint32_t like) {
    const LinkGraph *whole = view->whole;
    Span peers = view_peers(view, like);
    uint32_t own = view->original[vertex], hidden = 0, possible = peers.end - peers.first - span_has(peers, vertex);
    for (uint64_t entry = whole->lists.offsets[own]; entry < whole->lists.offsets[own + 1]; entry++) {
        if (link_points(whole, entry, WAY_OUT) && span_has(peers, view->position[whole->lists.columns[entry]])) {
            bool wanted = hiding_wants(view->hiding, whole, own, entry);
            hidden += wanted;
            possible -= !wanted;
        }
    }
    return (double)hidden / possible;
}

static void answer(void *context, size_t begin, size_t end, unsigned slot) {
    const Sitting *sitting = context;
    const View *view = &sitting->scout->view;
    for (Question *question = sitting->questions + begin; question < sitting->questions + end; question++) {
        uint32_t vertex = question->vertex;
        Pick picks[BY_DEGREES][LINKS_MAX_K];
        Best best[BY_DEGREES];
        for (int method = 0; method < BY_DEGREES; method++) {
            best[method] = (Best){picks[method], .room = sitting->k};
        }
        ranker_suggest(&sitting->rankers[view_side(view, vertex)], sitting->scout, slot, vertex, &best[BY_RANKER]);
        suggest_popular(view, vertex, &best[BY_POPULARITY]);
        question->work = suggest_common(view, sitting->tallies + 2 * (size_t)slot, vertex, &best[BY_COMMON_NEIGHBORS]);
        for (int method = 0; method < BY_DEGREES; method++) {
            for (uint32_t i = 0; i < best[method].count; i++) {
                question->recall[method] += view_wants(view, vertex, view->position[picks[method][i].other]);
            }
        }
        for (uint32_t i = 0; i < best[BY_RANKER].count; i++) {
            question->recall[BY_DEGREES] += chance_by_degree(view, vertex, view->position[picks[BY_RANKER][i].other]);
        }
        for (int method = 0; method < METHODS; method++) {
            question->recall[method] /= question->hidden;
        }
    }
}

static bool clearly_beats(const Exam *exam, const Question *questions, int method) {
    double lead = exam->recall[BY_RANKER] - exam->recall[method], squares = 0;
    for (uint32_t i = 0; i < exam->vertices; i++) {
        double off = questions[i].recall[BY_RANKER] - questions[i].recall[method] - lead;
        squares += off * off;
    }
    return lead > LEAST_STANDARD_ERRORS * sqrt(squares) / exam->vertices &&
           exam->recall[BY_RANKER] > LEAST_RATIO * exam->recall[method];
}

static Exam mark(const Question *questions, uint32_t count) {
    Exam exam = {.vertices = count};
    for (uint32_t i = 0; i < count; i++) {
        exam.hidden += questions[i].hidden;
        for (int method = 0; method < METHODS; method++) {
            exam.recall[method] += questions[i].recall[method];
        }
    }
    for (int method = 0; method < METHODS; method++) {
        exam.recall[method] /= MAX(count, 1);
    }
    if (count >= LEAST_VERTICES) {
        bool beats = clearly_beats(&exam, questions, BY_POPULARITY) && clearly_beats(&exam, questions, BY_DEGREES);
        exam.verdict = beats ? VERDICT_PREDICTABLE : VERDICT_DEGREES_ALONE;
    }
    return exam;
}

bool exam_take(Run *run, const Scout *scout, const Ranker *rankers, uint32_t k, Exam *out) {
    SCOPED(scratch_free) Scratch scratch = {.run = run};
    const View *view = &scout->view;
    uint32_t vertices = view->graph.lists.rows, asked = 0, answered = 0;
    Sitting sitting = {scout, rankers, k, .tallies = tallies_new(&scratch, 2 * parallel_slots(run), vertices)};
    Question *questions = scratch_alloc(&scratch, MOST_VERTICES, sizeof *questions);
    uint32_t *order = scratch_alloc(&scratch, vertices, sizeof *order);
    if (!run_ok(run)) {
        return false;
    }
    fill_identity(order, vertices);
    random_shuffle(&(Random){view->hiding.seed}, order, vertices);
    for (uint32_t i = 0; i < vertices && asked < MOST_VERTICES; i++) {
        questions[asked] =
            (Question){order[i], .hidden = hiding_count(view->hiding, view->whole, view->original[order[i]])};
        asked += questions[asked].hidden && csr_degree(&view->graph.lists, order[i]);
    }
    for (double work = 0; answered < asked && work < MOST_WORK;) {
        uint32_t batch = MIN(asked - answered, BATCH_VERTICES);
        sitting.questions = questions + answered;
        if (!parallel_for(run, batch, BLOCK_VERTICES, answer, &sitting)) {
            return false;
        }
        while (batch--) {
            work += questions[answered++].work;
        }
    }
    *out = mark(questions, answered);
    return true;
}
