#include "core/lineage/changes.h"

#include "core/base/memory.h"
#include "core/base/scope.h"
#include "core/base/util.h"

#include <stdlib.h>

// 0 if the two have the same lineage at every level. A lineage keeps its level, so both then have one depth.
static uint32_t first_level_apart(const Lineage *lineage, uint32_t from, uint32_t to) {
    const TracedGroup *before = lineage->before.groups, *now = lineage->now.groups;
    uint32_t apart = 0;
    for (uint32_t level = MAX(from == UNGROUPED ? 0 : before[from].level, to == UNGROUPED ? 0 : now[to].level);
         level > 0; level--) {
        from = group_at_level(before, from, level);
        to = group_at_level(now, to, level);
        apart = lineage_at_level(before, from, level) != lineage_at_level(now, to, level) ? level : apart;
    }
    return apart;
}

static int clearest_first(const void *left, const void *right) {
    const Change *a = left, *b = right;
    if (a->kind != b->kind) {
        return a->kind < b->kind ? -1 : 1;
    }
    if (a->clarity != b->clarity) {
        return a->clarity > b->clarity ? -1 : 1;
    }
    return (a->vertex > b->vertex) - (a->vertex < b->vertex);
}

static void add_todays(const Lineage *lineage, uint32_t vertex, uint32_t earlier, Clarity clarity, Changes *changes) {
    uint32_t from = generation_group(&lineage->before, earlier), to = generation_group(&lineage->now, vertex);
    if (earlier == NO_VERTEX) {
        changes->rows[changes->count++] = (Change){CHANGE_NEW, false, vertex, from, to, 0};
        changes->tally[CHANGE_NEW]++;
        return;
    }
    uint32_t level = first_level_apart(lineage, from, to);
    if (level) {
        uint32_t left = group_at_level(lineage->before.groups, from, level);
        float clear = clarity.of(clarity.context, vertex, left == UNGROUPED ? left : lineage->before.counterpart[left],
                                 group_at_level(lineage->now.groups, to, level));
        bool corrected = clarity.misplaced && clarity.misplaced[earlier];
        changes->rows[changes->count++] =
            (Change){CHANGE_MOVED, corrected, vertex, from, to, clear > 0 ? MIN(clear, 1) : 0};
        changes->tally[CHANGE_MOVED] += level == 1;
    }
}

bool changes_find(Run *run, const VertexMatch *match, const Lineage *lineage, Clarity clarity, Changes *out) {
    size_t gone = match->earlier_count - match->shared;
    *out = (Changes){.rows = memory_alloc(run, match->count + gone, sizeof *out->rows),
                     .gone = memory_alloc(run, gone, sizeof *out->gone)};
    SCOPED(scratch_free) Scratch scratch = {.run = run};
    bool *stayed = scratch_zeroed(&scratch, match->earlier_count, sizeof *stayed);
    for (uint32_t vertex = 0; run_ok(run) && vertex < match->count; vertex++) {
        if (match->earlier[vertex] != NO_VERTEX) {
            stayed[match->earlier[vertex]] = true;
        }
        add_todays(lineage, vertex, match->earlier[vertex], clarity, out);
    }
    if (!run_ok(run)) {
        return false;
    }
    qsort(out->rows, out->count, sizeof *out->rows, clearest_first);
    for (uint32_t vertex = 0; vertex < match->earlier_count; vertex++) {
        if (!stayed[vertex]) {
            uint32_t position = out->tally[CHANGE_GONE]++;
            out->gone[position] = vertex;
            out->rows[out->count++] =
                (Change){CHANGE_GONE, false, position, generation_group(&lineage->before, vertex), UNGROUPED, 0};
        }
    }
    return true;
}

void changes_free(Changes *changes) {
    memory_free(changes->rows);
    memory_free(changes->gone);
    *changes = (Changes){0};
}
