// From a graph and its ledger back to the rows that made them.
#include "core/base/parallel.h"
#include "core/graph/builder.h"

enum { EDGES_TO_A_BLOCK = 1 << 17 };

typedef struct {
    const Builder *builder;
    const BaseGraph *base;
    const uint32_t *vertex_of;
    size_t first_block;
} Replay;

static void replay_edges(void *context, size_t begin, size_t end, unsigned slot) {
    (void)slot;
    const Replay replay = *(const Replay *)context;
    const Csr *edges = &replay.base->graph.edges;
    Run *run = replay.builder->run;
    size_t room = 1; // a row is written before it is known to count
    for (uint64_t edge = begin; edge < end; edge++) {
        room += (base_ways(replay.base, edge) + 1) / 2;
    }
    ArcBlock block = {.arcs = memory_alloc(run, room, sizeof(Arc)),
                      .weights = edges->weights ? memory_alloc(run, room, sizeof(double)) : NULL};
    uint32_t source = csr_row_of(edges, begin);
    for (uint64_t edge = begin, stop = run_ok(run) ? end : begin; edge < stop; edge++) {
        while (edges->offsets[source + 1] <= edge) {
            source++;
        }
        Arc arc = arc_renumbered(replay.vertex_of, (Arc){source, edges->columns[edge]});
        unsigned ways = base_ways(replay.base, edge);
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
        builder_put(builder, arc_renumbered(vertex_of, ledger->arcs[part]), ledger->weights[part]);
    }
    builder_take(builder, &builder->batch);
    Replay replay = {builder, base, vertex_of, builder_block_count(builder)};
    for (size_t b = 0; b < parallel_blocks(edges, EDGES_TO_A_BLOCK); b++) {
        buffer_append(&builder->blocks, &(ArcBlock){0}, sizeof(ArcBlock));
    }
    return run_ok(builder->run) && parallel_for(builder->run, edges, EDGES_TO_A_BLOCK, replay_edges, &replay);
}

bool builder_replay_marked(Builder *builder, const BaseGraph *base, const bool *marked, const uint32_t *vertex_of) {
    const Csr *edges = &base->graph.edges;
    const Ledger *ledger = &base->ledger;
    for (size_t part = 0; part < ledger->parts && run_ok(builder->run); part++) {
        if (marked[graph_edge_of(&base->graph, ledger->arcs[part])]) {
            builder_put(builder, arc_renumbered(vertex_of, ledger->arcs[part]), ledger->weights[part]);
        }
    }
    const bool *end = marked + csr_entries(edges);
    for (const bool *at = marked; run_ok(builder->run) && (at = memchr(at, true, (size_t)(end - at))); at++) {
        uint64_t edge = (uint64_t)(at - marked);
        Arc arc = arc_renumbered(vertex_of, (Arc){csr_row_of(edges, edge), edges->columns[edge]});
        if (base_ways(base, edge) & WAY_AS_HELD) {
            builder_put(builder, arc, csr_weight(edges, edge));
        }
        if (base_ways(base, edge) & WAY_REVERSED && arc.source != arc.target) {
            builder_put(builder, (Arc){arc.target, arc.source}, csr_weight(edges, edge));
        }
    }
    return builder_take(builder, &builder->batch);
}
