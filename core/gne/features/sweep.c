#include "core/gne/features/stages.h"

#include "core/base/util.h"
#include "core/linalg/sparse.h"

enum { SWEEP_ENTRIES = 1 << 14, SWEEP_CELLS = 4096 };

typedef struct {
    const Csr *adjacency;
    MatrixF x;
    FeaturesSweepBody *body;
    void *context;
} Sweep;

static void sweep_block(void *context, size_t begin, size_t end, unsigned slot) {
    (void)slot;
    const Sweep *sweep = context;
    _Alignas(64) float cells[SWEEP_CELLS];
    size_t rows = SWEEP_CELLS / sweep->x.stride;
    for (size_t first = begin; first < end; first += rows) {
        MatrixF product = {cells, MIN(rows, end - first), sweep->x.columns, sweep->x.stride};
        sparse_multiply_rowsf(sweep->adjacency, first, sweep->x, product);
        sweep->body(sweep->context, first, product);
    }
}

bool features_sweep(FeatureWork *work, MatrixF x, FeaturesSweepBody *body, void *context) {
    run_progress(work->run, (double)work->columns_swept / (double)work->columns_planned);
    work->columns_swept += x.columns;
    Sweep sweep = {work->adjacency, x, body, context};
    return parallel_for(work->run, x.rows, csr_grain(work->adjacency, SWEEP_ENTRIES), sweep_block, &sweep);
}
