#include "core/roles/divisions.h"

#include <string.h>

Divisions divisions_new(Scratch *scratch, uint32_t rows, uint32_t capacity) {
    return (Divisions){.rows = rows, .labels = scratch_alloc(scratch, rows, capacity * sizeof(uint16_t))};
}

void divisions_put(Divisions *divisions, uint32_t index, const Partition *partition) {
    uint16_t *labels = divisions_at(divisions, index);
    for (size_t row = 0; row < divisions->rows; row++) {
        labels[row] = partition->label[row];
    }
    divisions->roles[index] = partition->count;
}

void divisions_get(const Divisions *divisions, uint32_t index, Partition *out) {
    const uint16_t *labels = divisions_at(divisions, index);
    for (size_t row = 0; row < divisions->rows; row++) {
        out->label[row] = labels[row];
    }
    out->count = divisions->roles[index];
}

void overlaps_count(const Partition *a, const Partition *b, const float *weights, Matrix shared) {
    memset(shared.data, 0, shared.rows * shared.columns * sizeof(double));
    for (size_t row = 0; row < a->rows; row++) {
        matrix_row(shared, a->label[row])[b->label[row]] += weights ? weights[row] : 1;
    }
}

static double pairs_among(double count) {
    return count * (count - 1) / 2;
}

double overlaps_agreement(Matrix shared) {
    double in_both = 0, in_first = 0, in_second = 0, all = 0;
    for (size_t r = 0; r < shared.rows; r++) {
        double size = 0;
        for (size_t s = 0; s < shared.columns; s++) {
            in_both += pairs_among(matrix_row(shared, r)[s]);
            size += matrix_row(shared, r)[s];
        }
        in_first += pairs_among(size);
        all += size;
    }
    for (size_t s = 0; s < shared.columns; s++) {
        double size = 0;
        for (size_t r = 0; r < shared.rows; r++) {
            size += matrix_row(shared, r)[s];
        }
        in_second += pairs_among(size);
    }
    double most = (in_first + in_second) / 2;
    if (in_both >= most) {
        return 1;
    }
    double by_chance = in_first * in_second / pairs_among(all);
    return (in_both - by_chance) / (most - by_chance);
}

bool partitions_agreement(Run *run, const Partition *a, const Partition *b, const float *weights, double *out) {
    Scratch scratch = {.run = run};
    Matrix shared = matrix_new(&scratch, a->count, b->count);
    if (run_ok(run)) {
        overlaps_count(a, b, weights, shared);
        *out = overlaps_agreement(shared);
    }
    scratch_free(&scratch);
    return run_ok(run);
}
