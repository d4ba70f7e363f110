#include "core/community/modularity.h"

#include "core/base/memory.h"
#include "core/base/parallel.h"
#include "core/base/simd.h"
#include "core/base/util.h"

enum { MAX_BLOCKS = 4096, MIN_GRAIN = 256, CHUNK = 256, LOOK_AHEAD = 4 };

typedef struct {
    double by_level[HIERARCHY_MAX_DEPTH];
} Inside;

typedef struct {
    const Csr *adjacency;
    const uint32_t *position;
    const Hierarchy *tree;
    size_t grain;
    double *volumes; // by position
    Inside *inside;  // by block: the weight that stays within a community
} Survey;

KERNEL_INLINE double weight_within(const uint32_t *positions, const double *weights, uint32_t count, uint32_t begin,
                                   uint32_t size) {
    if (!weights) {
        uint32_t found = 0;
        for (uint32_t i = 0; i < count; i++) {
            found += positions[i] - begin < size;
        }
        return found;
    }
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (uint32_t i = 0; i < count; i++) {
        sum += positions[i] - begin < size ? weights[i] : 0;
    }
    return sum;
}

KERNEL_INLINE void survey_vertex(const Survey *survey, uint32_t at, const Community *const *path, Inside *inside) {
    const Csr *a = survey->adjacency;
    uint32_t vertex = survey->tree->order[at];
    double volume = 0;
    for (uint64_t e = a->offsets[vertex]; e < a->offsets[vertex + 1]; e += CHUNK) {
        uint32_t positions[CHUNK];
        uint32_t count = (uint32_t)MIN(CHUNK, a->offsets[vertex + 1] - e);
        for (uint32_t i = 0; i < count; i++) {
            positions[i] = survey->position[a->columns[e + i]];
        }
        const double *weights = a->weights ? a->weights + e : NULL;
        double loop = weight_within(positions, weights, count, at, 1);
        volume += loop + weight_within(positions, weights, count, 0, UINT32_MAX);
        for (uint32_t level = 0; level < survey->tree->depth; level++) {
            const Community *community = path[level];
            inside->by_level[level] +=
                loop + weight_within(positions, weights, count, community->begin, community->size);
        }
    }
    survey->volumes[at] = volume;
}

KERNEL static void survey_block(void *context, size_t begin, size_t end, unsigned slot) {
    (void)slot;
    const Survey *survey = context;
    const Hierarchy *tree = survey->tree;
    const Csr *a = survey->adjacency;
    const Community *path[HIERARCHY_MAX_DEPTH];
    Inside inside = {0};
    for (size_t at = begin; at < end;) {
        const Community *community = &tree->communities[tree->leaf[tree->order[at]]];
        size_t leaf_end = MIN(end, community->begin + community->size);
        for (uint32_t level = tree->depth; level > 0; level--) {
            community = community->level > level ? &tree->communities[community->parent] : community;
            path[level - 1] = community;
        }
        for (; at < leaf_end; at++) {
            __builtin_prefetch(a->offsets + tree->order[MIN(at + LOOK_AHEAD + LOOK_AHEAD, end - 1)]);
            const uint32_t *ahead = a->columns + a->offsets[tree->order[MIN(at + LOOK_AHEAD, end - 1)]];
            __builtin_prefetch(ahead);
            __builtin_prefetch(ahead + 16);
            survey_vertex(survey, (uint32_t)at, path, &inside);
        }
    }
    survey->inside[begin / survey->grain] = inside;
}

static void sum_levels(const Survey *survey, size_t blocks, Hierarchy *tree) {
    double total = 0;
    for (uint32_t at = 0; at < tree->vertex_count; at++) {
        total += survey->volumes[at];
    }
    double scale = total > 0 ? 1 / total : 0;
    for (uint32_t level = 0; level < tree->depth; level++) {
        for (size_t block = 0; block < blocks; block++) {
            tree->levels[level].modularity += survey->inside[block].by_level[level] * scale;
        }
    }
    for (uint32_t c = 1; c < tree->community_count; c++) {
        const Community *community = &tree->communities[c];
        double share = 0;
        for (uint32_t i = 0; i < community->size; i++) {
            share += survey->volumes[community->begin + i] * scale;
        }
        tree->levels[community->level - 1].communities++;
        uint32_t last = community->child_count > 0 ? community->level : tree->depth;
        for (uint32_t level = community->level; level <= last; level++) {
            tree->levels[level - 1].modularity -= share * share;
        }
    }
}

bool modularity_by_level(Run *run, const Csr *adjacency, const uint32_t *position, Hierarchy *tree) {
    Scratch scratch = {.run = run};
    Survey survey = {adjacency, position, tree, .grain = MIN_GRAIN + tree->vertex_count / MAX_BLOCKS};
    size_t blocks = parallel_blocks(tree->vertex_count, survey.grain);
    survey.volumes = scratch_alloc(&scratch, tree->vertex_count, sizeof(double));
    survey.inside = scratch_alloc(&scratch, blocks, sizeof(Inside));
    bool ok = run_ok(run) && parallel_for(run, tree->vertex_count, survey.grain, survey_block, &survey);
    if (ok) {
        sum_levels(&survey, blocks, tree);
    }
    scratch_free(&scratch);
    return ok;
}
