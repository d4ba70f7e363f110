#include "core/community/modularity.h"

#include "core/base/memory.h"
#include "core/base/parallel.h"

enum { BLOCK_ENTRIES = 1 << 16 };

typedef struct {
    const Csr *adjacency;
    double *volumes; // by vertex
} Weighing;

static void add_loops(void *context, size_t begin, size_t end, unsigned slot) {
    (void)slot;
    const Weighing *job = context;
    for (uint32_t vertex = (uint32_t)begin; vertex < end; vertex++) {
        uint64_t loop = csr_find(job->adjacency, vertex, vertex);
        job->volumes[vertex] += loop == NO_ENTRY ? 0 : csr_weight(job->adjacency, loop);
    }
}

// `volumes` is by community, and has those of the leaves.
static void sum_levels(const double *cuts, double *volumes, Hierarchy *tree) {
    for (uint32_t c = tree->community_count; c-- > 1;) {
        volumes[tree->communities[c].parent] += volumes[c];
    }
    double total = volumes[0], cut = 0;
    for (uint32_t level = 0; total > 0 && level < tree->depth; level++) {
        cut += cuts[level];
        tree->levels[level].modularity = 1 - cut / total;
    }
    for (uint32_t c = 1; c < tree->community_count; c++) {
        const Community *community = &tree->communities[c];
        double share = total > 0 ? volumes[c] / total : 0;
        tree->levels[community->level - 1].communities++;
        uint32_t last = community->child_count > 0 ? community->level : tree->depth;
        for (uint32_t level = community->level; level <= last; level++) {
            tree->levels[level - 1].modularity -= share * share;
        }
    }
}

bool modularity_by_level(Run *run, const Csr *adjacency, const double *cuts, Hierarchy *tree) {
    Scratch scratch = {.run = run};
    Weighing job = {adjacency, scratch_alloc(&scratch, tree->vertex_count, sizeof(double))};
    double *volumes = scratch_zeroed(&scratch, tree->community_count, sizeof(double));
    bool ok = run_ok(run) && csr_row_sums(run, adjacency, job.volumes) &&
              parallel_for(run, tree->vertex_count, csr_grain(adjacency, BLOCK_ENTRIES), add_loops, &job);
    if (ok) {
        for (uint32_t vertex = 0; vertex < tree->vertex_count; vertex++) {
            volumes[tree->leaf[vertex]] += job.volumes[vertex];
        }
        sum_levels(cuts, volumes, tree);
    }
    scratch_free(&scratch);
    return ok;
}
