// From a builder's rows to the ledger of the graph that they made, and from a graph and its ledger back to rows.
#include "core/base/parallel.h"
#include "core/base/util.h"
#include "core/graph/builder.h"

#include <math.h>

enum { AHEAD = 16, EDGES_TO_A_BLOCK = 1 << 17, BOTH_WAYS = WAY_AS_HELD | WAY_REVERSED };

static bool weights_are_whole(const Builder *builder) {
    static const double LARGEST_SAFE = 0x1p32; // millions of these add up exactly
    bool whole = true;
    for (size_t b = 0; whole && b < builder_block_count(builder); b++) {
        const ArcBlock *block = builder_block(builder, b);
        for (size_t i = 0; block->weights && i < block->count; i++) {
            whole &= block->weights[i] == floor(block->weights[i]) && block->weights[i] <= LARGEST_SAFE;
        }
    }
    return whole;
}

static size_t count_rows(const Builder *builder) {
    size_t rows = 0;
    for (size_t b = 0; b < builder_block_count(builder); b++) {
        rows += builder_block(builder, b)->count;
    }
    return rows;
}

typedef struct {
    const Builder *builder;
    const Graph *graph;
    _Atomic uint8_t *ways;
} Sieve;

static void prefetch_edges(const Graph *graph, const ArcBlock *block, size_t i) {
    bool undirected = graph->direction == DIRECTION_UNDIRECTED;
    Arc far = block->arcs[MIN(i + 2 * (size_t)AHEAD, block->count - 1)],
        near = block->arcs[MIN(i + AHEAD, block->count - 1)];
    const uint64_t *offsets = graph->edges.offsets;
    __builtin_prefetch(offsets + (undirected ? MIN(far.source, far.target) : far.source));
    __builtin_prefetch(graph->edges.columns + offsets[undirected ? MIN(near.source, near.target) : near.source]);
}

// Marks the rows that have their edge's weight in `ways`, and leaves the others in the block.
static void sift_block(void *context, size_t begin, size_t end, unsigned slot) {
    (void)end, (void)slot;
    const Sieve sieve = *(const Sieve *)context;
    ArcBlock *block = builder_block(sieve.builder, begin);
    bool undirected = sieve.graph->direction == DIRECTION_UNDIRECTED;
    size_t left = 0;
    for (size_t i = 0; i < block->count; i++) {
        prefetch_edges(sieve.graph, block, i);
        Arc row = block->arcs[i];
        uint64_t edge = graph_edge_of(sieve.graph, row);
        double weight = block->weights ? block->weights[i] : 1;
        if (weight == csr_weight(&sieve.graph->edges, edge)) {
            unsigned way = undirected && row.source > row.target ? WAY_REVERSED : WAY_AS_HELD;
            atomic_fetch_or_explicit(&sieve.ways[edge / WAYS_IN_A_BYTE], way << ledger_way_shift(edge),
                                     memory_order_relaxed);
            continue;
        }
        if (block->weights) {
            block->weights[left] = weight;
        }
        block->arcs[left++] = row;
    }
    block->count = left;
}

static bool sift(Builder *builder, const Graph *graph, Ledger *ledger) {
    return parallel_for(builder->run, builder_block_count(builder), 1, sift_block,
                        &(Sieve){builder, graph, (_Atomic uint8_t *)ledger->ways});
}

static bool add_up_rows(Builder *builder, uint32_t vertices) {
    SCOPED(csr_free) Csr sums = {0};
    if (!builder_rows(builder, vertices, &sums)) {
        return false;
    }
    builder_clear_blocks(builder);
    return builder_replay(builder, &(BaseGraph){.graph.edges = sums}, NULL);
}

static bool keep_parts(const Builder *builder, Ledger *ledger) {
    ledger->arcs = memory_alloc(builder->run, count_rows(builder), sizeof *ledger->arcs);
    ledger->weights = memory_alloc(builder->run, count_rows(builder), sizeof *ledger->weights);
    for (size_t b = 0; b < builder_block_count(builder) && run_ok(builder->run); b++) {
        const ArcBlock *block = builder_block(builder, b);
        for (size_t i = 0; i < block->count; i++) {
            ledger->arcs[ledger->parts] = block->arcs[i];
            ledger->weights[ledger->parts++] = block->weights ? block->weights[i] : 1;
        }
    }
    return run_ok(builder->run);
}

