// Paths of three steps are counted from one end of a pair, its pivot. Two steps from the pivot give a count at each
// vertex, and the counts at the other end's neighbours add up to the answer. All the pairs of a pivot share those
// steps.
//
// That reads the list of a vertex of degree d once for each of its neighbours, d² entries. So the pivots are on the
// side whose neighbours have the smaller sum of squares. A hub among those neighbours is left out of their steps and is
// a pivot itself, both for its own pairs and for the paths through it. No vertex then costs much more than one pass
// over the edges and the pairs.
#include "core/links/shared.h"

#include "core/base/parallel.h"
#include "core/base/scope.h"
#include "core/links/common.h"

#include <string.h>

enum { BLOCK_VERTICES = 64 };

typedef struct {
    const LinkGraph *graph;
    const Lists *lists;
    Common *commons;
    uint32_t *counts;
} Neighbors;

static void count_neighbors(void *context, size_t begin, size_t end, unsigned slot) {
    const Neighbors *work = context;
    const Lists *lists = work->lists;
    Common *common = &work->commons[slot];
    const Csr *graph = common->lists;
    for (size_t place = begin; place < end; place++) {
        uint32_t vertex = link_in_order(work->graph, place);
        for (uint64_t pick = lists->offsets[vertex]; pick < lists->offsets[vertex + 1]; pick++) {
            __builtin_prefetch(graph->columns + graph->offsets[lists->picks[pick].other]);
        }
        common_mark(common, vertex);
        for (uint64_t pick = lists->offsets[vertex]; pick < lists->offsets[vertex + 1]; pick++) {
            work->counts[pick] = common_visit(common, lists->picks[pick].other, NULL, NULL);
        }
    }
}

typedef struct {
    uint32_t pick, far_end;
} Pair;

typedef struct {
    Run *run;
    const Csr *graph;
    const uint8_t *sides;
    uint8_t pivot_side, *is_hub;
    uint64_t *offsets; // of each pivot's pairs
    Pair *pairs;
    uint32_t *reached; // for each slot: the counts by vertex, then a list of the vertices that have one
    _Atomic uint32_t *counts;
} Paths;

static void choose_pivots(Paths *paths, uint32_t k) {
    const Csr *graph = paths->graph;
    double squares[2] = {0};
    for (uint32_t vertex = 0; vertex < graph->rows; vertex++) {
        squares[paths->sides[vertex]] += (double)csr_degree(graph, vertex) * csr_degree(graph, vertex);
    }
    paths->pivot_side = squares[SIDE_A] < squares[SIDE_B] ? SIDE_B : SIDE_A;
    for (uint32_t vertex = 0; vertex < graph->rows; vertex++) {
        uint64_t degree = csr_degree(graph, vertex), as_pivot = 0;
        for (uint64_t entry = graph->offsets[vertex]; entry < graph->offsets[vertex + 1]; entry++) {
            as_pivot += csr_degree(graph, graph->columns[entry]) + k;
        }
        paths->is_hub[vertex] = paths->sides[vertex] != paths->pivot_side && degree * degree > 4 * as_pivot;
    }
}

static void group_pairs(Paths *paths, const Lists *lists) {
    for (int placing = 0; placing < 2; placing++) {
        for (uint32_t vertex = 0; vertex < lists->vertices; vertex++) {
            for (uint64_t pick = lists->offsets[vertex]; pick < lists->offsets[vertex + 1]; pick++) {
                uint32_t other = lists->picks[pick].other;
                bool own = paths->sides[vertex] == paths->pivot_side ? !paths->is_hub[other] : paths->is_hub[vertex];
                uint64_t *place = &paths->offsets[own ? vertex : other];
                if (placing) {
                    paths->pairs[--*place] = (Pair){(uint32_t)pick, own ? other : vertex};
                } else {
                    ++*place;
                }
            }
        }
        for (uint32_t vertex = 0; !placing && vertex < lists->vertices; vertex++) {
            paths->offsets[vertex + 1] += paths->offsets[vertex];
        }
    }
}

