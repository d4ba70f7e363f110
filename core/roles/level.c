#include "core/roles/level.h"

#include "core/base/sort.h"

const Members *role_members(Scratch *scratch, const RoleLevel *level, const uint32_t *degrees, uint32_t vertices) {
    Members *roles = scratch_zeroed(scratch, level->graph.count + 1, sizeof *roles);
    uint32_t *order = scratch_alloc(scratch, vertices, sizeof *order);
    uint32_t *keys = memory_alloc(scratch->run, vertices, sizeof *keys);
    bool ok = roles && order && keys;
    for (uint32_t role = 0, begin = 0; ok && role <= level->graph.count; role++) {
        roles[role].vertices = order + begin;
        begin += role < level->graph.count ? level->graph.roles[role].size : 0;
    }
    for (uint32_t vertex = 0; ok && vertex < vertices; vertex++) {
        Members *role = &roles[role_of(level, vertex)];
        size_t position = role->vertices - order + role->count++;
        order[position] = vertex;
        keys[position] = degrees ? UINT32_MAX - degrees[vertex] : 0;
    }
    for (uint32_t role = 0; ok && degrees && role <= level->graph.count; role++) {
        size_t begin = roles[role].vertices - order;
        ok = order_by_keys(scratch->run, keys + begin, order + begin, roles[role].count);
    }
    memory_free(keys);
    return ok ? roles : NULL;
}
