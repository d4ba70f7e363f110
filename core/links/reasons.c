#include "core/links/reasons.h"

#include "core/base/util.h"

typedef struct {
    const Common *common;
    uint32_t other, last; // the vertex before `other`, on a path of three steps
    Reasons found;
} Search;

static bool is_among_best(const Reasons *found, double weight) {
    return found->count < MAX_REASONS || weight > found->at[MAX_REASONS - 1].weight;
}

static void offer(void *context, Meeting meeting) {
    Search *search = context;
    Reasons *found = &search->found;
    const Csr *lists = search->common->lists;
    uint32_t first = lists->columns[meeting.own];
    double degrees = (double)csr_degree(lists, first) * (found->between == 2 ? csr_degree(lists, search->last) : 1);
    if (first == search->other || !is_among_best(found, 1 / degrees)) {
        return;
    }
    found->count = MIN(found->count + 1, MAX_REASONS);
    uint32_t place = found->count - 1;
    for (; place > 0 && 1 / degrees > found->at[place - 1].weight; place--) {
        found->at[place] = found->at[place - 1];
    }
    found->at[place] = (Reason){{first, search->last}, 1 / degrees};
}

Reasons reasons_find(const Common *common, uint32_t other) {
    const Csr *lists = common->lists;
    Search search = {common, other, .found.between = 1};
    if (common_visit(common, other, offer, &search)) {
        return search.found;
    }
    search.found.between = 2;
    for (uint64_t entry = lists->offsets[other]; entry < lists->offsets[other + 1]; entry++) {
        search.last = lists->columns[entry];
        // The path's other vertex has at least two edges.
        if (search.last != common->marked && is_among_best(&search.found, 0.5 / csr_degree(lists, search.last))) {
            common_visit(common, search.last, offer, &search);
        }
    }
    return search.found;
}
