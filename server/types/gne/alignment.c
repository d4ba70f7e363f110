// Comparing a job's graph with that of the job in "align_to".
#include "server/types/gne/parts.h"

#include "core/base/scope.h"
#include "core/lineage/difference.h"
#include "server/data/graph_bundle.h"
#include "server/results/alignment.h"

// Refuses graphs with no vertex in common.
static bool match_some(Run *run, JobInputs *inputs, VertexMatch *out) {
    return alignment_match(run, inputs, out) &&
           (out->shared ||
            run_fail(run, ERROR_INVALID, "the job in \"align_to\" has no vertex id in common with this graph"));
}

bool gne_check_inputs(Run *run, const json_t *params, JobInputs *inputs) {
    const Bundle *earlier = job_input(inputs, "align_to");
    if (!earlier) {
        return true;
    }
    const Array *features = bundle_find(earlier, FEATURES_ARRAY);
    if (!features) {
        return run_fail(run, ERROR_INVALID, "the job in \"align_to\" has no features; its \"outputs\" left them out");
    }
    size_t dimensions = features->row_bytes / sizeof(float);
    if (dimensions != gne_embedding_params(params).dimensions) {
        return run_fail(run, ERROR_INVALID, "the job in \"align_to\" has %zu dimensions; set \"dimensions\" to match",
                        dimensions);
    }
    SCOPED(match_free) VertexMatch match = {0};
    return match_some(run, inputs, &match);
}

bool gne_compare_graphs(Job *job, VertexMatch *match, float *shares) {
    Graph now, before;
    bool ok = match_some(job->run, job->inputs, match) && graph_load(job_input(job->inputs, "graph"), &now) &&
              graph_load(job_input(job->inputs, "align_to.graph"), &before) &&
              difference_shares(job->run, &now, &before, match, json_get_boolean(job->params, "weights"), shares);
    job_inputs_unload(job->inputs);
    return ok;
}

void gne_rehearse_comparison(Scratch *holder, const Job *job) {
    const Bundle *before = job_input(job->inputs, "align_to.graph");
    Scratch graphs = {.run = holder->run};
    scratch_alloc(holder, job->shape.vertices, sizeof(uint32_t) + sizeof(float));
    scratch_alloc(&graphs, 1, bundle_bytes(job_input(job->inputs, "graph")) + bundle_bytes(before));
    difference_rehearse(holder->run, job->shape.vertices, bundle_rows(before, "offsets"),
                        bundle_rows(before, "targets"));
    scratch_free(&graphs);
}
