#include "core/graph/ledger.h"

void ledger_free(Ledger *ledger) {
    memory_free(ledger->ways);
    memory_free(ledger->arcs);
    memory_free(ledger->weights);
    *ledger = (Ledger){0};
}

static bool keep_edges(Run *run, const BaseGraph *base, const bool *removed, Csr *out, Ledger *ledger) {
    const Csr *all = &base->graph.edges;
    uint64_t kept = 0;
    bool weighted = false;
    for (uint64_t edge = 0; edge < csr_entries(all); edge++) {
        kept += !removed[edge];
        weighted |= !removed[edge] && csr_weight(all, edge) != 1;
    }
    ledger->ways = base->ledger.ways ? memory_zeroed(run, ledger_way_bytes(kept), 1) : NULL;
    if (!run_ok(run) || !csr_new(run, all->rows, kept, weighted, out)) {
        return false;
    }
    kept = out->offsets[0] = 0;
    for (uint32_t row = 0; row < all->rows; row++) {
        for (uint64_t edge = all->offsets[row]; edge < all->offsets[row + 1]; edge++) {
            if (removed[edge]) {
                continue;
            }
            out->columns[kept] = all->columns[edge];
            if (weighted) {
                out->weights[kept] = all->weights[edge];
            }
            if (ledger->ways) {
                ledger->ways[kept / WAYS_IN_A_BYTE] |= ledger_ways(base->ledger.ways, edge) << ledger_way_shift(kept);
            }
            kept++;
        }
        out->offsets[row + 1] = kept;
    }
    return true;
}

bool ledger_remove_edges(Run *run, const BaseGraph *base, const bool *removed, Csr *edges, Ledger *ledger) {
    const Ledger *all = &base->ledger;
    *ledger = (Ledger){.arcs = memory_alloc(run, all->parts, sizeof(Arc)),
                       .weights = memory_alloc(run, all->parts, sizeof(double))};
    for (size_t part = 0; part < all->parts && run_ok(run); part++) {
        if (!removed[graph_edge_of(&base->graph, all->arcs[part])]) {
            ledger->arcs[ledger->parts] = all->arcs[part];
            ledger->weights[ledger->parts++] = all->weights[part];
        }
    }
    return run_ok(run) && keep_edges(run, base, removed, edges, ledger);
}
