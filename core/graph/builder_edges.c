// From arcs as listed to a graph's direction and its rows.
#include "core/base/memory.h"
#include "core/base/parallel.h"
#include "core/base/simd.h"
#include "core/base/util.h"
#include "core/graph/builder.h"

#include <math.h>

enum { ENTRIES_TO_A_BLOCK = 1 << 16 };

static void drop_weightless(void *context, size_t begin, size_t end, unsigned slot) {
    (void)end, (void)slot;
    ArcBlock *block = builder_block(context, begin);
    if (!block->weights) {
        return;
    }
    size_t kept = 0;
    bool weighted = false;
    for (size_t i = 0; i < block->count; i++) {
        double weight = block->weights[i];
        block->arcs[kept] = block->arcs[i];
        block->weights[kept] = weight;
        kept += weight != 0;
        weighted |= weight != 0 && weight != 1;
    }
    block->count = kept;
    if (!weighted) {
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

// Which rows to build from, and how.
typedef enum { ROWS_AS_LISTED, ROWS_UPWARD, ROWS_RISING, ROWS_FALLING } Rows;

// Moves the rows that fall to the end of their block, and gives the count of the others.
static size_t put_falling_last(const ArcBlock *block) {
    size_t rising = 0;
    for (size_t i = 0; i < block->count; i++) {
        Arc arc = block->arcs[i];
        block->arcs[i] = block->arcs[rising];
        block->arcs[rising] = arc;
        if (block->weights) {
            double weight = block->weights[i];
            block->weights[i] = block->weights[rising];
            block->weights[rising] = weight;
        }
        rising += arc.source <= arc.target;
    }
    return rising;
}

static bool build_rows(Builder *builder, uint32_t vertices, Rows rows, Csr *out) {
    size_t count = builder_block_count(builder);
    ArcList *lists = memory_alloc(builder->run, count, sizeof *lists);
    for (size_t b = 0; lists && b < count; b++) {
        const ArcBlock *block = builder_block(builder, b);
        size_t rising = rows >= ROWS_RISING ? put_falling_last(block) : block->count;
        size_t first = rows == ROWS_FALLING ? rising : 0, end = rows == ROWS_FALLING ? block->count : rising;
        lists[b] = (ArcList){block->arcs + first, block->weights ? block->weights + first : NULL, end - first};
    }
    bool ok = lists && (rows == ROWS_AS_LISTED || rows == ROWS_RISING
                            ? csr_from_arcs(builder->run, vertices, lists, count, REPEATS_ADD, out)
                            : csr_from_edges(builder->run, vertices, lists, count, out));
    memory_free(lists);
    return ok;
}

bool builder_rows(Builder *builder, uint32_t vertices, Csr *out) {
    return build_rows(builder, vertices, ROWS_AS_LISTED, out);
}

typedef struct {
    const Builder *builder;
    Arc arc;
    atomic_bool found;
} Search;

KERNEL static void search_block(void *context, size_t begin, size_t end, unsigned slot) {
    (void)end, (void)slot;
    Search *search = context;
    const ArcBlock block = *builder_block(search->builder, begin);
    Arc arc = search->arc;
    unsigned found = 0;
    for (size_t i = 0; i < block.count; i++) {
        found |= (block.arcs[i].source == arc.source) & (block.arcs[i].target == arc.target);
    }
    if (found) {
        atomic_store(&search->found, true);
    }
}

// One arc without its reverse settles the matter, and spares most undirected files a second build.
static bool may_be_symmetric(Builder *builder) {
    for (size_t b = 0; b < builder_block_count(builder); b++) {
        const ArcBlock *block = builder_block(builder, b);
        for (size_t i = 0; i < block->count; i++) {
            if (block->arcs[i].source != block->arcs[i].target) {
                Search search = {.builder = builder, .arc = {block->arcs[i].target, block->arcs[i].source}};
                parallel_for(builder->run, builder_block_count(builder), 1, search_block, &search);
                return search.found;
            }
        }
    }
    return true;
}

typedef struct {
    const Csr *a;
    atomic_bool broken;
    _Atomic int64_t excess; // of entries above the diagonal over those below
} Symmetry;

// The halves of a computed matrix differ in their last digits, of which single precision has seven. Counts are exact.
static bool equal_but_for_rounding(double a, double b) {
    static const double ROUNDING = 1e-6;
    return a == b || (fabs(a - b) <= ROUNDING * a && (a != floor(a) || b != floor(b)));
}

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

// A graph whose weights all came to 1 is the unweighted graph.
static bool settle_weights(Run *run, Csr *a) {
    bool weighted = false, finite = true;
    for (uint64_t entry = 0; a->weights && entry < csr_entries(a); entry++) {
        weighted |= a->weights[entry] != 1;
        finite &= a->weights[entry] < INFINITY;
    }
    if (!weighted) {
        memory_free(a->weights);
        a->weights = NULL;
    }
    return finite || run_fail(run, ERROR_MALFORMED,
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

static bool build_directed(Builder *builder, Graph *graph) {
    uint64_t listed = builder->arcs[EDGE_AS_LISTED];
    if ((builder->report.mixed || builder->declared.matrix) && !mirror_edges(builder)) {
        return false;
    }
    builder->report.merged += builder->arcs[EDGE_AS_LISTED] - listed;
    return builder_rows(builder, graph->ids.names.count, &graph->edges);
}

static bool build_by_symmetry(Builder *builder, Graph *graph) {
    Run *run = builder->run;
    bool undirected = graph->direction == DIRECTION_UNDIRECTED;
    if (!undirected || may_be_symmetric(builder)) {
        if (!builder_rows(builder, graph->ids.names.count, &graph->edges)) {
            return false;
        }
        if (is_symmetric(run, &graph->edges)) {
            builder->report.both_ways = true;
            if (!undirected) {
                builder->report.undirected_by_symmetry = true;
                builder->report.direction_basis = "every edge is listed both ways with equal weight";
            }
            graph->direction = DIRECTION_UNDIRECTED;
            return keep_upper_triangle(run, &graph->edges);
        }
        if (!undirected) {
            return run_ok(run);
        }
        csr_free(&graph->edges);
    }
    return build_rows(builder, graph->ids.names.count, ROWS_UPWARD, &graph->edges);
}

bool builder_settle_edges(Builder *builder, Graph *graph) {
    BuildReport *report = &builder->report;
    graph->direction = stated_direction(builder);
    bool yields = builder->declared.symmetry_overrides && builder->asked == DIRECTION_UNKNOWN && !report->mixed;
    bool directed = graph->direction == DIRECTION_DIRECTED && !yields;
    if (!parallel_for(builder->run, builder_block_count(builder), 1, drop_weightless, builder) ||
        !(directed ? build_directed(builder, graph) : build_by_symmetry(builder, graph))) {
        return false;
    }
    report->merged += report->edges.rows - report->edges.dropped - csr_entries(&graph->edges);
    return settle_weights(builder->run, &graph->edges);
}

bool builder_orient_for(Builder *builder, Direction direction) {
    const Declared *declared = &builder->declared;
    Direction stated = stated_direction(builder);
    bool yields = declared->symmetry_overrides && !builder->report.mixed;
    if (direction == DIRECTION_UNDIRECTED && stated == DIRECTION_DIRECTED && !yields) {
        return run_fail(builder->run, ERROR_INVALID,
                        "the graph is undirected, as its first upload settled, and the file's edges have a direction; "
                        "say directed=false to drop it, or upload all the rows with replace=true");
    }
    if (!parallel_for(builder->run, builder_block_count(builder), 1, drop_weightless, builder)) {
        return false;
    }
    // Beside arcs, an undirected edge runs both ways.
    bool unasked = builder->asked == DIRECTION_UNKNOWN;
    bool all_undirected = unasked && stated == DIRECTION_UNDIRECTED && !yields && !declared->two_mode;
    for (size_t b = 0; all_undirected && b < builder_block_count(builder); b++) {
        builder_block(builder, b)->kind = EDGE_UNDIRECTED;
    }
    bool mirrored = all_undirected || builder->report.mixed || declared->matrix;
    if (all_undirected) {
        builder->arcs[EDGE_AS_LISTED] = 0; // so that the mirrors get a block of their own
    }
    return direction != DIRECTION_DIRECTED || !mirrored || mirror_edges(builder);
}

// Both have each edge from its lower end.
static bool keep_heavier(Run *run, const Csr *rising, const Csr *falling, Csr *out) {
    bool weighted = rising->weights || falling->weights;
    if (!csr_new(run, rising->rows, csr_entries(rising) + csr_entries(falling), weighted, out)) {
        return false;
    }
    uint64_t up = 0, down = 0, kept = out->offsets[0] = 0;
    for (uint32_t row = 0; row < out->rows; row++) {
        for (; up < rising->offsets[row + 1] || down < falling->offsets[row + 1]; kept++) {
            uint32_t a = up < rising->offsets[row + 1] ? rising->columns[up] : NO_VERTEX;
            uint32_t b = down < falling->offsets[row + 1] ? falling->columns[down] : NO_VERTEX;
            double rise = a <= b ? csr_weight(rising, up++) : 0, fall = b <= a ? csr_weight(falling, down++) : 0;
            out->columns[kept] = MIN(a, b);
            if (weighted) {
                out->weights[kept] = equal_but_for_rounding(rise, fall) ? rise : MAX(rise, fall);
            }
        }
        out->offsets[row + 1] = kept;
    }
    return csr_trim(run, out);
}

static bool build_by_heavier_way(Builder *builder, Graph *graph) {
    SCOPED(csr_free) Csr rising = {0};
    SCOPED(csr_free) Csr falling = {0};
    return build_rows(builder, graph->ids.names.count, ROWS_RISING, &rising) &&
           build_rows(builder, graph->ids.names.count, ROWS_FALLING, &falling) &&
           keep_heavier(builder->run, &rising, &falling, &graph->edges);
}

bool builder_settle_edges_on(Builder *builder, const BaseGraph *base, Graph *graph) {
    bool built = graph->direction != DIRECTION_UNDIRECTED ? builder_rows(builder, graph->ids.names.count, &graph->edges)
                 : base->both_ways                        ? build_by_heavier_way(builder, graph)
                                                          : build_by_symmetry(builder, graph);
    return built && settle_weights(builder->run, &graph->edges);
}
