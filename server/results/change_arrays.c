#include "server/results/change_arrays.h"

#include "core/base/util.h"

_Static_assert(sizeof(TracedGroup) == 16 && offsetof(TracedGroup, level) == 4 && offsetof(TracedGroup, lineage) == 8,
               "a stored group is parent, level, lineage and kin");
_Static_assert(sizeof(Change) == 20 && offsetof(Change, corrected) == 2 && offsetof(Change, vertex) == 4 &&
                   offsetof(Change, from) == 8 && offsetof(Change, to) == 12 && CHANGE_MOVED == 0 && CHANGE_NEW == 1 &&
                   CHANGE_GONE == 2,
               "a stored change is kind, corrected, vertex, from, to and clarity");

bool transfer_changes(Transfer *transfer, StoredChanges *changes) {
    Generation *before = &changes->lineage.before, *now = &changes->lineage.now;
    return transfer_arrays(transfer, STORED({LINEAGE_ARRAY, ROWS(changes->lineage.numbers, now->count + 1UL, 1)},
                                            {"changes", ROWS(changes->rows, changes->count, 1)},
                                            {"changes.from", ROWS(before->groups, before->count, 1)},
                                            {"changes.to", ROWS(now->groups, now->count, 1)},
                                            {"gone.offsets", ROWS(changes->gone.offsets, changes->gone.count + 1UL, 1)},
                                            {"gone.bytes", ROWS(changes->gone.bytes, changes->gone_bytes, 1)}));
}

StoredChanges changes_measure(const Bundle *result) {
    return (StoredChanges){.lineage = {.before.count = (uint32_t)bundle_rows(result, "changes.from"),
                                       .now.count = (uint32_t)bundle_rows(result, "changes.to")},
                           .count = bundle_rows(result, "changes"),
                           .gone.count = (uint32_t)MAX(bundle_rows(result, "gone.offsets"), 1) - 1,
                           .gone_bytes = bundle_rows(result, "gone.bytes")};
}

static bool forms_a_tree(const Generation *generation) {
    bool ok = true;
    for (uint32_t i = 0; i < generation->count; i++) {
        const TracedGroup *group = &generation->groups[i];
        ok &= group->parent == UNGROUPED
                  ? group->level <= 1
                  : group->parent < i && group->level == generation->groups[group->parent].level + 1;
    }
    return ok;
}

static bool numbers_agree(const Lineage *lineage) {
    bool ok = lineage->numbers[lineage->now.count] != UNGROUPED;
    for (uint32_t group = 0; group < lineage->now.count; group++) {
        ok &= lineage->numbers[group] == lineage->now.groups[group].lineage &&
              lineage->numbers[group] < lineage->numbers[lineage->now.count];
    }
    return ok;
}

static bool rows_are_sound(const StoredChanges *changes, size_t vertices) {
    bool ok = true;
    for (size_t i = 0; i < changes->count; i++) {
        const Change *row = &changes->rows[i];
        ok &= row->kind < CHANGE_KINDS && row->corrected <= (row->kind == CHANGE_MOVED) &&
              row->vertex < (row->kind == CHANGE_GONE ? changes->gone.count : vertices) &&
              (row->from == UNGROUPED || row->from < changes->lineage.before.count) &&
              (row->to == UNGROUPED || row->to < changes->lineage.now.count) && row->clarity >= 0 && row->clarity <= 1;
    }
    return ok;
}

bool changes_verify(Transfer *check, size_t vertices, uint32_t groups) {
    StoredChanges changes = changes_measure(check->bundle);
    const Lineage *lineage = &changes.lineage;
    changes.lineage.now.count = groups;
    return transfer_changes(check, &changes) && transfer_changes(&(Transfer){.bundle = check->bundle}, &changes) &&
           verify_that(check, forms_a_tree(&lineage->before), "changes.from") &&
           verify_that(check, forms_a_tree(&lineage->now), "changes.to") &&
           verify_that(check, numbers_agree(lineage), LINEAGE_ARRAY) &&
           verify_that(check, strings_are_sound(&changes.gone, changes.gone_bytes), "gone") &&
           verify_that(check, rows_are_sound(&changes, vertices), "changes");
}
