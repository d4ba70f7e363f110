#include "core/links/common.h"

#include "core/base/parallel.h"

Common *commons_new(Scratch *scratch, const Csr *lists) {
    unsigned slots = parallel_slots(scratch->run);
    Common *commons = scratch_alloc(scratch, slots, sizeof *commons);
    for (unsigned slot = 0; slot < slots; slot++) {
        Common common = common_new(scratch, lists);
        if (commons) {
            commons[slot] = common;
        }
    }
    return commons;
}

void common_mark(Common *common, uint32_t vertex) {
    const Csr *lists = common->lists;
    for (uint64_t entry = lists->offsets[common->marked]; entry < lists->offsets[common->marked + 1]; entry++) {
        common->rank[lists->columns[entry]] = 0;
    }
    common->marked = vertex;
    for (uint32_t i = 0; i < csr_degree(lists, vertex); i++) {
        common->rank[lists->columns[lists->offsets[vertex] + i]] = i + 1;
    }
}
