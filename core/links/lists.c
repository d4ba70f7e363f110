#include "core/links/lists.h"

Lists lists_new(Scratch *scratch, size_t vertices, uint32_t k) {
    return (Lists){(uint32_t)vertices, k, scratch_zeroed(scratch, vertices + 1, sizeof(uint64_t)),
                   scratch_alloc(scratch, vertices, k * sizeof(Pick))};
}

void lists_pack(Lists *lists) {
    for (uint32_t vertex = 0; vertex < lists->vertices; vertex++) {
        uint64_t *offsets = lists->offsets + vertex;
        memmove(lists->picks + offsets[0], lists_begin(lists, vertex).picks, offsets[1] * sizeof(Pick));
        offsets[1] += offsets[0];
    }
}
