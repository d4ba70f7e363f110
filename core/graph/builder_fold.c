// From rows to edges and their ledger. The rows are sorted with their repeats kept, each from its lower end if the
// graph is undirected, and with the way that it ran in the lowest bit of its column. So all the rows of an edge lie
// together, and one pass in order folds them. Where no edge has two rows, all threads can share that pass.
#include "core/base/parallel.h"
#include "core/base/simd.h"
#include "core/base/util.h"
#include "core/graph/builder.h"

enum { ROWS_TO_A_BLOCK = 1 << 15 };
_Static_assert(ROWS_TO_A_BLOCK % WAYS_IN_A_BYTE == 0, "no two blocks share a byte of the ledger");

typedef struct {
    const Builder *builder;
    bool undirected;
} Marking;

KERNEL static void mark_ways(void *context, size_t begin, size_t end, unsigned slot) {
    (void)end, (void)slot;
    const Marking marking = *(const Marking *)context;
    const ArcBlock block = *builder_block(marking.builder, begin);
    for (size_t i = 0; i < block.count; i++) {
        Arc arc = block.arcs[i];
        uint32_t reversed = marking.undirected & (arc.source > arc.target);
        block.arcs[i] = (Arc){reversed ? arc.target : arc.source, (reversed ? arc.source : arc.target) << 1 | reversed};
    }
}

// The rows of one edge: from `first` those that ran as it is held, and from `middle` the others, each by rising weight.
typedef struct {
    uint64_t first, middle, end;
} Group;

static inline Group group_at(const Csr *rows, uint64_t first, uint64_t stop) {
    uint32_t column = rows->columns[first] & ~1U;
    Group group = {first, first, first};
    for (; group.end < stop && (rows->columns[group.end] & ~1U) == column; group.end++) {
        group.middle += rows->columns[group.end] == column;
    }
    return group;
}

// In rising order of weight, so that the order of the file leaves no trace.
static double sum_of(const Csr *rows, Group group) {
    if (!rows->weights) {
        return (double)(group.end - group.first);
    }
    double sum = 0;
    for (uint64_t held = group.first, reversed = group.middle; held < group.middle || reversed < group.end;) {
        bool takes_held =
            reversed == group.end || (held < group.middle && rows->weights[held] <= rows->weights[reversed]);
        sum += rows->weights[takes_held ? held++ : reversed++];
    }
    return sum;
}

static double sum_between(const Csr *rows, uint64_t first, uint64_t end) {
    return sum_of(rows, (Group){first, end, end});
}

static bool ways_agree(const Csr *rows, Group group) {
    return equal_but_for_rounding(sum_between(rows, group.middle, group.end),
                                  sum_between(rows, group.first, group.middle));
}

static bool lists_every_edge_both_ways(const Csr *rows) {
    for (uint32_t source = 0; source < rows->rows; source++) {
        for (Group group = {.end = rows->offsets[source]}; group.end < rows->offsets[source + 1];) {
            group = group_at(rows, group.end, rows->offsets[source + 1]);
            if (rows->columns[group.first] >> 1 != source && !ways_agree(rows, group)) {
                return false;
            }
        }
    }
    return true;
}

typedef struct {
    Run *run;
    Csr rows;        // whose front becomes the edges
    double *weights; // of the edges; NULL while all are 1
    bool heavier_way, whole;
    uint8_t *ways;
    bool all_as_held;
    Buffer arcs, part_weights;
} Fold;

static double weight_of(const Fold *fold, Group group) {
    if (!fold->heavier_way) {
        return sum_of(&fold->rows, group);
    }
    double held = sum_between(&fold->rows, group.first, group.middle);
    return ways_agree(&fold->rows, group) ? held : MAX(held, sum_between(&fold->rows, group.middle, group.end));
}

// Whether one of the rows that ran this way has the edge's weight. The others become parts.
static bool note_way(Fold *fold, Arc way, uint64_t first, uint64_t end, double edge_weight) {
    bool found = false;
    for (uint64_t row = first, next = first; row < end; row = next) {
        next = fold->whole ? end : row + 1;
        double weight = sum_between(&fold->rows, row, next);
        if (!found && weight == edge_weight) {
            found = true;
        } else {
            buffer_append(&fold->arcs, &way, sizeof way);
            buffer_append(&fold->part_weights, &weight, sizeof weight);
        }
    }
    return found;
}

static bool start_weights(Fold *fold, uint64_t edges, uint64_t most) {
    fold->weights = memory_alloc(fold->run, most, sizeof *fold->weights);
    for (uint64_t edge = 0; fold->weights && edge < edges; edge++) {
        fold->weights[edge] = 1;
    }
    return fold->weights != NULL;
}

