#include "core/gne/features/features.h"

#include "core/gne/features/stages.h"
#include "core/linalg/dense.h"
#include "core/linalg/tall.h"

#include <math.h>

typedef struct {
    MatrixF earlier, matched;
    const uint32_t *earlier_row;
} Matching;

// A new vertex gets zeros, which add nothing to the product.
static void match_rows(void *context, size_t begin, size_t end, unsigned slot) {
    (void)slot;
    const Matching *job = context;
    size_t bytes = job->matched.columns * sizeof(float);
    for (size_t v = begin; v < end; v++) {
        if (job->earlier_row[v] == NO_VERTEX) {
            memset(matrixf_row(job->matched, v), 0, bytes);
        } else {
            memcpy(matrixf_row(job->matched, v), matrixf_row(job->earlier, job->earlier_row[v]), bytes);
        }
    }
}

bool features_align(Run *run, MatrixF features, MatrixF earlier, const uint32_t *earlier_row, double *mean_cosine) {
    size_t width = features.columns, shared = 0;
    if (earlier.columns != width) {
        return run_fail(run, ERROR_INVALID, "the job in align_to has %zu dimensions; ask for as many, not %zu",
                        earlier.columns, width);
    }
    for (size_t v = 0; earlier_row && v < features.rows; v++) {
        shared += earlier_row[v] != NO_VERTEX;
    }
    if (earlier_row && shared == 0) {
        return run_fail(run, ERROR_INVALID, "the job in align_to shares no vertex with this graph; name another");
    }
    Scratch scratch = {.run = run};
    Matching job = {earlier, matrixf_new(&scratch, features.rows, width), earlier_row};
    Matrix rotation = matrix_new(&scratch, width, width);
    MatrixF narrowed = matrixf_new(&scratch, width, width);
    double cosine_sum = 0;
    parallel_for(run, features.rows, FEATURES_ROW_GRAIN, match_rows, &job);
    tall_cross(run, features, job.matched, rotation);
    if (dense_polar(run, rotation, &cosine_sum)) {
        for (size_t i = 0; i < width * width; i++) {
            narrowed.data[i] = (float)rotation.data[i];
        }
        *mean_cosine = fmin(1, cosine_sum / (double)shared);
    }
    tall_transform(run, features, narrowed);
    scratch_free(&scratch);
    return run_ok(run);
}
