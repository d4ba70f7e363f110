// Which of an earlier job's groups are today's. A group's lineage is a number that it keeps from job to job.
//
// Level by level, pairs of an earlier group and one of today's are taken in order of the vertices that they share. If
// both are still free and share a third of either, today's continues the earlier one. So in a split or a merge the
// largest part keeps the lineage. Every other group gets a number that no job of the chain has used.
#pragma once

#include "core/lineage/match.h"

#define UNGROUPED UINT32_MAX

// A partition, or a tree of them. A leaf above some level counts as one of that level's groups.
typedef struct {
    uint32_t count;
    const uint32_t *of;     // vertex -> its smallest group; `count` or more if it has none
    const uint32_t *parent; // NULL if all are at level 1. Otherwise group 0 is the root, and levels are consecutive.
} Grouping;

// Stored, as these four integers.
typedef struct {
    uint32_t parent; // UNGROUPED at the top
    uint32_t level, lineage;
    // Of one of today's groups, the lineage that it split from; of an earlier one, the lineage that it merged into.
    // That is the group with most of its members, if it has no counterpart itself. Otherwise UNGROUPED.
    uint32_t kin;
} TracedGroup;

typedef struct {
    uint32_t count;
    const uint32_t *of; // borrowed from the Grouping
    TracedGroup *groups;
    uint32_t *counterpart; // group -> the one on the other side that has its lineage, or UNGROUPED
} Generation;

typedef struct {
    Generation before, now;
    uint32_t *numbers; // the lineage of each of today's groups, and then the first number that is unused
} Lineage;

// `numbers` is NULL for a job that was not aligned, whose lineages are its groups' own numbers.
static inline uint32_t lineage_of(const uint32_t *numbers, uint32_t group) {
    return numbers ? numbers[group] : group;
}

// `numbers` are the earlier job's. Takes time about linear in the vertices. It rehearses itself.
bool lineage_trace(Run *run, const VertexMatch *match, Grouping before, const uint32_t *numbers, Grouping now,
                   Lineage *out);
void lineage_free(Lineage *lineage);

// The group at `level` that holds this one, or itself if it is not below that. UNGROUPED gives UNGROUPED.
static inline uint32_t group_at_level(const TracedGroup *groups, uint32_t group, uint32_t level) {
    while (group != UNGROUPED && groups[group].level > level) {
        group = groups[group].parent;
    }
    return group;
}

static inline uint32_t lineage_at_level(const TracedGroup *groups, uint32_t group, uint32_t level) {
    return group == UNGROUPED ? UNGROUPED : groups[group_at_level(groups, group, level)].lineage;
}

// The smallest group of a vertex, or UNGROUPED.
static inline uint32_t generation_group(const Generation *generation, uint32_t vertex) {
    return vertex != NO_VERTEX && generation->of[vertex] < generation->count ? generation->of[vertex] : UNGROUPED;
}

static inline uint32_t generation_depth(const Generation *generation) {
    return generation->count ? generation->groups[generation->count - 1].level : 0;
}