static void fold_rows(Fold *fold) {
    Csr *rows = &fold->rows;
    uint64_t edge = 0, all_rows = csr_entries(rows);
    unsigned other_ways = 0;
    Group group = {0};
    for (uint32_t source = 0; source < rows->rows && run_ok(fold->run); rows->offsets[++source] = edge) {
        for (uint64_t stop = rows->offsets[source + 1]; group.end < stop; edge++) {
            group = group_at(rows, group.end, stop);
            uint32_t target = rows->columns[group.first] >> 1;
            double weight = csr_weight(rows, group.first);
            unsigned ways = WAY_AS_HELD << (rows->columns[group.first] & 1);
            if (group.end - group.first > 1) {
                weight = weight_of(fold, group);
                ways = note_way(fold, (Arc){source, target}, group.first, group.middle, weight) * WAY_AS_HELD;
                ways |= note_way(fold, (Arc){target, source}, group.middle, group.end, weight) * WAY_REVERSED;
                if (weight != 1 && !fold->weights && !start_weights(fold, edge, edge + all_rows - group.first)) {
                    return;
                }
            }
            rows->columns[edge] = target;
            if (fold->weights) {
                fold->weights[edge] = weight;
            }
            fold->ways[edge / WAYS_IN_A_BYTE] |= ways << ledger_way_shift(edge);
            other_ways |= ways ^ WAY_AS_HELD;
        }
    }
    fold->all_as_held = other_ways == 0;
}

typedef struct {
    const Csr *rows;
    uint8_t *ways;
    atomic_bool repeats, reversed;
} Singles;

// Neighbouring entries with one target are rows of one edge, unless a new source begins between them.
KERNEL static void find_repeats(void *context, size_t begin, size_t end, unsigned slot) {
    (void)slot;
    enum { STRIDE = 64 };
    Singles *singles = context;
    const uint32_t *columns = singles->rows->columns;
    for (size_t first = MAX(begin, 1); first < end && !singles->repeats; first += STRIDE) {
        size_t stop = MIN(first + STRIDE, end);
        unsigned alike = 0;
        for (size_t i = first; i < stop; i++) {
            alike |= (columns[i] ^ columns[i - 1]) <= 1;
        }
        for (size_t i = first; alike && i < stop; i++) {
            if ((columns[i] ^ columns[i - 1]) <= 1 && singles->rows->offsets[csr_row_of(singles->rows, i)] != i) {
                singles->repeats = true;
            }
        }
    }
}

KERNEL static void fold_singles(void *context, size_t begin, size_t end, unsigned slot) {
    (void)slot;
    Singles *singles = context;
    uint32_t *restrict columns = singles->rows->columns, marks = 0;
    uint8_t *restrict ways = singles->ways;
    size_t whole_bytes = end / WAYS_IN_A_BYTE;
    for (size_t byte = begin / WAYS_IN_A_BYTE; byte < whole_bytes; byte++) {
        unsigned four = 0;
        for (unsigned i = 0; i < WAYS_IN_A_BYTE; i++) {
            four |= (WAY_AS_HELD + (columns[byte * WAYS_IN_A_BYTE + i] & 1)) << ledger_way_shift(i);
        }
        ways[byte] = (uint8_t)four;
    }
    for (size_t edge = whole_bytes * WAYS_IN_A_BYTE; edge < end; edge++) {
        ways[whole_bytes] |= (WAY_AS_HELD + (columns[edge] & 1)) << ledger_way_shift(edge);
    }
    for (size_t edge = begin; edge < end; edge++) {
        marks |= columns[edge];
        columns[edge] >>= 1;
    }
    if (marks & 1) {
        singles->reversed = true;
    }
}

static void fold_all(Fold *fold) {
    Singles singles = {&fold->rows, .ways = fold->ways};
    uint64_t count = csr_entries(&fold->rows);
    if (parallel_for(fold->run, count, ROWS_TO_A_BLOCK, find_repeats, &singles) && !singles.repeats) {
        parallel_for(fold->run, count, ROWS_TO_A_BLOCK, fold_singles, &singles);
        fold->all_as_held = !singles.reversed;
    } else {
        fold_rows(fold);
    }
}

bool builder_fold(Builder *builder, Folding folding, Graph *graph, Ledger *ledger) {
    Run *run = builder->run;
    Fold fold = {.run = run, .whole = builder_weights_are_whole(builder), .arcs.run = run, .part_weights.run = run};
    if (!parallel_for(run, builder_block_count(builder), 1, mark_ways, &(Marking){builder, folding != FOLD_ARCS}) ||
        !builder_rows(builder, graph->ids.names.count, REPEATS_KEEP, &fold.rows)) {
        return false;
    }
    builder_clear_rows(builder);
    builder->report.both_ways = folding == FOLD_EDGES && lists_every_edge_both_ways(&fold.rows);
    fold.heavier_way = folding == FOLD_HEAVIER_WAY || builder->report.both_ways;
    fold.weights = fold.rows.weights;
    fold.ways = memory_zeroed(run, ledger_way_bytes(csr_entries(&fold.rows)), 1);
    fold_all(&fold);
    graph->edges = (Csr){fold.rows.rows, fold.rows.offsets, fold.rows.columns, fold.weights};
    *ledger =
        (Ledger){fold.ways, fold.arcs.size / sizeof(Arc), (Arc *)fold.arcs.data, (double *)fold.part_weights.data};
    if (fold.all_as_held && !ledger->parts && folding != FOLD_HEAVIER_WAY) {
        ledger_free(ledger);
    }
    return run_ok(run) && csr_trim(run, &graph->edges);
}

bool builder_refold(Builder *builder, Folding folding, Graph *graph, Ledger *ledger) {
    bool ok = builder_replay(builder, &(BaseGraph){*graph, *ledger, false}, NULL);
    csr_free(&graph->edges);
    ledger_free(ledger);
    return ok && builder_fold(builder, folding, graph, ledger);
}
