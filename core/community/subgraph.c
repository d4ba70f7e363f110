#include "core/community/subgraph.h"

#include "core/base/memory.h"
#include "core/base/util.h"

enum { LOOK_AHEAD = 8 };

SubgraphScore subgraph_score(Run *run, const Subgraph *subgraph, const uint32_t *labels, uint32_t count,
                             double resolution) {
    const uint32_t *members = subgraph->order + subgraph->begin;
    const Csr *a = subgraph->adjacency;
    SCRATCH_WITH_ROOM(scratch, run, 1024);
    double *volumes = scratch_zeroed(&scratch, count, sizeof(double));
    double total = 0, cut = 0, squares = 0;
    for (uint32_t i = 0; i < subgraph->size && run_ok(run); i++) {
        __builtin_prefetch(a->offsets + members[MIN(i + 2 * LOOK_AHEAD, subgraph->size - 1)]);
        csr_prefetch_row(a, members[MIN(i + LOOK_AHEAD, subgraph->size - 1)]);
        uint32_t vertex = members[i];
        double volume = 0;
        for (uint64_t e = a->offsets[vertex]; e < a->offsets[vertex + 1]; e++) {
            uint32_t other = subgraph_member_at(subgraph, e);
            double weight = csr_weight(a, e) * ((other < subgraph->size) + (other == i));
            volume += weight;
            cut += weight * (labels[MIN(other, subgraph->size - 1)] != labels[i]);
        }
        volumes[labels[i]] += volume;
        total += volume;
    }
    for (uint32_t label = 0; volumes && label < count; label++) {
        squares += volumes[label] * volumes[label];
    }
    scratch_free(&scratch);
    return (SubgraphScore){total > 0 ? (total - cut - resolution * squares / total) / total : 0, cut};
}
