#include "core/graph/neighbors.h"

#include "core/base/util.h"

#include <wchar.h>

_Static_assert(sizeof(wchar_t) == sizeof(uint32_t), "wmemchr is the C library's vectorised search for 32 bits");

// The next entry that points to `vertex`, from `entry` on; the number of entries if there is none.
static uint64_t next_arc_to(const Csr *edges, uint32_t vertex, uint64_t entry) {
    const wchar_t *columns = (const wchar_t *)edges->columns;
    const wchar_t *found = wmemchr(columns + entry, (wchar_t)vertex, csr_entries(edges) - entry);
    return found ? (uint64_t)(found - columns) : csr_entries(edges);
}

bool neighbors_find(Scratch *scratch, const Graph *graph, uint32_t vertex, Neighbors *out) {
    const Csr *edges = &graph->edges;
    SCOPED(buffer_free) Buffer found = {.run = scratch->run};
    for (uint64_t entry = 0; (entry = next_arc_to(edges, vertex, entry)) < csr_entries(edges); entry++) {
        buffer_append(&found, &entry, sizeof entry);
    }
    const uint64_t *arriving = (const uint64_t *)found.data;
    size_t arrivals = found.size / sizeof *arriving;
    size_t most = arrivals + csr_degree(edges, vertex);
    *out = (Neighbors){.vertices = scratch_alloc(scratch, most, sizeof *out->vertices),
                       .out = scratch_alloc(scratch, most, sizeof *out->out),
                       .in = scratch_alloc(scratch, most, sizeof *out->in)};
    uint64_t leaving = edges->offsets[vertex];
    for (size_t i = 0; run_ok(scratch->run) && (i < arrivals || leaving < edges->offsets[vertex + 1]); out->count++) {
        uint32_t source = i < arrivals ? csr_row_of(edges, arriving[i]) : NO_VERTEX;
        uint32_t target = leaving < edges->offsets[vertex + 1] ? edges->columns[leaving] : NO_VERTEX;
        double in = i < arrivals && source <= target ? csr_weight(edges, arriving[i++]) : 0;
        double to = target <= source ? csr_weight(edges, leaving++) : 0;
        bool undirected = graph->direction == DIRECTION_UNDIRECTED;
        out->vertices[out->count] = MIN(source, target);
        out->in[out->count] = undirected ? MAX(in, to) : in;
        out->out[out->count] = undirected ? MAX(in, to) : to;
    }
    return run_ok(scratch->run);
}
