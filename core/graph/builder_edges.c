// From arcs as listed to a graph's direction and its rows.
#include "core/base/memory.h"
#include "core/base/parallel.h"
#include "core/base/simd.h"
#include "core/base/util.h"
#include "core/graph/builder.h"

#include <math.h>

enum { ENTRIES_TO_A_BLOCK = 1 << 16 };

typedef struct {
    bool zero, other, infinite; // `other` is neither 0 nor 1
} WeightKinds;

KERNEL static WeightKinds kinds_of(const double *weights, size_t count) {
    uint64_t zeros = 0, ones = 0, finite = 0;
    for (size_t i = 0; i < count; i++) {
        zeros += weights[i] == 0;
        ones += weights[i] == 1;
        finite += weights[i] < INFINITY;
    }
    return (WeightKinds){zeros > 0, zeros + ones < count, finite < count};
}

static void drop_weightless(void *context, size_t begin, size_t end, unsigned slot) {
    (void)end, (void)slot;
    ArcBlock *block = builder_block(context, begin);
    if (!block->weights) {
        return;
    }
    WeightKinds kinds = kinds_of(block->weights, block->count);
    if (kinds.zero) {
        size_t kept = 0;
        for (size_t i = 0; i < block->count; i++) {
            double weight = block->weights[i];
            block->arcs[kept] = block->arcs[i];
            block->weights[kept] = weight;
            kept += weight != 0;
        }
        block->count = kept;
    }
    if (!kinds.other) {
        memory_free(block->weights);
        block->weights = NULL;
    }
}

// Adds the reverse of each undirected edge that is not a loop.
static bool mirror_edges(Builder *builder) {
    for (size_t b = 0, blocks = builder_block_count(builder); b < blocks && run_ok(builder->run); b++) {
        const ArcBlock block = *builder_block(builder, b);
        for (size_t i = 0; block.kind == EDGE_UNDIRECTED && i < block.count; i++) {
            Arc reverse = {block.arcs[i].target, block.arcs[i].source};
            if (reverse.source != reverse.target &&
                !batch_put(&builder->batch, reverse, block.weights ? block.weights[i] : 1, EDGE_AS_LISTED)) {
                return false;
            }
        }
        builder_take(builder, &builder->batch);
    }
    return run_ok(builder->run);
}

bool builder_rows(Builder *builder, uint32_t vertices, Repeats repeats, Csr *out) {
    size_t count = builder_block_count(builder);
    ArcList *lists = memory_alloc(builder->run, count, sizeof *lists);
    for (size_t b = 0; lists && b < count; b++) {
        const ArcBlock *block = builder_block(builder, b);
        lists[b] = (ArcList){block->arcs, block->weights, block->count};
    }
    bool ok = lists && csr_from_arcs(builder->run, vertices, lists, count, repeats, out);
    memory_free(lists);
    return ok;
}

KERNEL static bool all_whole(const double *weights, size_t count) {
    static const double LARGEST_SAFE = 0x1p32; // millions of these add up exactly
    static const double ROUNDER = 0x1p52;      // a sum with this has no fraction
    uint64_t whole = 0;
    for (size_t i = 0; i < count; i++) {
        whole += (weights[i] <= LARGEST_SAFE) & ((weights[i] + ROUNDER) - ROUNDER == weights[i]);
    }
    return whole == count;
}

bool builder_weights_are_whole(const Builder *builder) {
    bool whole = true;
    for (size_t b = 0; whole && b < builder_block_count(builder); b++) {
        const ArcBlock *block = builder_block(builder, b);
        whole = !block->weights || all_whole(block->weights, block->count);
    }
    return whole;
}

typedef struct {
    const Csr *a;
    atomic_bool broken;
    _Atomic int64_t excess; // of entries above the diagonal over those below
} Symmetry;

static bool has_entry(const Csr *a, uint32_t row, uint32_t column, double weight) {
    uint64_t entry = csr_find(a, row, column);
    return entry != NO_ENTRY && equal_but_for_rounding(csr_weight(a, entry), weight);
}

static void check_rows(void *context, size_t begin, size_t end, unsigned slot) {
    (void)slot;
    enum { AHEAD = 16 };
    Symmetry *symmetry = context;
    const Csr *a = symmetry->a;
    int64_t excess = 0;
    for (uint32_t row = begin; row < end && !symmetry->broken; row++) {
        for (uint64_t entry = a->offsets[row]; entry < a->offsets[row + 1]; entry++) {
            if (entry + AHEAD < csr_entries(a)) {
                __builtin_prefetch(a->columns + a->offsets[a->columns[entry + AHEAD]]);
            }
            uint32_t column = a->columns[entry];
            excess += (column > row) - (column < row);
            if (column > row && !has_entry(a, column, row, csr_weight(a, entry))) {
                symmetry->broken = true;
            }
        }
    }
    symmetry->excess += excess;
}

static bool is_symmetric(Run *run, const Csr *a) {
    Symmetry symmetry = {.a = a};
    return parallel_for(run, a->rows, csr_grain(a, ENTRIES_TO_A_BLOCK), check_rows, &symmetry) && !symmetry.broken &&
           symmetry.excess == 0;
}

static bool keep_upper_triangle(Run *run, Csr *a) {
    uint64_t kept = 0, entry = 0;
    for (uint32_t row = 0; row < a->rows && run_ok(run); row++) {
        for (; entry < a->offsets[row + 1]; entry++) {
            uint32_t column = a->columns[entry];
            a->columns[kept] = column;
            if (a->weights) {
                a->weights[kept] = a->weights[entry];
            }
            kept += column >= row;
        }
        a->offsets[row + 1] = kept;
    }
    return run_ok(run) && csr_trim(run, a);
}

