// Turning a job's features onto the axes of an earlier job's.
#include "server/types/gne/parts.h"

#include "core/gne/features/features.h"
#include "server/data/graph_bundle.h"

// Each vertex's row in the earlier job, or NO_VERTEX. Refuses graphs with no vertex in common.
static uint32_t *match_vertices(Run *run, JobInputs *inputs, size_t *shared) {
    Ids now;
    Ids before;
    bool ok = graph_load_ids(job_input(inputs, "graph"), &now) &&
              graph_load_ids(job_input(inputs, "align_to.graph"), &before);
    uint32_t *rows = ok ? memory_alloc(run, now.names.count, sizeof *rows) : NULL;
    *shared = 0;
    for (uint32_t vertex = 0, next = 0; rows && vertex < now.names.count; vertex++) {
        Text id = strings_at(&now.names, vertex);
        bool follows = next < before.names.count && text_equal(id, strings_at(&before.names, next));
        rows[vertex] = follows ? next : ids_find(&before, id);
        next = rows[vertex] == NO_VERTEX ? next : rows[vertex] + 1;
        *shared += rows[vertex] != NO_VERTEX;
    }
    if (rows && *shared == 0) {
        run_record(run, ERROR_INVALID, 0, "the job in \"align_to\" has no vertex id in common with this graph");
    }
    return rows;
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
    memory_free(match_vertices(run, inputs, &(size_t){0}));
    return run_ok(run);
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
    size_t shared = 0;
    size_t earlier_rows = 0;
    double cosine = 0;
    uint32_t *rows = match_vertices(job->run, job->inputs, &shared);
    float *earlier =
        run_ok(job->run) ? bundle_load(job_input(job->inputs, "align_to"), FEATURES_ARRAY, &earlier_rows) : NULL;
    if (earlier) {
        features_align(job->run, features, matrixf_of(earlier, earlier_rows, features.columns), rows, &cosine);
    }
    json_object_set_new(job->summary, "alignment",
                        json_pack("{sI so}", "vertices", (json_int_t)shared, "mean_cosine", json_finite(cosine)));
    memory_free(rows);
    job_inputs_unload(job->inputs);
}
