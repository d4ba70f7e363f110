#include "core/graph/graph.h"

#include "core/base/memory.h"

const char *const SIDE_NAMES[] = {[SIDE_A] = "a", [SIDE_B] = "b"};
const char *const SIDE_PREFIXES[] = {[SIDE_A] = "a:", [SIDE_B] = "b:"};

bool id_is_integer(Text id) {
    size_t first = id.size > 0 && id.data[0] == '-';
    if (first == id.size || (id.data[first] == '0' && id.size > 1)) {
        return false;
    }
    for (size_t i = first; i < id.size; i++) {
        if (id.data[i] < '0' || id.data[i] > '9') {
            return false;
        }
    }
    return true;
}

int id_compare_integers(Text a, Text b) {
    bool negative = a.data[0] == '-';
    if (negative != (b.data[0] == '-')) {
        return negative ? -1 : 1;
    }
    int magnitude = a.size == b.size ? text_compare(a, b) : (a.size > b.size) - (a.size < b.size);
    return negative ? -magnitude : magnitude;
}

uint32_t ids_find(const Ids *ids, Text id) {
    uint32_t low = 0;
    uint32_t high = ids->numeric && !id_is_integer(id) ? 0 : ids->names.count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        Text name = strings_at(&ids->names, middle);
        int order = ids->numeric ? id_compare_integers(name, id) : text_compare(name, id);
        if (order == 0) {
            return middle;
        }
        if (order < 0) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return NO_VERTEX;
}

void graph_free(Graph *graph) {
    strings_free(&graph->ids.names);
    memory_free(graph->ids.sides);
    graph->ids.sides = NULL;
    csr_free(&graph->edges);
}

bool graph_measure(Run *run, const Graph *graph, GraphShape *out) {
    const Csr *edges = &graph->edges;
    Scratch scratch = {.run = run};
    uint32_t *component = scratch_alloc(&scratch, edges->rows, sizeof *component);
    uint32_t *size = scratch_zeroed(&scratch, edges->rows, sizeof *size);
    uint32_t components = 0;
    bool ok = run_ok(run) && csr_components(run, edges, component, &components);
    *out = (GraphShape){.vertices = edges->rows, .edges = csr_entries(edges), .components = components};
    for (uint32_t vertex = 0; ok && vertex < edges->rows; vertex++) {
        size[component[vertex]]++;
    }
    for (uint32_t vertex = 0; ok && vertex < edges->rows; vertex++) {
        out->isolated += size[component[vertex]] == 1 && csr_degree(edges, vertex) == 0;
        out->self_loops += csr_find(edges, vertex, vertex) != NO_ENTRY;
    }
    out->direction = graph->direction;
    out->weighted = edges->weights != NULL;
    scratch_free(&scratch);
    return ok;
}
