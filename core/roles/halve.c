#include "core/roles/halve.h"

#include "core/base/parallel.h"
#include "core/base/random.h"
#include "core/base/util.h"

enum { LEANING, DEGREE, COLUMNS, ROW_GRAIN = 2048 };

typedef struct {
    const Model *model;
    const Partition *roles;
    float *direction; // by role for edges out, then by role for edges in
    MatrixF projected;
} Projection;

static void project_rows(void *context, size_t begin, size_t end, unsigned slot) {
    (void)slot;
    const Projection *projection = context;
    const Model *model = projection->model;
    for (size_t row = begin; row < end; row++) {
        float leaning = 0, degree = 0;
        for (size_t inward = 0; inward <= !model->symmetric; inward++) {
            const Csr *a = inward ? &model->in : &model->out;
            const float *direction = projection->direction + inward * projection->roles->count;
            for (uint64_t e = a->offsets[row]; e < a->offsets[row + 1]; e++) {
                leaning += direction[projection->roles->label[a->columns[e]]];
            }
            degree += csr_degree(a, row);
        }
        matrixf_row(projection->projected, row)[LEANING] = leaning;
        matrixf_row(projection->projected, row)[DEGREE] = degree;
    }
}

bool halve_roles(Run *run, const Model *model, const Partition *roles, uint32_t limit, uint64_t seed, Partition *out) {
    Scratch scratch = {.run = run};
    uint32_t count = roles->count, halved = MIN(count, limit - count);
    Projection projection = {model, roles, scratch_alloc(&scratch, count, 2 * sizeof(float)),
                             matrixf_new(&scratch, roles->rows, COLUMNS)};
    Matrix sums = matrix_new(&scratch, count, COLUMNS);
    Random random = random_stream(seed, 0);
    for (size_t i = 0; i < 2 * (size_t)count && run_ok(run); i++) {
        projection.direction[i] = random_normal(&random);
    }
    if (run_ok(run) && parallel_for(run, roles->rows, ROW_GRAIN, project_rows, &projection) &&
        partition_sum_rows(run, roles, projection.projected, sums)) {
        uint32_t first = random_below(&random, count);
        for (uint32_t row = 0; row < roles->rows; row++) {
            uint32_t role = roles->label[row], turn = (role + first) % count;
            const float *own = matrixf_row(projection.projected, row);
            const double *usual = matrix_row(sums, role);
            bool above = own[LEANING] * usual[DEGREE] > own[DEGREE] * usual[LEANING];
            out->label[row] = above && turn < halved ? count + turn : role;
        }
        partition_relabel(run, out, NULL, count + halved);
    }
    scratch_free(&scratch);
    return run_ok(run);
}
