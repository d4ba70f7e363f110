#include "core/links/ease.h"

#include "core/base/parallel.h"
#include "core/base/simd.h"
#include "core/base/util.h"
#include "core/linalg/dense.h"

enum { BLOCK_ROWS = 16 };

// A vertex's penalty is its own sum of squares, as dropout would give, and this many times the mean one. On ratings, 1
// lost 2 to 4% of recall; from 3 to 8 there was little to choose.
static const float MEAN_PENALTY = 5;
static const float LEAST_PENALTY = 1e-3F;

Ease ease_new(Scratch *scratch, size_t most) {
    Ease ease = {.inverse = matrixf_new(scratch, most, most)};
    ease.scales = scratch_alloc(scratch, most, sizeof(float));
    return ease;
}

typedef struct {
    const Ease *ease;
    const View *view;
} Gram;

// The lower triangle. A row of the adjacency matrix counts for 1 / √degree, which adds 1 to 4% on splits by time.
static void add_gram_rows(void *context, size_t begin, size_t end, unsigned slot) {
    (void)slot;
    const Gram *gram = context;
    const LinkGraph *graph = &gram->view->graph;
    const Csr *lists = &graph->lists;
    uint32_t first = gram->ease->covered.first;
    for (uint32_t vertex = first + (uint32_t)begin; vertex < first + end; vertex++) {
        float *row = matrixf_row(gram->ease->inverse, vertex - first);
        memset(row, 0, gram->ease->inverse.columns * sizeof *row);
        for (uint64_t entry = lists->offsets[vertex]; entry < lists->offsets[vertex + 1]; entry++) {
            uint32_t source = lists->columns[entry];
            float weight = link_points(graph, entry, WAY_IN) / sqrtf(1 + (float)csr_degree(lists, source));
            for (uint64_t next = lists->offsets[source], last = lists->offsets[source + 1];
                 next < last && lists->columns[next] <= vertex; next++) {
                row[lists->columns[next] - first] += link_points(graph, next, WAY_OUT) ? weight : 0;
            }
        }
    }
}

bool ease_fit(Run *run, Ease *ease, const View *view, unsigned side, float ridge) {
    Span span = view_span(view, side);
    size_t count = MIN(span.end - span.first, ease->inverse.stride);
    ease->covered = (Span){span.first, span.first + (uint32_t)count};
    ease->inverse.rows = ease->inverse.columns = count;
    if (!parallel_for(run, count, BLOCK_ROWS, add_gram_rows, &(Gram){ease, view})) {
        return false;
    }
    float mean = 0;
    for (size_t i = 0; i < count; i++) {
        mean += matrixf_row(ease->inverse, i)[i] / (float)count;
    }
    for (size_t i = 0; i < count; i++) {
        float *diagonal = &matrixf_row(ease->inverse, i)[i];
        *diagonal += ridge * (*diagonal + MEAN_PENALTY * mean) + LEAST_PENALTY;
    }
    if (!dense_invert(run, ease->inverse)) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        ease->scales[i] = -1 / matrixf_row(ease->inverse, i)[i];
    }
    return true;
}

// The covered vertices are at the head of any list of their side's.
KERNEL_INLINE bool is_covered(const Ease *ease, const Csr *lists, uint32_t vertex, uint64_t entry) {
    return entry < lists->offsets[vertex + 1] && lists->columns[entry] < ease->covered.end;
}

KERNEL void ease_predict(const Ease *ease, const View *view, uint32_t vertex, float *restrict out) {
    const Csr *lists = &view->graph.lists;
    size_t count = ease->inverse.rows;
    memset(out, 0, count * sizeof *out);
    for (uint64_t entry = lists->offsets[vertex]; is_covered(ease, lists, vertex, entry); entry++) {
        const float *row = matrixf_row(ease->inverse, lists->columns[entry] - ease->covered.first);
        for (size_t i = 0, length = link_points(&view->graph, entry, WAY_OUT) ? count : 0; i < length; i++) {
            out[i] += row[i];
        }
    }
    for (size_t i = 0; i < count; i++) {
        out[i] *= ease->scales[i];
    }
}

float ease_predict_back(const Ease *ease, const View *view, uint32_t vertex, uint32_t other) {
    if (!span_has(ease->covered, vertex)) {
        return 0;
    }
    const Csr *lists = &view->graph.lists;
    uint32_t first = ease->covered.first;
    const float *row = matrixf_row(ease->inverse, vertex - first);
    float sum = 0;
    for (uint64_t entry = lists->offsets[other]; is_covered(ease, lists, other, entry); entry++) {
        sum += link_points(&view->graph, entry, WAY_IN) ? row[lists->columns[entry] - first] : 0;
    }
    return sum * ease->scales[vertex - first];
}

float ease_correlation(const Ease *ease, uint32_t vertex, uint32_t other) {
    uint32_t i = vertex - ease->covered.first, j = other - ease->covered.first;
    return span_has(ease->covered, vertex) && span_has(ease->covered, other)
               ? -matrixf_row(ease->inverse, i)[j] * sqrtf(ease->scales[i] * ease->scales[j])
               : 0;
}
