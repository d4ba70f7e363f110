#include "core/graph/ledger.h"

#include "core/base/simd.h"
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

static inline void put_ways(uint8_t *ways, uint64_t edge, unsigned value) {
    ways[edge / WAYS_IN_A_BYTE] |= value << ledger_way_shift(edge);
}

static inline void put_edge(Spliced *out, const BaseGraph *from, uint64_t edge, uint32_t target) {
    out->edges.columns[out->count] = target;
    if (out->edges.weights) {
        out->edges.weights[out->count] = csr_weight(&from->graph.edges, edge);
    }
    if (out->ways) {
        put_ways(out->ways, out->count, base_ways(from, edge));
    }
    out->count++;
}

// Whole bytes at a time, between a ragged start and end.
static void copy_ways(uint8_t *restrict ways, uint64_t to, const BaseGraph *base, uint64_t edge, uint64_t end) {
    enum { IN_EVERY_PLACE = 0x55 };
    for (; edge < end && to % WAYS_IN_A_BYTE; edge++) {
        put_ways(ways, to++, base_ways(base, edge));
    }
    size_t bytes = edge < end ? (end - edge - 1) / WAYS_IN_A_BYTE : 0; // each also reads the byte after its own
    uint8_t *out = ways + to / WAYS_IN_A_BYTE;
    if (base->ledger.ways) {
        const uint8_t *in = base->ledger.ways + edge / WAYS_IN_A_BYTE;
        unsigned shift = ledger_way_shift(edge);
        for (size_t i = 0; i < bytes; i++) {
            out[i] = (uint8_t)((in[i] | in[i + 1] << 8) >> shift);
        }
    } else {
        memset(out, (int)base_ways(base, edge) * IN_EVERY_PLACE, bytes);
    }
    for (uint64_t i = bytes * WAYS_IN_A_BYTE; edge + i < end; i++) {
        put_ways(ways, to + i, base_ways(base, edge + i));
    }
}

static void copy_edges(Spliced *out, const Splice *splice, uint64_t first, uint64_t end) {
    const Csr *old = &splice->base->graph.edges;
    size_t count = end - first;
    if (splice->vertex_of) {
        gather_u32(splice->vertex_of, old->columns + first, count, out->edges.columns + out->count);
    } else if (count) {
        memcpy(out->edges.columns + out->count, old->columns + first, count * sizeof *old->columns);
    }
    for (size_t i = 0; out->edges.weights && i < count; i++) {
        out->edges.weights[out->count + i] = csr_weight(old, first + i);
    }
    if (out->ways) {
        copy_ways(out->ways, out->count, splice->base, first, end);
    }
    out->count += count;
}

static uint64_t next_dropped(const Splice *splice, uint64_t from) {
    uint64_t edges = csr_entries(&splice->base->graph.edges);
    const bool *found = memchr(splice->dropped + from, true, edges - from);
    return found ? (uint64_t)(found - splice->dropped) : edges;
}

// Few rows change, and those between them are copied in one stretch. The copies of the arguments tell the compiler
// that no write changes them.
static void splice_edges(Run *run, Splice splice, Spliced out) {
    enum { LONGEST_STRETCH = 1 << 20 }; // between looks at the run
    const BaseGraph base = *splice.base, patch = splice.patch ? *splice.patch : (BaseGraph){0};
    const Csr *old = &base.graph.edges, *new = &patch.graph.edges;
    uint64_t edge = 0, stop = 0, dropped = next_dropped(&splice, 0), added = out.edges.offsets[0] = 0;
    for (uint32_t source = 0, old_source = 0; source < out.edges.rows && run_ok(run); source++) {
        old_source += old_source < old->rows && (!splice.vertex_of || splice.vertex_of[old_source] == source);
        uint64_t start = stop, last_added = splice.patch ? new->offsets[source + 1] : 0;
        stop = old->offsets[old_source];
        if (added == last_added && dropped >= stop && stop - edge < LONGEST_STRETCH) {
            out.edges.offsets[source + 1] = out.count + (stop - edge);
            continue;
        }
        copy_edges(&out, &splice, edge, start);
        for (edge = start; edge < stop; edge++) {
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
        dropped = dropped < stop ? next_dropped(&splice, stop) : dropped;
    }
    copy_edges(&out, &splice, edge, stop);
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
