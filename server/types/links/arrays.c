// The stored lists: how they are written, checked and read.
#include "server/types/links/parts.h"

#include "core/base/scope.h"

const ListArrays SUGGESTED_ARRAYS = {"links.offsets", "links.picks", "links.shared"};
const ListArrays NEAREST_ARRAYS = {"nearest.offsets", "nearest.picks", NULL};

bool transfer_lists(Transfer *transfer, const ListArrays *arrays, Lists *lists, size_t total, const uint32_t *shared) {
    return transfer_arrays(transfer, STORED({arrays->offsets, ROWS(lists->offsets, (size_t)lists->vertices + 1, 1)},
                                            {arrays->picks, ROWS(lists->picks, total, 1), .large = true},
                                            {arrays->shared, ROWS(shared, total, 1), .large = true}));
}

static bool list_is_sound(const Lists *lists, uint32_t vertex, size_t total, Cursor *picks) {
    const uint64_t *offsets = lists->offsets + vertex;
    bool ok = offsets[0] <= offsets[1] && offsets[1] - offsets[0] <= lists->k && offsets[1] <= total;
    float before = 1;
    for (uint64_t row = offsets[0]; ok && row < offsets[1]; row++) {
        const Pick *pick = cursor_row(picks, row);
        ok =
            pick && pick->other < lists->vertices && pick->other != vertex && pick->score <= before && pick->score >= 0;
        before = ok ? pick->score : 0;
    }
    return ok;
}

static bool verify_lists(const Job *job, Transfer *check, const ListArrays *arrays) {
    Bundle *bundle = check->bundle;
    size_t total = bundle_rows(bundle, arrays->picks);
    Lists lists = {(uint32_t)job->shape.vertices, .k = (uint32_t)json_get_integer(job->params, "k")};
    if (!transfer_lists(check, arrays, &lists, total, NULL) ||
        !transfer_lists(&(Transfer){.bundle = bundle}, arrays, &lists, total, NULL)) {
        return false;
    }
    SCOPED(cursor_close) Cursor picks = {.bundle = bundle, .array = bundle_find(bundle, arrays->picks)};
    bool ok = lists.offsets[0] == 0 && lists_total(&lists) == total;
    for (uint32_t vertex = 0; ok && vertex < lists.vertices; vertex++) {
        ok = list_is_sound(&lists, vertex, total, &picks);
    }
    return verify_that(check, ok, arrays->picks);
}

bool links_verify(const Job *job, Transfer *check) {
    size_t suggested = bundle_rows(check->bundle, SUGGESTED_ARRAYS.picks);
    return verify_lists(job, check, &SUGGESTED_ARRAYS) && verify_lists(job, check, &NEAREST_ARRAYS) &&
           verify_that(check, (size_t)json_get_integer(job->summary, "links") == suggested, "its summary");
}

OpenLists *lists_open(Subject *subject, const ListArrays *arrays) {
    OpenLists *open = scratch_zeroed(&subject->table->scratch, 1, sizeof *open);
    if (!open || !transfer_lists(&(Transfer){.bundle = subject->result}, arrays, &open->lists, 0, NULL)) {
        return NULL;
    }
    open->lists.vertices = subject->ids.names.count;
    open->pick_cursor = table_cursor(subject->table, subject->result, arrays->picks);
    open->shared_cursor = arrays->shared ? table_cursor(subject->table, subject->result, arrays->shared) : NULL;
    return run_ok(subject->run) ? open : NULL;
}

bool lists_load(Subject *subject, const ListArrays *arrays, OpenLists *open) {
    open->lists.picks = bundle_load(subject->result, arrays->picks, NULL);
    open->shared = arrays->shared ? bundle_load(subject->result, arrays->shared, NULL) : NULL;
    return run_ok(subject->run);
}

Pick lists_pick(const OpenLists *open, size_t row) {
    const Pick *pick = open->lists.picks ? open->lists.picks + row : cursor_row(open->pick_cursor, row);
    return pick ? *pick : (Pick){0};
}

uint32_t lists_shared(const OpenLists *open, size_t row) {
    const uint32_t *shared = open->shared ? open->shared + row : cursor_row(open->shared_cursor, row);
    return shared ? *shared : 0;
}
