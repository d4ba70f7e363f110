#include "core/lineage/match.h"

#include "core/base/memory.h"

bool match_vertices(Run *run, const Ids *now, const Ids *before, VertexMatch *out) {
    *out = (VertexMatch){.count = now->names.count,
                         .earlier_count = before->names.count,
                         .earlier = memory_alloc(run, now->names.count, sizeof *out->earlier)};
    for (uint32_t vertex = 0, next = 0; run_ok(run) && vertex < out->count; vertex++) {
        Text id = strings_at(&now->names, vertex);
        bool follows = next < out->earlier_count && text_equal(id, strings_at(&before->names, next));
        uint32_t found = out->earlier[vertex] = follows ? next : ids_find(before, id);
        next = found == NO_VERTEX ? next : found + 1;
        out->shared += found != NO_VERTEX;
    }
    return run_ok(run);
}

void match_free(VertexMatch *match) {
    memory_free(match->earlier);
    *match = (VertexMatch){0};
}
