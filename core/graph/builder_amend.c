// Adding a builder's rows to a graph that exists, or taking their pairs from it. Only the edges that the rows touch are
// built again, unless the order of the vertices changes, or the rule by which an edge's two ways make its weight.
#include "core/base/util.h"
#include "core/graph/builder.h"
#include "core/graph/id_order.h"

// For each edge of the graph, whether a row lists it.
static bool *mark_pairs(Builder *builder, Scratch *scratch, const Graph *graph, const Ids *listed) {
    uint32_t *vertex_of = scratch_alloc(scratch, listed->names.count, sizeof *vertex_of);
    bool *marked = scratch_zeroed(scratch, csr_entries(&graph->edges), sizeof *marked);
    if (!run_ok(builder->run) || !builder_orient_for(builder, graph->direction)) {
        return NULL;
    }
    for (uint32_t i = 0; i < listed->names.count; i++) {
        vertex_of[i] = ids_find_equivalent(&graph->ids, strings_at(&listed->names, i));
    }
    for (size_t b = 0; b < builder_block_count(builder); b++) {
        const ArcBlock *block = builder_block(builder, b);
        for (size_t i = 0; i < block->count; i++) {
            Arc row = arc_renumbered(vertex_of, block->arcs[i]);
            uint64_t edge = MAX(row.source, row.target) == NO_VERTEX ? NO_ENTRY : graph_edge_of(graph, row);
            if (edge == NO_ENTRY) {
                builder->report.unknown_pairs++;
            } else {
                marked[edge] = true;
            }
        }
    }
    return marked;
}

bool builder_remove_from(Builder *builder, const BaseGraph *base, const Ids *listed, Graph *graph, Ledger *ledger) {
    SCOPED(scratch_free) Scratch scratch = {.run = builder->run};
    graph->direction = base->graph.direction;
    Splice splice = {base, .dropped = mark_pairs(builder, &scratch, &base->graph, listed)};
    return splice.dropped && ids_copy(builder->run, &base->graph.ids, &graph->ids) &&
           ledger_splice(builder->run, &splice, &graph->edges, ledger) &&
           builder_settle_weights(builder, &graph->edges);
}

// How the edges that no row touches were listed.
typedef enum { REST_NOT_ALL_BOTH_WAYS, REST_BOTH_WAYS, REST_UNCLEAR } Rest;

static Rest survey_rest(Run *run, const BaseGraph *base, const bool *touched) {
    const Csr *edges = &base->graph.edges;
    SCOPED(scratch_free) Scratch scratch = {.run = run};
    bool *has_parts = base->ledger.parts ? scratch_zeroed(&scratch, csr_entries(edges), sizeof *has_parts) : NULL;
    for (size_t part = 0; has_parts && part < base->ledger.parts; part++) {
        has_parts[graph_edge_of(&base->graph, base->ledger.arcs[part])] = true;
    }
    Rest rest = REST_BOTH_WAYS;
    for (uint32_t source = 0; source < edges->rows; source++) {
        for (uint64_t edge = edges->offsets[source]; edge < edges->offsets[source + 1]; edge++) {
            if (touched[edge] || edges->columns[edge] == source) {
                continue;
            }
            if (has_parts && has_parts[edge]) {
                rest = REST_UNCLEAR;
            } else if (base_ways(base, edge) != (WAY_AS_HELD | WAY_REVERSED)) {
                return REST_NOT_ALL_BOTH_WAYS;
            }
        }
    }
    return rest;
}

static bool build(Builder *builder, Folding folding, Graph *graph, Ledger *ledger) {
    return folding == FOLD_ARCS ? builder_build_arcs(builder, graph, ledger)
                                : builder_fold(builder, folding, graph, ledger);
}

static bool build_touched(Builder *builder, Splice splice, Folding folding, Graph *graph, Ledger *ledger) {
    BaseGraph patch = {.graph.ids = graph->ids};
    splice.patch = &patch;
    bool ok = builder_replay_marked(builder, splice.base, splice.dropped, splice.vertex_of) &&
              build(builder, folding, &patch.graph, &patch.ledger) &&
              ledger_splice(builder->run, &splice, &graph->edges, ledger);
    csr_free(&patch.graph.edges);
    ledger_free(&patch.ledger);
    return ok;
}

static bool add_edges(Builder *builder, Splice splice, Graph *graph, Ledger *ledger) {
    const BaseGraph *base = splice.base;
    Folding folding = graph->direction != DIRECTION_UNDIRECTED ? FOLD_ARCS
                      : base->both_ways                        ? FOLD_HEAVIER_WAY
                                                               : FOLD_EDGES;
    Rest rest = folding == FOLD_EDGES ? survey_rest(builder->run, base, splice.dropped) : REST_BOTH_WAYS;
    if (rest == REST_UNCLEAR || graph->ids.numeric != base->graph.ids.numeric) {
        return builder_replay(builder, base, splice.vertex_of) && build(builder, folding, graph, ledger);
    }
    folding = rest == REST_NOT_ALL_BOTH_WAYS ? FOLD_SUM : folding;
    return build_touched(builder, splice, folding, graph, ledger) &&
           (folding != FOLD_EDGES || builder->report.both_ways || builder_refold(builder, FOLD_SUM, graph, ledger));
}

bool builder_add_to(Builder *builder, const BaseGraph *base, const Ids *listed, Graph *graph, Attributes *attributes,
                    Ledger *ledger) {
    SCOPED(scratch_free) Scratch scratch = {.run = builder->run};
    graph->direction = base->graph.direction;
    const bool *touched = mark_pairs(builder, &scratch, &base->graph, listed);
    uint32_t *vertex_of = NULL;
    bool ok = touched && builder_unite_vertices(builder, &base->graph.ids, listed, &graph->ids, &vertex_of) &&
              builder_pack_attributes(builder, &graph->ids, attributes) &&
              add_edges(builder, (Splice){base, touched, vertex_of, NULL}, graph, ledger) &&
              builder_settle_weights(builder, &graph->edges);
    memory_free(vertex_of);
    return ok;
}
