#include "core/lineage/lineage.h"

#include "core/base/memory.h"
#include "core/base/random.h"
#include "core/base/relabel.h"
#include "core/base/scope.h"
#include "core/base/util.h"

#include <stdlib.h>

// Today's vertices that were in one group and are in another. Either may be UNGROUPED.
typedef struct {
    uint32_t before, now, vertices;
} Overlap;

typedef struct {
    Lineage *lineage;
    Overlap *leaves, *overlaps; // of the smallest groups, and of those at the level in hand
    uint32_t leaf_count, count;
    uint32_t *sizes_before, *sizes_now; // at that level; vertices that are gone do not count
    uint32_t *slots;
    uint32_t unused; // the next lineage
} Tracing;

static bool same_groups(const void *items, uint32_t a, uint32_t b) {
    const Overlap *overlaps = items;
    return overlaps[a].before == overlaps[b].before && overlaps[a].now == overlaps[b].now;
}

// Adds up those of the same two groups, and returns how many are left.
static uint32_t combine(Overlap *overlaps, uint32_t count, uint32_t *slots) {
    FirstTable table = {memset(slots, 0, 2UL * count * sizeof *slots), 2UL * count};
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        Overlap next = overlaps[kept] = overlaps[i];
        uint32_t first = first_table_add(table, random_hash(next.before, next.now), kept, same_groups, overlaps);
        if (first == kept) {
            kept++;
        } else {
            overlaps[first].vertices += next.vertices;
        }
    }
    return kept;
}

static int largest_first(const void *left, const void *right) {
    const Overlap *a = left, *b = right;
    if (a->vertices != b->vertices) {
        return a->vertices > b->vertices ? -1 : 1;
    }
    if (a->before != b->before) {
        return a->before < b->before ? -1 : 1;
    }
    return (a->now > b->now) - (a->now < b->now);
}

// Leaves the overlaps of two groups at `level`, largest first, and the groups' sizes.
static void measure_level(Tracing *tracing, uint32_t level) {
    const Generation *before = &tracing->lineage->before, *now = &tracing->lineage->now;
    memset(tracing->sizes_before, 0, before->count * sizeof *tracing->sizes_before);
    memset(tracing->sizes_now, 0, now->count * sizeof *tracing->sizes_now);
    uint32_t count = 0;
    for (uint32_t i = 0; i < tracing->leaf_count; i++) {
        Overlap leaf = tracing->leaves[i];
        Overlap lifted = {group_at_level(before->groups, leaf.before, level),
                          group_at_level(now->groups, leaf.now, level), leaf.vertices};
        if (lifted.before != UNGROUPED) {
            tracing->sizes_before[lifted.before] += leaf.vertices;
        }
        if (lifted.now != UNGROUPED) {
            tracing->sizes_now[lifted.now] += leaf.vertices;
        }
        tracing->overlaps[count] = lifted;
        count += lifted.before != UNGROUPED && lifted.now != UNGROUPED;
    }
    tracing->count = combine(tracing->overlaps, count, tracing->slots);
    qsort(tracing->overlaps, tracing->count, sizeof *tracing->overlaps, largest_first);
}

static bool is_free(const Generation *generation, uint32_t group, uint32_t level) {
    return generation->groups[group].level == level && generation->counterpart[group] == UNGROUPED;
}

static void pair_groups(Tracing *tracing, uint32_t level) {
    Generation *before = &tracing->lineage->before, *now = &tracing->lineage->now;
    for (const Overlap *pair = tracing->overlaps; pair < tracing->overlaps + tracing->count; pair++) {
        uint32_t smaller = MIN(tracing->sizes_before[pair->before], tracing->sizes_now[pair->now]);
        if (3UL * pair->vertices >= smaller && is_free(before, pair->before, level) && is_free(now, pair->now, level)) {
            before->counterpart[pair->before] = pair->now;
            now->counterpart[pair->now] = pair->before;
            now->groups[pair->now].lineage = before->groups[pair->before].lineage;
        }
    }
    for (uint32_t group = 0; group < now->count; group++) {
        if (is_free(now, group, level)) {
            now->groups[group].lineage = tracing->unused++;
        }
    }
}