bool builder_settle_weights(Builder *builder, Csr *a) {
    WeightKinds kinds = kinds_of(a->weights, a->weights ? csr_entries(a) : 0);
    if (!kinds.other && !kinds.zero) {
        memory_free(a->weights);
        a->weights = NULL;
    }
    return !kinds.infinite ||
           run_fail(builder->run, ERROR_MALFORMED,
                    "the weights of a repeated edge add up to infinity; scale them down or use weight=none");
}

static Direction stated_direction(Builder *builder) {
    BuildReport *report = &builder->report;
    report->mixed = builder->arcs[EDGE_AS_LISTED] && builder->arcs[EDGE_UNDIRECTED];
    if (builder->asked != DIRECTION_UNKNOWN) {
        report->direction_basis = "the option directed=";
        return builder->asked;
    }
    if (report->mixed) {
        report->direction_basis = "the file mixes arcs and edges; each edge runs both ways";
        return DIRECTION_DIRECTED;
    }
    if (builder->declared.two_mode) {
        report->direction_basis = "a two-mode graph is undirected";
        return DIRECTION_UNDIRECTED;
    }
    Direction direction = builder->arcs[EDGE_UNDIRECTED] ? DIRECTION_UNDIRECTED : builder->declared.direction;
    report->direction_basis = direction == DIRECTION_UNKNOWN ? "the file does not say"
                              : direction == DIRECTION_DIRECTED && builder->declared.matrix
                                  ? "the matrix is not symmetric"
                                  : "the file says so";
    return direction;
}

// Sums of whole numbers need no ledger.
bool builder_build_arcs(Builder *builder, Graph *graph, Ledger *ledger) {
    return builder_weights_are_whole(builder)
               ? builder_rows(builder, graph->ids.names.count, REPEATS_ADD, &graph->edges)
               : builder_fold(builder, FOLD_ARCS, graph, ledger);
}

static bool build_directed(Builder *builder, Graph *graph, Ledger *ledger) {
    uint64_t listed = builder->arcs[EDGE_AS_LISTED];
    if ((builder->report.mixed || builder->declared.matrix) && !mirror_edges(builder)) {
        return false;
    }
    builder->report.merged += builder->arcs[EDGE_AS_LISTED] - listed;
    return builder_build_arcs(builder, graph, ledger);
}

static bool build_by_symmetry(Builder *builder, Graph *graph, Ledger *ledger) {
    BuildReport *report = &builder->report;
    if (!builder_build_arcs(builder, graph, ledger) || !is_symmetric(builder->run, &graph->edges)) {
        return run_ok(builder->run);
    }
    graph->direction = DIRECTION_UNDIRECTED;
    bool ok = ledger->parts ? builder_refold(builder, FOLD_HEAVIER_WAY, graph, ledger)
                            : keep_upper_triangle(builder->run, &graph->edges);
    report->both_ways = report->undirected_by_symmetry = true;
    report->direction_basis = "every edge is listed both ways with equal weight";
    return ok;
}

bool builder_settle_edges(Builder *builder, Graph *graph, Ledger *ledger) {
    BuildReport *report = &builder->report;
    graph->direction = stated_direction(builder);
    bool yields = builder->declared.symmetry_overrides && builder->asked == DIRECTION_UNKNOWN && !report->mixed;
    bool directed = graph->direction == DIRECTION_DIRECTED && !yields;
    if (!parallel_for(builder->run, builder_block_count(builder), 1, drop_weightless, builder) ||
        !(directed                                   ? build_directed(builder, graph, ledger)
          : graph->direction == DIRECTION_UNDIRECTED ? builder_fold(builder, FOLD_EDGES, graph, ledger)
                                                     : build_by_symmetry(builder, graph, ledger))) {
        return false;
    }
    report->merged += report->edges.rows - report->edges.dropped - csr_entries(&graph->edges);
    return builder_settle_weights(builder, &graph->edges);
}

static void make_all_undirected(Builder *builder) {
    for (size_t b = 0; b < builder_block_count(builder); b++) {
        builder_block(builder, b)->kind = EDGE_UNDIRECTED;
    }
    builder->arcs[EDGE_UNDIRECTED] += builder->arcs[EDGE_AS_LISTED];
    builder->arcs[EDGE_AS_LISTED] = 0;
}

bool builder_orient_for(Builder *builder, Direction direction) {
    const Declared *declared = &builder->declared;
    Direction stated = stated_direction(builder);
    bool is_firm = !declared->symmetry_overrides || builder->report.mixed;
    bool file_decides = builder->asked == DIRECTION_UNKNOWN && !declared->two_mode;
    if (direction == DIRECTION_UNDIRECTED && stated == DIRECTION_DIRECTED && is_firm) {
        return run_fail(builder->run, ERROR_INVALID,
                        "the graph is undirected, as its first upload settled, and the file's edges have a direction; "
                        "say directed=false to drop it, or upload all the rows with replace=true");
    }
    bool is_undirected_file = stated == DIRECTION_UNDIRECTED && is_firm && file_decides;
    if (is_undirected_file) {
        make_all_undirected(builder);
    }
    // Beside arcs, an undirected edge runs both ways.
    bool needs_mirrors =
        direction == DIRECTION_DIRECTED && (is_undirected_file || builder->report.mixed || declared->matrix);
    return parallel_for(builder->run, builder_block_count(builder), 1, drop_weightless, builder) &&
           (!needs_mirrors || mirror_edges(builder));
}
