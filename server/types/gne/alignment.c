// Turning a job's features onto the axes of an earlier job's.
#include "server/types/gne/parts.h"

#include "core/base/scope.h"
#include "core/gne/features/features.h"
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

size_t gne_alignment_bytes(const Job *job, size_t dimensions) {
    const Bundle *earlier = job_input(job->inputs, "align_to");
    if (!earlier) {
        return 0;
    }
    return bundle_bytes(job_input(job->inputs, "graph")) + bundle_bytes(job_input(job->inputs, "align_to.graph")) +
           (bundle_find(earlier, FEATURES_ARRAY)->rows * dimensions + job->shape.vertices) * sizeof(float);
}

void gne_align(Job *job, MatrixF features) {
    size_t earlier_rows = 0;
    double cosine = 0;
    SCOPED(match_free) VertexMatch match = {0};
    match_some(job->run, job->inputs, &match);
    float *earlier =
        run_ok(job->run) ? bundle_load(job_input(job->inputs, "align_to"), FEATURES_ARRAY, &earlier_rows) : NULL;
    if (earlier) {
        features_align(job->run, features, matrixf_of(earlier, earlier_rows, features.columns), match.earlier, &cosine);
    }
    json_object_set_new(job->summary, "alignment",
                        json_pack("{sI so}", "vertices", (json_int_t)match.shared, "mean_cosine", json_finite(cosine)));
    job_inputs_unload(job->inputs);
}
