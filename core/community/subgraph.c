#include "core/community/subgraph.h"

#include "core/base/memory.h"
#include "core/base/util.h"

double subgraph_modularity(Run *run, const Subgraph *subgraph, const uint32_t *labels, uint32_t count,
                           double resolution) {
    const Csr *a = subgraph->adjacency;
    Scratch scratch = {.run = run};
    double *volumes = scratch_zeroed(&scratch, count, sizeof(double));
    double total = 0, inside = 0, squares = 0;
    for (uint32_t i = 0; i < subgraph->size && run_ok(run); i++) {
        uint32_t vertex = subgraph->order[subgraph->begin + i];
        double volume = 0;
        for (uint64_t e = a->offsets[vertex]; e < a->offsets[vertex + 1]; e++) {
            uint32_t other = subgraph_member_at(subgraph, e);
            double weight = csr_weight(a, e) * ((other < subgraph->size) + (other == i));
            volume += weight;
            inside += weight * (labels[MIN(other, subgraph->size - 1)] == labels[i]);
        }
        volumes[labels[i]] += volume;
        total += volume;
    }
    for (uint32_t label = 0; volumes && label < count; label++) {
        squares += volumes[label] * volumes[label];
    }
    scratch_free(&scratch);
    return total > 0 ? (inside - resolution * squares / total) / total : 0;
}
