#include "core/lineage/difference.h"

#include "core/base/util.h"

#include <math.h>
#include <string.h>

static const double WEIGHT_SCALE = 0x1p-34; // so that a vertex's sums stay finite

typedef struct {
    const Graph *now, *before;
    const uint32_t *earlier;
    bool weighted;
    double *changed, *total; // by vertex of `now`
    uint32_t *later;         // the inverse of `earlier`
    uint8_t *survives;       // by entry of `before`
} Comparison;

static double weight_of(const Comparison *job, const Graph *graph, uint64_t entry) {
    return WEIGHT_SCALE * (job->weighted ? csr_weight(&graph->edges, entry) : 1);
}

static void count_end(const Comparison *job, uint32_t vertex, double before, double after) {
    if (vertex != NO_VERTEX) {
        job->total[vertex] += MAX(before, after);
        if (before != after) {
            job->changed[vertex] += fabs(before - after);
        }
    }
}

// The entry of an earlier edge, or NO_ENTRY. It is usually the one after the last that was found.
static uint64_t find_earlier(const Graph *before, Arc arc, uint64_t guess) {
    const Csr *edges = &before->edges;
    if (arc.source == NO_VERTEX || arc.target == NO_VERTEX) {
        return NO_ENTRY;
    }
    if (before->direction == DIRECTION_UNDIRECTED && arc.source > arc.target) {
        arc = (Arc){arc.target, arc.source};
    }
    bool in_row = guess >= edges->offsets[arc.source] && guess < edges->offsets[arc.source + 1];
    return in_row && edges->columns[guess] == arc.target ? guess : csr_find(edges, arc.source, arc.target);
}

static void count_present_edges(Run *run, const Comparison *job) {
    const Csr *edges = &job->now->edges;
    uint64_t guess = 0;
    for (uint32_t v = 0; v < edges->rows && run_ok(run); v++) {
        for (uint64_t entry = edges->offsets[v]; entry < edges->offsets[v + 1]; entry++) {
            uint32_t u = edges->columns[entry];
            uint64_t found = find_earlier(job->before, (Arc){job->earlier[v], job->earlier[u]}, guess);
            double before = 0, after = weight_of(job, job->now, entry);
            if (found != NO_ENTRY) {
                before = weight_of(job, job->before, found);
                job->survives[found] = true;
                guess = found + 1;
            }
            count_end(job, v, before, after);
            count_end(job, u, before, after);
        }
    }
}

static void count_lost_edges(Run *run, const Comparison *job) {
    const Csr *edges = &job->before->edges;
    memset(job->later, 0xff, edges->rows * sizeof *job->later);
    for (uint32_t v = 0; v < job->now->edges.rows; v++) {
        if (job->earlier[v] != NO_VERTEX) {
            job->later[job->earlier[v]] = v;
        }
    }
    for (uint32_t v = 0; v < edges->rows && run_ok(run); v++) {
        for (uint64_t entry = edges->offsets[v]; entry < edges->offsets[v + 1]; entry++) {
            if (!job->survives[entry]) {
                double before = weight_of(job, job->before, entry);
                count_end(job, job->later[v], before, 0);
                count_end(job, job->later[edges->columns[entry]], before, 0);
            }
        }
    }
}

static bool allocate(Scratch *scratch, size_t vertices, size_t earlier_vertices, size_t earlier_edges,
                     Comparison *job) {
    job->changed = scratch_zeroed(scratch, vertices, sizeof *job->changed);
    job->total = scratch_zeroed(scratch, vertices, sizeof *job->total);
    job->later = scratch_alloc(scratch, earlier_vertices, sizeof *job->later);
    job->survives = scratch_zeroed(scratch, earlier_edges, sizeof *job->survives);
    return run_ok(scratch->run);
}

bool difference_shares(Run *run, const Graph *now, const Graph *before, const VertexMatch *match, bool weighted,
                       float *shares) {
    Scratch scratch = {.run = run};
    Comparison job = {now, before, match->earlier, .weighted = weighted};
    if (allocate(&scratch, now->edges.rows, before->edges.rows, csr_entries(&before->edges), &job)) {
        count_present_edges(run, &job);
        count_lost_edges(run, &job);
        for (uint32_t v = 0; v < now->edges.rows; v++) {
            double share = job.changed[v] > 0 ? job.changed[v] / job.total[v] : 0;
            shares[v] = match->earlier[v] == NO_VERTEX ? 1 : (float)share;
        }
    }
    scratch_free(&scratch);
    return run_ok(run);
}

void difference_rehearse(Run *run, size_t vertices, size_t earlier_vertices, size_t earlier_edges) {
    Scratch scratch = {.run = run};
    allocate(&scratch, vertices, earlier_vertices, earlier_edges, &(Comparison){0});
    scratch_free(&scratch);
}
