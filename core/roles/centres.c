#include "core/roles/centres.h"

#include "core/base/parallel.h"
#include "core/base/scope.h"
#include "core/linalg/small.h"

#include <float.h>
#include <math.h>

enum { ROW_GRAIN = 2048 };

typedef struct {
    MatrixF units;
    const Leanings *leanings;
    Partition *partition;
    Matrix means;
    uint32_t *sizes;
    double variance; // in each column
} Centres;

static double squared_distance(const Centres *centres, size_t row, size_t label) {
    double sum = 0;
    for (size_t c = 0; c < centres->units.columns; c++) {
        double gap = matrixf_row(centres->units, row)[c] - matrix_row(centres->means, label)[c];
        sum += gap * gap;
    }
    return sum;
}

// Turns the sums into means.
static void measure(Centres *centres) {
    const Partition *partition = centres->partition;
    for (uint32_t row = 0; row < partition->rows; row++) {
        centres->sizes[partition->label[row]]++;
    }
    for (size_t label = 0; label < partition->count; label++) {
        Matrix mean = matrix_rows(centres->means, label, label + 1);
        small_copy(1 / fmax(centres->sizes[label], 1), mean, mean);
    }
    double scatter = 0;
    for (uint32_t row = 0; row < partition->rows; row++) {
        scatter += squared_distance(centres, row, partition->label[row]);
    }
    centres->variance = fmax(scatter / partition->rows / (double)centres->units.columns, FLT_EPSILON);
}

static void assign_rows(void *context, size_t begin, size_t end, unsigned slot) {
    (void)slot;
    const Centres *centres = context;
    Matrix nats = centres->leanings->nats;
    for (size_t row = begin; row < end; row++) {
        uint16_t kind = centres->leanings->kind[row];
        double best = -INFINITY;
        for (uint32_t label = 0; kind != LEANING_FIXED && label < nats.columns; label++) {
            double score =
                matrix_row(nats, kind)[label] - squared_distance(centres, row, label) / centres->variance / 2;
            if (centres->sizes[label] > 0 && score > best) {
                best = score;
                centres->partition->label[row] = label;
            }
        }
    }
}

bool centres_assign(Run *run, MatrixF units, const Leanings *leanings, Partition *partition) {
    SCOPED(scratch_free) Scratch scratch = {.run = run};
    Centres centres = {units, leanings, partition, matrix_new(&scratch, partition->count, units.columns),
                       .sizes = scratch_zeroed(&scratch, partition->count, sizeof *centres.sizes)};
    if (!partition_sum_rows(run, partition, units, centres.means)) {
        return false;
    }
    measure(&centres);
    return parallel_for(run, partition->rows, ROW_GRAIN, assign_rows, &centres);
}
