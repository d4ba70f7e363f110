#include "core/links/candidates.h"

#include "core/base/parallel.h"
#include "core/base/simd.h"
#include "core/base/util.h"
#include "core/links/local.h"
#include "core/links/select.h"
#include "core/links/walk.h"

// A second, weaker penalty adds 1 to 3% of recall on dense graphs.
static const float RIDGE[RIDGES] = {1, 0.15F};

// Keys for choosing candidates, beside the walk's mass for each edge of the start, which is at most 1 a step.
static const float KEY_CERTAIN = 4, KEY_FILLER = 1e-30F;

struct Finder {
    _Alignas(64) Walk walk;
    float *predicted[RIDGES];
    Candidates found;
};

// As write_signals lays them out.
static size_t count_signals(LinkShape shape, Effort effort) {
    size_t steps = shape.two_mode ? 1 : MAX_STEPS, typed = shape.two_mode ? 1 : TYPED_STEPS;
    return LANES * (steps + (shape.directed || shape.weighted ? typed : 0) + 2 + effort.ample + (effort.regressed > 0));
}

static Finder finder_new(Scratch *scratch, const Scout *scout) {
    Effort effort = scout->effort;
    Finder finder = {.walk = walk_new(scratch, &scout->view, effort)};
    for (int ridge = 0; ridge < RIDGES; ridge++) {
        finder.predicted[ridge] = scratch_alloc(scratch, effort.regressed, sizeof(float));
    }
    finder.found.signals = matrixf_new(scratch, effort.candidates, scout->signals);
    return finder;
}

void scout_init(Scout *scout, Scratch *scratch, const LinkGraph *graph, Effort effort) {
    unsigned slots = parallel_slots(scratch->run);
    *scout = (Scout){view_new(scratch, graph), effort, .signals = count_signals(graph->shape, effort)};
    if (effort.ample) {
        scout->alike = lists_new(scratch, graph->shape.vertices, LOCAL_ALIKE);
    }
    for (unsigned i = 0; i < RIDGES * link_sides(graph); i++) {
        scout->ease[i / RIDGES][i % RIDGES] = ease_new(scratch, effort.regressed);
    }
    scout->finders = scratch_alloc(scratch, slots, sizeof(Finder));
    for (unsigned slot = 0; slot < slots; slot++) {
        Finder finder = finder_new(scratch, scout);
        if (scout->finders) {
            scout->finders[slot] = finder;
        }
    }
}

typedef struct {
    Run *run;
    Scout *scout;
} Fitting;

static void fit_ease(void *context, size_t i, size_t end, unsigned slot) {
    (void)end, (void)slot;
    const Fitting *fitting = context;
    unsigned side = (unsigned)(i / RIDGES), ridge = i % RIDGES;
    ease_fit(fitting->run, &fitting->scout->ease[side][ridge], &fitting->scout->view, side, RIDGE[ridge]);
}

bool scout_look(Run *run, Scout *scout, Hiding hiding) {
    view_fill(run, &scout->view, hiding);
    if (scout->effort.ample) {
        local_measure(run, &scout->view, &scout->alike);
    }
    return run_ok(run) &&
           parallel_for(run, (size_t)RIDGES * link_sides(scout->view.whole), 1, fit_ease, &(Fitting){run, scout});
}

static void propose(Walk *walk, uint32_t other, float key) {
    uint32_t count = walk->count, place = walk_reach(walk, other);
    walk->keys[place] = place == count ? key : MAX(walk->keys[place], key);
}

// Most come by the walk's mass. Up to a quarter each are EASE's best and arcs to return, and a tenth the most popular,
// which also fill any places that are left.
KERNEL static void choose(const Scout *scout, Finder *finder, uint32_t vertex) {
    const View *view = &scout->view;
    const LinkGraph *graph = &view->graph;
    Walk *walk = &finder->walk;
    Span span = view_span(view, view_across(view, vertex)), covered = scout->ease[view_across(view, vertex)]->covered;
    size_t wanted = scout->effort.candidates;

    for (uint32_t i = 0; i < covered.end - covered.first; i++) {
        walk->keys[i] = walk_linked(walk, covered.first + i) ? 0 : finder->predicted[0][i];
    }
    uint32_t predicted = select_largest(walk->keys, NULL, covered.end - covered.first, wanted / 4, walk->spare);

    float per_edge = 1 / MAX(view->traits[vertex].at[TRAIT_DEGREE], 1);
    walk->keys[0] = 0;
    for (uint32_t place = 1; place < walk->count; place++) {
        walk->keys[place] = walk->masses[place] * per_edge;
    }
    walk->keys[walk->place_of[vertex]] = 0;
    for (uint64_t entry = graph->lists.offsets[vertex], returned = 0; entry < graph->lists.offsets[vertex + 1];
         entry++) {
        if (link_points(graph, entry, WAY_OUT)) {
            walk->keys[walk->place_of[graph->lists.columns[entry]]] = 0;
        } else if (returned++ < wanted / 4) {
            propose(walk, graph->lists.columns[entry], KEY_CERTAIN);
        }
    }
    for (uint32_t i = 0; i < predicted; i++) {
        propose(walk, covered.first + walk->spare[i], KEY_CERTAIN);
    }
    for (uint32_t other = span.first, taken = 0; other < span.end && taken < wanted; other++) {
        if (!walk_linked(walk, other)) {
            propose(walk, other, taken++ < wanted / 10 ? KEY_CERTAIN : KEY_FILLER);
        }
    }
    finder->found.signals.rows = select_largest(walk->keys, NULL, walk->count, wanted, walk->spare);
    for (size_t i = 0; i < finder->found.signals.rows; i++) {
        finder->found.others[i] = walk->reached[walk->spare[i]];
        __builtin_prefetch(view->traits + finder->found.others[i]);
    }
}

