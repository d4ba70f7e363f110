#include "core/base/relabel.h"

#include <string.h>

static const uint32_t NONE = UINT32_MAX;

uint32_t relabel_compact(uint32_t *labels, uint32_t size, uint32_t bound, uint32_t *spare) {
    memset(spare, 0, bound * sizeof(uint32_t));
    uint32_t count = 0;
    for (uint32_t i = 0; i < size; i++) {
        uint32_t known = spare[labels[i]];
        count += known == 0;
        known |= count & -(uint32_t)(known == 0); // a branch would often be mispredicted
        spare[labels[i]] = known;
        labels[i] = known - 1;
    }
    return count;
}

// The labels first become links, which chain the nodes of each group. `newest` has the last group made for each of the
// other labels.
uint32_t relabel_intersect(uint32_t *labels, const uint32_t *others, uint32_t size, uint32_t *head, uint32_t *newest) {
    for (uint32_t node = 0; node < size; node++) {
        head[node] = newest[node] = NONE;
    }
    for (uint32_t node = 0; node < size; node++) {
        uint32_t group = labels[node];
        labels[node] = head[group];
        head[group] = node;
    }
    uint32_t count = 0;
    for (uint32_t group = 0; group < size; group++) {
        uint32_t first = count;
        for (uint32_t node = head[group]; node != NONE;) {
            uint32_t *made = &newest[others[node]];
            uint32_t next = labels[node];
            *made = *made == NONE || *made < first ? count++ : *made;
            labels[node] = *made;
            node = next;
        }
    }
    return count;
}
