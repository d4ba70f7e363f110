#include "core/graph/ledger.h"

#include "core/base/util.h"

void ledger_free(Ledger *ledger) {
    memory_free(ledger->ways);
    memory_free(ledger->arcs);
    memory_free(ledger->weights);
    *ledger = (Ledger){0};
}

typedef struct {
    Csr edges;
    uint8_t *ways;
    uint64_t count;
} Spliced;

static inline void put_edge(Spliced *out, const BaseGraph *from, uint64_t edge, uint32_t target) {
    out->edges.columns[out->count] = target;
    if (out->edges.weights) {
        out->edges.weights[out->count] = csr_weight(&from->graph.edges, edge);
    }
    if (out->ways) {
        out->ways[out->count / WAYS_IN_A_BYTE] |= base_ways(from, edge) << ledger_way_shift(out->count);
    }
    out->count++;
}

// The copies tell the compiler that no write changes them.
static void splice_edges(Run *run, Splice splice, Spliced out) {
    const BaseGraph base = *splice.base, patch = splice.patch ? *splice.patch : (BaseGraph){0};
    const Csr *old = &base.graph.edges, *new = &patch.graph.edges;
    uint64_t edge = 0, added = out.edges.offsets[0] = 0;
    for (uint32_t source = 0, old_source = 0; source < out.edges.rows && run_ok(run); source++) {
        old_source += old_source < old->rows && (!splice.vertex_of || splice.vertex_of[old_source] == source);
        uint64_t last_added = splice.patch ? new->offsets[source + 1] : 0;
        for (uint64_t stop = old->offsets[old_source]; edge < stop; edge++) {
            uint32_t target = splice.vertex_of ? splice.vertex_of[old->columns[edge]] : old->columns[edge];
            for (; added < last_added && new->columns[added] < target; added++) {
                put_edge(&out, &patch, added, new->columns[added]);
            }
            if (!splice.dropped[edge]) {
                put_edge(&out, &base, edge, target);
            }
        }
        for (; added < last_added; added++) {
            put_edge(&out, &patch, added, new->columns[added]);
        }
        out.edges.offsets[source + 1] = out.count;
    }
}

static void splice_parts(const Splice *splice, const Ledger *added, Ledger *out) {
    const Ledger *old = &splice->base->ledger;
    for (size_t part = 0; part < old->parts; part++) {
        if (!splice->dropped[graph_edge_of(&splice->base->graph, old->arcs[part])]) {
            out->arcs[out->parts] = arc_renumbered(splice->vertex_of, old->arcs[part]);
            out->weights[out->parts++] = old->weights[part];
        }
    }
    for (size_t part = 0; part < added->parts; part++) {
        out->arcs[out->parts] = added->arcs[part];
        out->weights[out->parts++] = added->weights[part];
    }
}

bool ledger_splice(Run *run, const Splice *splice, Csr *edges, Ledger *ledger) {
    const BaseGraph *base = splice->base, *patch = splice->patch ? splice->patch : &(BaseGraph){0};
    uint64_t most = csr_entries(&base->graph.edges) + (splice->patch ? csr_entries(&patch->graph.edges) : 0);
    size_t parts = base->ledger.parts + patch->ledger.parts;
    *ledger =
        (Ledger){.arcs = memory_alloc(run, parts, sizeof(Arc)), .weights = memory_alloc(run, parts, sizeof(double))};
    ledger->ways = base->ledger.ways || patch->ledger.ways ? memory_zeroed(run, ledger_way_bytes(most), 1) : NULL;
    if (!run_ok(run) || !csr_new(run, MAX(base->graph.edges.rows, patch->graph.edges.rows), most,
                                 base->graph.edges.weights || patch->graph.edges.weights, edges)) {
        return false;
    }
    splice_parts(splice, &patch->ledger, ledger);
    splice_edges(run, *splice, (Spliced){*edges, ledger->ways, 0});
    return run_ok(run);
}
