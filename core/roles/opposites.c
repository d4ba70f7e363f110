#include "core/roles/opposites.h"

#include "core/base/util.h"

enum { SOURCE, SINK, BOTH_WAYS, KINDS };
// Shares of a role's degrees to the fourth power: a vertex with an edge or two is pure by chance, and a hub is not.
static const double LEAST_TOGETHER = 0.4, LEAST_EACH = 0.1;

static int kind_of(const Model *model, uint32_t row) {
    return csr_degree(&model->in, row) == 0 ? SOURCE : csr_degree(&model->out, row) == 0 ? SINK : BOTH_WAYS;
}

bool opposites_split(Run *run, const Model *model, uint32_t limit, Partition *roles) {
    Scratch scratch = {.run = run};
    uint32_t before = roles->count;
    double(*mass)[KINDS] = scratch_zeroed(&scratch, before, sizeof *mass);
    uint32_t *sink_role = scratch_alloc(&scratch, before, sizeof *sink_role);
    if (run_ok(run) && !model->symmetric) {
        for (uint32_t row = 0; row < roles->rows; row++) {
            double degree = csr_degree(&model->out, row) + csr_degree(&model->in, row);
            mass[roles->label[row]][kind_of(model, row)] += (degree * degree) * (degree * degree);
        }
        for (uint32_t role = 0; role < before; role++) {
            double sources = mass[role][SOURCE], sinks = mass[role][SINK],
                   all = sources + sinks + mass[role][BOTH_WAYS];
            bool glued = sources + sinks > LEAST_TOGETHER * all && MIN(sources, sinks) > LEAST_EACH * all;
            sink_role[role] = glued && roles->count < limit ? roles->count++ : role;
        }
        for (uint32_t row = 0; row < roles->rows && roles->count > before; row++) {
            roles->label[row] = kind_of(model, row) == SINK ? sink_role[roles->label[row]] : roles->label[row];
        }
    }
    scratch_free(&scratch);
    return run_ok(run);
}