static bool any_row_falls(const Builder *builder) {
    bool falls = false;
    for (size_t b = 0; !falls && b < builder_block_count(builder); b++) {
        const ArcBlock *block = builder_block(builder, b);
        for (size_t i = 0; i < block->count; i++) {
            falls |= block->arcs[i].source > block->arcs[i].target;
        }
    }
    return falls;
}

bool builder_settle_ledger(Builder *builder, const Graph *graph, bool both_ways, Ledger *ledger) {
    uint64_t edges = csr_entries(&graph->edges);
    bool whole = weights_are_whole(builder), repeats = count_rows(builder) > edges;
    if (!both_ways && (whole || !repeats) && (graph->direction != DIRECTION_UNDIRECTED || !any_row_falls(builder))) {
        return true;
    }
    ledger->ways = memory_zeroed(builder->run, ledger_way_bytes(edges), 1);
    if (!ledger->ways || !sift(builder, graph, ledger)) {
        return false;
    }
    if (whole && count_rows(builder) && !(add_up_rows(builder, graph->edges.rows) && sift(builder, graph, ledger))) {
        return false;
    }
    return keep_parts(builder, ledger);
}

typedef struct {
    const Builder *builder;
    const BaseGraph *base;
    const uint32_t *vertex_of;
    size_t first_block;
} Replay;

static Arc renumbered(const uint32_t *vertex_of, Arc arc) {
    return vertex_of ? (Arc){vertex_of[arc.source], vertex_of[arc.target]} : arc;
}

// Format 1 kept no ledger.
static unsigned ways_of(const BaseGraph *base, uint64_t edge) {
    return base->ledger.ways ? ledger_ways(base->ledger.ways, edge) : base->both_ways ? BOTH_WAYS : WAY_AS_HELD;
}

static void replay_edges(void *context, size_t begin, size_t end, unsigned slot) {
    (void)slot;
    const Replay replay = *(const Replay *)context;
    const Csr *edges = &replay.base->graph.edges;
    Run *run = replay.builder->run;
    size_t room = 1; // a row is written before it is known to count
    for (uint64_t edge = begin; edge < end; edge++) {
        room += (ways_of(replay.base, edge) + 1) / 2;
    }
    ArcBlock block = {.arcs = memory_alloc(run, room, sizeof(Arc)),
                      .weights = edges->weights ? memory_alloc(run, room, sizeof(double)) : NULL};
    uint32_t source = csr_row_of(edges, begin);
    for (uint64_t edge = begin, stop = run_ok(run) ? end : begin; edge < stop; edge++) {
        while (edges->offsets[source + 1] <= edge) {
            source++;
        }
        Arc arc = renumbered(replay.vertex_of, (Arc){source, edges->columns[edge]});
        unsigned ways = ways_of(replay.base, edge);
        size_t held = block.count, reversed = held + (ways & WAY_AS_HELD);
        block.arcs[held] = arc;
        block.arcs[reversed] = (Arc){arc.target, arc.source};
        if (block.weights) {
            block.weights[held] = block.weights[reversed] = edges->weights[edge];
        }
        block.count = reversed + (ways >= WAY_REVERSED && arc.source != arc.target);
    }
    block.capacity = block.count;
    *builder_block(replay.builder, replay.first_block + begin / EDGES_TO_A_BLOCK) = block;
}

bool builder_replay(Builder *builder, const BaseGraph *base, const uint32_t *vertex_of) {
    const Ledger *ledger = &base->ledger;
    uint64_t edges = csr_entries(&base->graph.edges);
    for (size_t part = 0; part < ledger->parts && run_ok(builder->run); part++) {
        builder_put(builder, renumbered(vertex_of, ledger->arcs[part]), ledger->weights[part]);
    }
    builder_take(builder, &builder->batch);
    Replay replay = {builder, base, vertex_of, builder_block_count(builder)};
    for (size_t b = 0; b < parallel_blocks(edges, EDGES_TO_A_BLOCK); b++) {
        buffer_append(&builder->blocks, &(ArcBlock){0}, sizeof(ArcBlock));
    }
    return run_ok(builder->run) && parallel_for(builder->run, edges, EDGES_TO_A_BLOCK, replay_edges, &replay);
}