// Returns how many vertices it has listed.
static uint32_t take_two_steps(const Paths *paths, uint32_t pivot, uint32_t *counts, uint32_t *listed) {
    const Csr *graph = paths->graph;
    uint32_t used = 0;
    for (uint64_t entry = graph->offsets[pivot]; entry < graph->offsets[pivot + 1]; entry++) {
        uint32_t middle = graph->columns[entry], degree = paths->is_hub[middle] ? 0 : csr_degree(graph, middle);
        const uint32_t *ends = graph->columns + graph->offsets[middle];
        for (uint32_t i = 0; i < degree; i++) {
            listed[used] = ends[i];
            used += counts[ends[i]]++ == 0;
        }
    }
    return used;
}

static void add_paths(const Paths *paths, Pair pair, uint32_t count) {
    atomic_fetch_add_explicit(&paths->counts[pair.pick], count, memory_order_relaxed);
}

static void count_paths(void *context, size_t begin, size_t end, unsigned slot) {
    const Paths *paths = context;
    const Csr *graph = paths->graph;
    uint32_t *counts = paths->reached + slot * (2 * (size_t)graph->rows + 1), *listed = counts + graph->rows;
    for (uint32_t pivot = (uint32_t)begin; pivot < end && run_ok(paths->run); pivot++) {
        if (!paths->is_hub[pivot] && paths->offsets[pivot] == paths->offsets[pivot + 1]) {
            continue;
        }
        uint32_t used = take_two_steps(paths, pivot, counts, listed);
        for (uint64_t i = paths->offsets[pivot]; i < paths->offsets[pivot + 1]; i++) {
            const uint64_t *far = graph->offsets + paths->pairs[i].far_end;
            uint32_t sum = 0;
            for (uint64_t entry = far[0]; entry < far[1]; entry++) {
                sum += counts[graph->columns[entry]];
            }
            add_paths(paths, paths->pairs[i], sum);
        }
        for (uint64_t entry = graph->offsets[pivot]; paths->is_hub[pivot] && entry < graph->offsets[pivot + 1];
             entry++) {
            const uint64_t *pairs = paths->offsets + graph->columns[entry];
            for (uint64_t i = pairs[0]; i < pairs[1]; i++) {
                add_paths(paths, paths->pairs[i], counts[paths->pairs[i].far_end]);
            }
        }
        while (used) {
            counts[listed[--used]] = 0;
        }
    }
}

bool shared_count(Run *run, const LinkGraph *graph, const Lists *lists, uint32_t *counts) {
    SCOPED(scratch_free) Scratch scratch = {.run = run};
    size_t vertices = graph->shape.vertices;
    if (!graph->shape.two_mode) {
        Neighbors work = {graph, lists, commons_new(&scratch, &graph->lists), counts};
        return run_ok(run) && parallel_for(run, vertices, BLOCK_VERTICES, count_neighbors, &work);
    }
    Paths paths = {run, &graph->lists, graph->sides, .counts = (_Atomic uint32_t *)counts};
    paths.is_hub = scratch_alloc(&scratch, vertices, 1);
    paths.offsets = scratch_zeroed(&scratch, vertices + 1, sizeof *paths.offsets);
    paths.pairs = scratch_alloc(&scratch, vertices, lists->k * sizeof(Pair));
    paths.reached = scratch_zeroed(&scratch, parallel_slots(run), (2 * vertices + 1) * sizeof(uint32_t));
    if (!run_ok(run)) {
        return false;
    }
    memset(counts, 0, lists_total(lists) * sizeof *counts);
    choose_pivots(&paths, lists->k);
    group_pairs(&paths, lists);
    return parallel_for(run, vertices, BLOCK_VERTICES, count_paths, &paths);
}
