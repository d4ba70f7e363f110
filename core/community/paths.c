#include "core/community/paths.h"

#include "core/base/memory.h"
#include "core/base/sort.h"

size_t community_path(const Hierarchy *tree, uint32_t community, uint32_t path[HIERARCHY_MAX_DEPTH]) {
    size_t depth = tree->communities[community].level;
    for (size_t level = depth; level > 0; level--) {
        path[level - 1] = community;
        community = tree->communities[community].parent;
    }
    return depth;
}

uint32_t community_of_newcomer(Run *run, const Hierarchy *tree, Members neighbors) {
    uint32_t *votes = memory_alloc(run, neighbors.count, sizeof *votes);
    uint32_t community = votes ? 0 : NO_COMMUNITY;
    while (votes && tree->communities[community].child_count > 0) {
        uint32_t level = tree->communities[community].level;
        size_t count = 0;
        for (size_t i = 0; i < neighbors.count; i++) {
            uint32_t path[HIERARCHY_MAX_DEPTH];
            if (community_path(tree, tree->leaf[neighbors.vertices[i]], path) > level &&
                (level == 0 || path[level - 1] == community)) {
                votes[count++] = path[level];
            }
        }
        sort_u32(votes, count);
        for (size_t i = 0, streak = 0, longest = 0; i < count; i++) {
            streak = i > 0 && votes[i] == votes[i - 1] ? streak + 1 : 1;
            if (streak > longest) {
                longest = streak;
                community = votes[i];
            }
        }
    }
    memory_free(votes);
    return community;
}