static void find_kin(Tracing *tracing, uint32_t level) {
    Generation *before = &tracing->lineage->before, *now = &tracing->lineage->now;
    for (const Overlap *pair = tracing->overlaps; pair < tracing->overlaps + tracing->count; pair++) {
        if (is_free(now, pair->now, level) && 2UL * pair->vertices > tracing->sizes_now[pair->now]) {
            now->groups[pair->now].kin = before->groups[pair->before].lineage;
        }
        if (is_free(before, pair->before, level) && 2UL * pair->vertices > tracing->sizes_before[pair->before]) {
            before->groups[pair->before].kin = now->groups[pair->now].lineage;
        }
    }
}

static Generation generation_new(Run *run, Grouping grouping, const uint32_t *numbers) {
    Generation made = {grouping.count, grouping.of, memory_alloc(run, grouping.count, sizeof *made.groups),
                       memory_alloc(run, grouping.count, sizeof *made.counterpart)};
    for (uint32_t group = 0; made.groups && made.counterpart && group < made.count; group++) {
        uint32_t parent = grouping.parent && group > 0 ? grouping.parent[group] : UNGROUPED;
        uint32_t level = parent != UNGROUPED ? made.groups[parent].level + 1 : !grouping.parent;
        made.groups[group] = (TracedGroup){parent, level, lineage_of(numbers, group), .kin = UNGROUPED};
        made.counterpart[group] = UNGROUPED;
    }
    return made;
}

bool lineage_trace(Run *run, const VertexMatch *match, Grouping before, const uint32_t *numbers, Grouping now,
                   Lineage *out) {
    *out = (Lineage){generation_new(run, before, numbers), generation_new(run, now, NULL),
                     memory_alloc(run, now.count + 1UL, sizeof *out->numbers)};
    SCOPED(scratch_free) Scratch scratch = {.run = run};
    Tracing tracing = {out,
                       .leaves = scratch_alloc(&scratch, match->count, sizeof(Overlap)),
                       .overlaps = scratch_alloc(&scratch, match->count, sizeof(Overlap)),
                       .sizes_before = scratch_alloc(&scratch, before.count, sizeof(uint32_t)),
                       .sizes_now = scratch_alloc(&scratch, now.count, sizeof(uint32_t)),
                       .slots = scratch_alloc(&scratch, match->count, 2 * sizeof(uint32_t)),
                       .unused = lineage_of(numbers, before.count)};
    if (!run_ok(run)) {
        return false;
    }
    if (tracing.unused >= UNGROUPED - now.count) {
        return run_fail(run, ERROR_INVALID, "this chain of jobs has used up its lineages; leave out \"align_to\" once");
    }
    for (uint32_t vertex = 0; vertex < match->count; vertex++) {
        tracing.leaves[vertex] =
            (Overlap){generation_group(&out->before, match->earlier[vertex]), generation_group(&out->now, vertex), 1};
    }
    tracing.leaf_count = combine(tracing.leaves, match->count, tracing.slots);
    if (now.parent && before.parent) { // the root goes on, even with no vertex in common
        out->before.counterpart[0] = out->now.counterpart[0] = 0;
    }
    uint32_t depth = MAX(generation_depth(&out->before), generation_depth(&out->now));
    for (uint32_t level = 1; level <= depth && run_ok(run); level++) {
        measure_level(&tracing, level);
        pair_groups(&tracing, level);
        find_kin(&tracing, level);
    }
    for (uint32_t group = 0; group < now.count; group++) {
        out->numbers[group] = out->now.groups[group].lineage;
    }
    out->numbers[now.count] = tracing.unused;
    return run_ok(run);
}

void lineage_free(Lineage *lineage) {
    memory_free(lineage->before.groups);
    memory_free(lineage->before.counterpart);
    memory_free(lineage->now.groups);
    memory_free(lineage->now.counterpart);
    memory_free(lineage->numbers);
    *lineage = (Lineage){0};
}
