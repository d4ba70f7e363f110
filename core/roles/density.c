#include "core/roles/density.h"

#include "core/base/parallel.h"
#include "core/base/util.h"

enum { ENTRIES_PER_BLOCK = 1 << 16 };

typedef struct {
    const Csr *edges;
    const uint16_t *band; // by vertex: its row and column
    size_t size;
    bool mirror;      // each edge counts both ways
    bool reciprocal;  // and may be listed both ways
    uint64_t *counts; // a square for each slot
} Counting;

static void count_block(void *context, size_t begin, size_t end, unsigned slot) {
    const Counting *counting = context;
    const Csr *edges = counting->edges;
    size_t size = counting->size;
    uint64_t *counts = counting->counts + slot * size * size;
    for (uint32_t source = (uint32_t)begin; source < end; source++) {
        uint64_t *row = counts + counting->band[source] * size;
        for (uint64_t entry = edges->offsets[source]; entry < edges->offsets[source + 1]; entry++) {
            uint32_t target = edges->columns[entry];
            bool repeat = counting->reciprocal && target < source && csr_find(edges, target, source) != NO_ENTRY;
            // In halves, so that a loop is still one entry after mirroring.
            row[counting->band[target]] += repeat ? 0 : counting->mirror && target == source ? 1 : 2;
        }
    }
}

static void add_up(const Counting *counting, unsigned slots, Density *density) {
    size_t size = counting->size;
    const uint32_t *starts = density->starts;
    for (size_t row = 0; row < size; row++) {
        for (size_t column = 0; column < size; column++) {
            uint64_t halves = 0;
            for (size_t slot = 0; slot < slots; slot++) {
                const uint64_t *counts = counting->counts + slot * size * size;
                halves += counts[row * size + column] + (counting->mirror ? counts[column * size + row] : 0);
            }
            density->cells[row * size + column] =
                (double)halves / (2.0 * (starts[row + 1] - starts[row]) * (starts[column + 1] - starts[column]));
        }
    }
}

Density density_new(uint32_t vertices, uint32_t size) {
    Density density = {.size = MIN(size, vertices)};
    for (size_t band = 1; band <= density.size; band++) {
        density.starts[band] = (band * vertices + density.size - 1) / density.size;
    }
    return density;
}

void density_follow_roles(Density *density, const RoleGraph *roles) {
    uint32_t *starts = density->starts;
    uint64_t vertices = starts[density->size];
    for (uint64_t role = 0, end = 0, moved = 0; role < roles->count; role++) {
        end += roles->roles[role].size;
        uint64_t band = (end * density->size + vertices / 2) / vertices;
        if (band > moved && band < density->size && starts[band - 1] < end && end < starts[band + 1]) {
            starts[band] = end;
            moved = band;
        }
    }
}

bool density_fill(Scratch *scratch, const Graph *graph, const RoleLevel *level, const Members *roles,
                  Density *density) {
    Run *run = scratch->run;
    uint32_t vertices = graph->edges.rows;
    size_t size = density->size;
    density->cells = scratch_alloc(scratch, size * size, sizeof *density->cells);
    Scratch work = {.run = run};
    uint16_t *band = scratch_alloc(&work, vertices, sizeof *band);
    bool listed_once = graph->direction == DIRECTION_UNDIRECTED;
    bool mirror = listed_once || level->roles.tree.symmetric;
    Counting counting = {&graph->edges,
                         band,
                         size,
                         mirror,
                         mirror && !listed_once,
                         .counts = scratch_zeroed(&work, parallel_slots(run) * size * size, sizeof(uint64_t))};
    bool ok = density->cells && band && counting.counts;
    for (uint32_t position = 0, own = 0; ok && position < vertices; position++) {
        own += position == density->starts[own + 1];
        band[roles[0].vertices[position]] = own;
    }
    ok = ok && parallel_for(run, vertices, csr_grain(&graph->edges, ENTRIES_PER_BLOCK), count_block, &counting);
    if (ok) {
        add_up(&counting, parallel_slots(run), density);
    }
    scratch_free(&work);
    return ok;
}
