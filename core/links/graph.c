#include "core/links/graph.h"

#include "core/base/parallel.h"
#include "core/base/random.h"
#include "core/base/scope.h"
#include "core/base/sort.h"
#include "core/base/util.h"

enum { BLOCK_ENTRIES = 1 << 16 };

// Relative to the heaviest. Sums and squares of lighter ones would leave the range of a float.
static const double LIGHTEST = 1e-18;

typedef struct {
    const Csr *out, *in;
    double heaviest;
    bool counting;
    LinkGraph *graph;
} Merge;

static void set_entry(const Merge *merge, uint64_t entry, uint32_t column, double out, double in) {
    LinkGraph *graph = merge->graph;
    graph->lists.columns[entry] = column;
    if (graph->ways) {
        graph->ways[entry] = (out > 0 ? WAY_OUT : 0) | (in > 0 ? WAY_IN : 0);
    }
    if (graph->weights[0]) {
        out = out > 0 ? MAX(out / merge->heaviest, LIGHTEST) : 0;
        in = in > 0 ? MAX(in / merge->heaviest, LIGHTEST) : 0;
        graph->weights[0][entry] = (float)(graph->ways ? out : out + in);
    }
    if (graph->weights[1]) {
        graph->weights[1][entry] = (float)in;
    }
}

static void merge_rows(void *context, size_t begin, size_t end, unsigned slot) {
    (void)slot;
    const Merge *merge = context;
    const Csr *out = merge->out, *in = merge->in;
    uint64_t *offsets = merge->graph->lists.offsets;
    for (size_t row = begin; row < end; row++) {
        uint64_t i = out->offsets[row], j = in->offsets[row], length = 0;
        while (i < out->offsets[row + 1] || j < in->offsets[row + 1]) {
            uint32_t target = i < out->offsets[row + 1] ? out->columns[i] : NO_VERTEX;
            uint32_t source = j < in->offsets[row + 1] ? in->columns[j] : NO_VERTEX;
            uint32_t column = MIN(target, source);
            if (!merge->counting && column != row) {
                set_entry(merge, offsets[row] + length, column, target == column ? csr_weight(out, i) : 0,
                          source == column ? csr_weight(in, j) : 0);
            }
            length += column != row;
            i += target == column;
            j += source == column;
        }
        if (merge->counting) {
            offsets[row + 1] = length;
        }
    }
}

LinkGraph link_graph_new(Scratch *scratch, LinkShape shape) {
    size_t entries = 2 * shape.edges;
    LinkGraph graph = {shape, .lists.rows = (uint32_t)shape.vertices};
    graph.lists.offsets = scratch_zeroed(scratch, shape.vertices + 1, sizeof(uint64_t));
    graph.lists.columns = scratch_alloc(scratch, entries, sizeof(uint32_t));
    graph.ways = shape.directed ? scratch_alloc(scratch, entries, 1) : NULL;
    for (int way = 0; shape.weighted && way <= shape.directed; way++) {
        graph.weights[way] = scratch_alloc(scratch, entries, sizeof(float));
    }
    return graph;
}

bool link_graph_build(Scratch *scratch, const Graph *graph, LinkShape shape, LinkGraph *out) {
    Run *run = scratch->run;
    *out = link_graph_new(scratch, shape);
    out->sides = graph->ids.sides;
    if (run->rehearsal) {
        SCOPED(scratch_free) Scratch transposed = {.run = run};
        csr_rehearse_transpose(&transposed, (CsrShape){shape.vertices, shape.edges, shape.weighted});
    }
    if (!run_ok(run)) {
        return false;
    }
    Csr edges = graph->edges;
    edges.weights = shape.weighted ? edges.weights : NULL;
    SCOPED(csr_free) Csr transposed = {0};
    Merge merge = {&edges, &transposed, .heaviest = edges.weights ? 0 : 1, .counting = true, .graph = out};
    for (uint64_t entry = 0; edges.weights && entry < csr_entries(&edges); entry++) {
        merge.heaviest = MAX(merge.heaviest, edges.weights[entry]);
    }
    size_t grain = csr_grain(&edges, BLOCK_ENTRIES);
    if (!csr_transpose(run, &edges, &transposed) || !parallel_for(run, edges.rows, grain, merge_rows, &merge)) {
        return false;
    }
    for (size_t row = 0; row < edges.rows; row++) {
        out->lists.offsets[row + 1] += out->lists.offsets[row];
    }
    merge.counting = false;
    return parallel_for(run, edges.rows, grain, merge_rows, &merge);
}

// By the least hash among a vertex's neighbours.
bool link_graph_order(Scratch *scratch, LinkGraph *graph) {
    SCOPED(scratch_free) Scratch sorting = {.run = scratch->run};
    const Csr *lists = &graph->lists;
    graph->order = scratch_alloc(scratch, lists->rows, sizeof *graph->order);
    uint32_t *keys = scratch_alloc(&sorting, lists->rows, sizeof *keys);
    if (!run_ok(scratch->run)) {
        return false;
    }
    for (uint32_t vertex = 0; vertex < lists->rows; vertex++) {
        graph->order[vertex] = vertex;
        keys[vertex] = UINT32_MAX;
        for (uint64_t entry = lists->offsets[vertex]; entry < lists->offsets[vertex + 1]; entry++) {
            uint32_t hash = (uint32_t)random_hash(0, lists->columns[entry]);
            keys[vertex] = MIN(keys[vertex], hash);
        }
    }
    return order_by_keys(scratch->run, keys, graph->order, lists->rows);
}