// How like the vertex's neighbours each candidate is, in several sums, and last how like the vertex itself. By row.
KERNEL static void sum_likeness(const Scout *scout, const Finder *finder, uint32_t vertex, Lanes *sums) {
    const Csr *lists = &scout->view.graph.lists;
    const Lists *alike = &scout->alike;
    const uint16_t *row_of = finder->walk.row_of;
    memset(sums, 0, (1 + finder->found.signals.rows) * sizeof *sums);
    for (uint64_t entry = lists->offsets[vertex]; entry < lists->offsets[vertex + 1]; entry++) {
        uint32_t neighbor = lists->columns[entry];
        const Pick *picks = alike->picks + alike->offsets[neighbor];
        __builtin_prefetch(alike->picks + alike->offsets[csr_column_ahead(lists, entry, 2)]);
        float root = sqrtf((float)csr_degree(lists, neighbor));
        for (uint32_t rank = 0; rank < alike->offsets[neighbor + 1] - alike->offsets[neighbor]; rank++) {
            uint32_t row = row_of[picks[rank].other];
            float cosine = picks[rank].score, square = cosine * cosine;
            if (row) {
                Lanes terms = {
                    {cosine, square, square * square, 1 / (1.F + (float)rank), 1, square * root, cosine / root}};
                lanes_add(&sums[row], &terms);
            }
        }
    }
    for (uint64_t pick = alike->offsets[vertex]; pick < alike->offsets[vertex + 1]; pick++) {
        sums[row_of[alike->picks[pick].other]].at[LANES - 1] = alike->picks[pick].score;
    }
}

static void write_regressions(const Scout *scout, const Finder *finder, uint32_t vertex, uint32_t other, float *out) {
    const View *view = &scout->view;
    const Ease *own = scout->ease[view_side(view, vertex)], *across = scout->ease[view_across(view, vertex)];
    bool covered = span_has(across->covered, other);
    for (int ridge = 0; ridge < RIDGES; ridge++) {
        *out++ = covered ? finder->predicted[ridge][other - across->covered.first] : 0;
        *out++ = ease_predict_back(&own[ridge], view, vertex, other);
        *out++ = ease_correlation(&own[ridge], vertex, other);
    }
    *out++ = covered;
    *out = span_has(own->covered, vertex);
}

KERNEL static void write_signals(const Scout *scout, Finder *finder, uint32_t vertex) {
    const View *view = &scout->view;
    const Walk *walk = &finder->walk;
    Candidates *found = &finder->found;
    Lanes likeness[1 + MAX_CANDIDATES];
    if (scout->effort.ample) {
        sum_likeness(scout, finder, vertex, likeness);
    }
    for (uint32_t i = 0; i < found->signals.rows; i++) {
        uint32_t other = found->others[i];
        Lanes *row = (Lanes *)matrixf_row(found->signals, i);
        found->masses[i] = 0;
        for (uint32_t step = view->graph.shape.two_mode; step < walk->steps; step++) {
            uint32_t at = step + 1 < walk->steps ? walk->place_of[other] : i + 1;
            found->masses[i] += walk->sums[step][at].at[SUM_MASS];
            *row++ = walk->sums[step][at];
            if (walk->typed && step < TYPED_STEPS) {
                *row++ = walk->typed_sums[step][at];
            }
        }
        *row++ = view->traits[other];
        *row = view->traits[vertex];
        // The vertex's last trait makes way for whether the candidate has an arc to it.
        row++->at[LANES - 1] = view->graph.ways && csr_find(&view->graph.lists, vertex, other) != NO_ENTRY;
        if (scout->effort.ample) {
            *row++ = likeness[i + 1];
        }
        if (scout->effort.regressed) {
            write_regressions(scout, finder, vertex, other, row->at);
        }
    }
}

Candidates *scout_candidates(const Scout *scout, unsigned slot, uint32_t vertex) {
    Finder *finder = &scout->finders[slot];
    walk_from(&finder->walk, vertex);
    for (int ridge = 0; scout->effort.regressed && ridge < RIDGES; ridge++) {
        ease_predict(&scout->ease[view_across(&scout->view, vertex)][ridge], &scout->view, vertex,
                     finder->predicted[ridge]);
    }
    choose(scout, finder, vertex);
    walk_to(&finder->walk, finder->found.others, (uint32_t)finder->found.signals.rows);
    write_signals(scout, finder, vertex);
    walk_clear(&finder->walk, finder->found.others, (uint32_t)finder->found.signals.rows);
    return &finder->found;
}
