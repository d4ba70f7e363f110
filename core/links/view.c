#include "core/links/view.h"

#include "core/base/parallel.h"
#include "core/base/scope.h"
#include "core/base/sort.h"
#include "core/base/util.h"
#include "core/linalg/elementary.h"

enum { BLOCK_ENTRIES = 1 << 16, PREFETCH_DISTANCE = 16, SIDE_BIT = 31 };

static const float LEAST_STRENGTH = 1e-3F; // sums of strengths are divided by

// The first vertex whose key is at least this.
static uint32_t first_from(const View *view, uint64_t key) {
    uint32_t low = 0, high = view->graph.lists.rows;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (view->keys[middle] < key) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

Span view_peers(const View *view, uint32_t vertex) {
    return (Span){first_from(view, view->keys[vertex]), first_from(view, (uint64_t)view->keys[vertex] + 1)};
}

bool view_wants(const View *view, uint32_t vertex, uint32_t other) {
    uint32_t own = view->original[vertex];
    return hiding_wants(view->hiding, view->whole, own, csr_find(&view->whole->lists, own, view->original[other]));
}

View view_new(Scratch *scratch, const LinkGraph *whole) {
    size_t vertices = whole->shape.vertices;
    LinkShape unweighted = whole->shape;
    unweighted.weighted = false;
    View view = {whole, .graph = link_graph_new(scratch, unweighted)};
    view.strengths = whole->shape.weighted ? scratch_alloc(scratch, 2 * whole->shape.edges, sizeof(float)) : NULL;
    view.traits = scratch_alloc(scratch, vertices, sizeof(Lanes));
    view.original = scratch_alloc(scratch, vertices, sizeof(uint32_t));
    view.position = scratch_alloc(scratch, vertices, sizeof(uint32_t));
    view.keys = scratch_alloc(scratch, vertices, sizeof(uint32_t));
    return view;
}

// By the whole graph's numbers.
typedef struct {
    View *view;
    uint8_t *ways; // that each entry keeps
    uint32_t *degrees;
    double *entries; // for each slot, room for those of one list while it is sorted
} Shown;

static void hide_entries(void *context, size_t begin, size_t end, unsigned slot) {
    (void)slot;
    const Shown *shown = context;
    const View *view = shown->view;
    const LinkGraph *whole = view->whole;
    for (uint32_t vertex = (uint32_t)begin; vertex < end; vertex++) {
        uint32_t degree = 0, popularity = 0;
        for (uint64_t entry = whole->lists.offsets[vertex]; entry < whole->lists.offsets[vertex + 1]; entry++) {
            uint32_t other = whole->lists.columns[entry];
            bool out = hiding_shows(view->hiding, whole, vertex, other);
            bool in = whole->ways ? hiding_shows(view->hiding, whole, other, vertex) : out;
            out &= link_points(whole, entry, WAY_OUT);
            in &= link_points(whole, entry, WAY_IN);
            shown->ways[entry] = (uint8_t)(out * WAY_OUT | in * WAY_IN);
            degree += out || in;
            popularity += in;
        }
        shown->degrees[vertex] = degree;
        view->keys[vertex] =
            (uint32_t)(whole->sides && whole->sides[vertex]) << SIDE_BIT | (GRAPH_MAX_VERTICES - popularity);
    }
}

static void copy_lists(void *context, size_t begin, size_t end, unsigned slot) {
    const Shown *shown = context;
    View *view = shown->view;
    const LinkGraph *whole = view->whole;
    const Csr *lists = &view->graph.lists;
    double *entries = shown->entries + (size_t)slot * lists->rows;
    for (size_t original = begin; original < end; original++) {
        uint64_t first = lists->offsets[view->position[original]];
        uint32_t count = 0;
        for (uint64_t entry = whole->lists.offsets[original]; entry < whole->lists.offsets[original + 1]; entry++) {
            __builtin_prefetch(view->position + csr_column_ahead(&whole->lists, entry, PREFETCH_DISTANCE));
            if (shown->ways[entry]) {
                lists->columns[first + count] = view->position[whole->lists.columns[entry]];
                entries[count++] = (double)entry;
            }
        }
        sort_weighted(lists->columns + first, entries, count);
        for (uint32_t i = 0; view->graph.ways && i < count; i++) {
            view->graph.ways[first + i] = shown->ways[(uint64_t)entries[i]];
        }
        for (uint32_t i = 0; view->strengths && i < count; i++) {
            view->strengths[first + i] = link_weight(whole, (uint64_t)entries[i], shown->ways[(uint64_t)entries[i]]);
        }
    }
}

// Weights come in any unit, and often span many orders of magnitude.
KERNEL static void compress_weights(float *weights, uint64_t count) {
    double logs = 0;
    for (uint64_t i = 0; i < count; i++) {
        logs += vector_logf(weights[i]);
    }
    float typical = (float)exp(logs / (double)MAX(count, 1));
    for (uint64_t i = 0; i < count; i++) {
        weights[i] = LEAST_STRENGTH + vector_logf(1 + weights[i] / typical) * (float)M_LOG2E;
    }
}

static void measure_traits(void *context, size_t begin, size_t end, unsigned slot) {
    (void)slot;
    View *view = context;
    const Csr *lists = &view->graph.lists;
    const uint8_t *ways = view->graph.ways;
    for (uint32_t vertex = (uint32_t)begin; vertex < end; vertex++) {
        Lanes traits = {{[TRAIT_DEGREE] = (float)csr_degree(lists, vertex)}};
        for (uint64_t entry = lists->offsets[vertex]; entry < lists->offsets[vertex + 1]; entry++) {
            __builtin_prefetch(lists->offsets + csr_column_ahead(lists, entry, PREFETCH_DISTANCE));
            traits.at[TRAIT_RARITY] += 1 / (float)csr_degree(lists, lists->columns[entry]);
            traits.at[TRAIT_ARCS_OUT] += ways && ways[entry] & WAY_OUT;
            traits.at[TRAIT_ARCS_IN] += ways && ways[entry] & WAY_IN;
            traits.at[TRAIT_STRENGTH] += view->strengths ? view->strengths[entry] : 0;
        }
        view->traits[vertex] = traits;
    }
}

bool view_fill(Run *run, View *view, Hiding hiding) {
    SCOPED(scratch_free) Scratch scratch = {.run = run};
    const Csr *lists = &view->graph.lists;
    Shown shown = {view, .ways = scratch_alloc(&scratch, 2 * view->whole->shape.edges, 1)};
    shown.degrees = scratch_alloc(&scratch, lists->rows, sizeof *shown.degrees);
    shown.entries = scratch_alloc(&scratch, parallel_slots(run), lists->rows * sizeof *shown.entries);
    if (run->rehearsal) { // for the sort
        scratch_alloc(&scratch, lists->rows, sizeof(uint64_t));
    }
    if (!run_ok(run)) {
        return false;
    }
    view->hiding = hiding;
    fill_identity(view->original, lists->rows);
    size_t grain = csr_grain(&view->whole->lists, BLOCK_ENTRIES);
    if (!parallel_for(run, lists->rows, grain, hide_entries, &shown) ||
        !order_by_keys(run, view->keys, view->original, lists->rows)) {
        return false;
    }
    view->first_b = first_from(view, UINT64_C(1) << SIDE_BIT);
    for (uint32_t vertex = 0; vertex < lists->rows; vertex++) {
        view->position[view->original[vertex]] = vertex;
        lists->offsets[vertex + 1] = lists->offsets[vertex] + shown.degrees[view->original[vertex]];
    }
    if (parallel_for(run, lists->rows, grain, copy_lists, &shown) && view->strengths) {
        compress_weights(view->strengths, csr_entries(lists));
    }
    return parallel_for(run, lists->rows, grain, measure_traits, view);
}
