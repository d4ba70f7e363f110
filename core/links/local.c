#include "core/links/local.h"

#include "core/base/parallel.h"
#include "core/base/scope.h"
#include "core/base/util.h"
#include "core/links/alike.h"
#include "core/links/common.h"

enum {
    BLOCK_VERTICES = 64,
    DEPTH = 128,     // to which lists are read for the cosines
    MOST_EDGES = 64, // of a vertex that stand for them all in its triangles
};

typedef struct {
    View *view;
    const Lists *alike;
    Common *commons; // NULL on a two-mode graph, which has no triangles
} Survey;

static void count_triangles(Common *common, uint32_t vertex, float *traits) {
    const Csr *lists = common->lists;
    uint64_t degree = csr_degree(lists, vertex), edges = MIN(degree, MOST_EDGES);
    common_mark(common, vertex);
    for (uint64_t i = 0; i < edges; i++) {
        uint32_t neighbor = lists->columns[lists->offsets[vertex] + (2 * i + 1) * degree / (2 * edges)];
        uint32_t triangles = common_visit(common, neighbor, NULL, NULL);
        traits[TRAIT_CLUSTERING] += (float)triangles / (float)(edges * MAX(degree - 1, 1));
        traits[TRAIT_LOOSENESS] += triangles ? 0 : 1 / (float)edges;
    }
}

static void survey_vertices(void *context, size_t begin, size_t end, unsigned slot) {
    const Survey *survey = context;
    const Lists *alike = survey->alike;
    for (uint32_t vertex = (uint32_t)begin; vertex < end; vertex++) {
        float *traits = survey->view->traits[vertex].at;
        for (uint64_t pick = alike->offsets[vertex]; pick < alike->offsets[vertex + 1]; pick++) {
            traits[TRAIT_LIKENESS] += alike->picks[pick].score / LOCAL_ALIKE;
        }
        if (survey->commons) {
            count_triangles(&survey->commons[slot], vertex, traits);
        }
    }
}

bool local_measure(Run *run, View *view, Lists *alike) {
    SCOPED(scratch_free) Scratch scratch = {.run = run};
    const LinkGraph *graph = &view->graph;
    Survey survey = {view, alike, graph->shape.two_mode ? NULL : commons_new(&scratch, &graph->lists)};
    return alike_sketch(run, graph, DEPTH, alike) &&
           parallel_for(run, graph->lists.rows, BLOCK_VERTICES, survey_vertices, &survey);
}
