// What is read off the memberships: their entropy, hard roles and confidence.
#include "core/base/parallel.h"
#include "core/base/util.h"
#include "core/linalg/floats.h"
#include "core/linalg/sums.h"
#include "core/roles/memberships_parts.h"

static const float TEMPERATURE = 1.25F;

typedef struct {
    Memberships *m;
    const MergePath *path;
    Partition *partition;
    bool choosing;
} Reading;

// The soft ones of up to TILE rows from `first`, role by role. The others have no entropy.
KERNEL_INLINE MatrixF load_tile(const Memberships *m, size_t first, size_t end, unsigned slot) {
    float *space = m->slot_space + slot * m->slot_floats;
    MatrixF soft = shares_copy_soft(&m->shares, first, MIN(TILE, end - first), space);
    MatrixF tile = {space + TILE * soft.columns, m->count, soft.rows, TILE};
    for (size_t r = 0; r < tile.rows; r++) {
        for (size_t i = 0; i < tile.columns; i++) {
            matrixf_row(tile, r)[i] = matrixf_row(soft, i)[r];
        }
    }
    return tile;
}

KERNEL_INLINE float row_entropy(MatrixF tile, size_t role) {
    const float *share = matrixf_row(tile, role);
    float sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < tile.columns; i++) {
        sum -= share[i] * vector_logf(share[i]);
    }
    return sum;
}

KERNEL static void entropy_rows(void *context, size_t begin, size_t end, unsigned slot, Matrix by_level) {
    const Reading *reading = context;
    size_t count = reading->m->count;
    for (size_t first = begin; first < end; first += TILE) {
        MatrixF tile = load_tile(reading->m, first, end, slot);
        float *own = matrixf_row(tile, count);
        double total = 0;
        for (size_t r = 0; r < count; r++) {
            total += own[r] = row_entropy(tile, r);
        }
        const uint32_t *pair = reading->path->pairs;
        for (size_t left = count; left > 1; left--, pair += 2) {
            by_level.data[left] += total;
            for (size_t i = 0; i < tile.columns; i++) {
                matrixf_row(tile, pair[0])[i] += matrixf_row(tile, pair[1])[i];
            }
            total -= own[pair[0]] + own[pair[1]];
            total += own[pair[0]] = row_entropy(tile, pair[0]);
        }
    }
}

bool memberships_entropy(Memberships *m, const MergePath *path, double *entropy) {
    Reading reading = {.m = m, .path = path};
    return sums_by_block(m->run, m->shares.rows, ROW_GRAIN, entropy_rows, &reading,
                         matrix_of(entropy, 1, m->count + 1));
}

KERNEL static void read_rows(void *context, size_t begin, size_t end, unsigned slot) {
    const Reading *reading = context;
    const Memberships *m = reading->m;
    const Shares *shares = &m->shares;
    uint32_t *label = reading->partition->label;
    float *confidence = reading->partition->confidence;
    for (size_t row = begin; row < end && reading->choosing; row++) {
        uint32_t place = shares->places[row];
        label[row] = shares_is_soft(shares, place) ? floats_largest(shares_at(shares, place), shares->width)
                                                   : shares_sure_role(shares, place);
    }
    for (size_t first = begin; first < end && confidence; first += TILE) {
        size_t last = MIN(first + TILE, end);
        MatrixF tempered = shares_copy_soft(shares, first, last - first, m->slot_space + slot * m->slot_floats);
        for (size_t i = 0; i < tempered.rows * tempered.columns; i++) {
            tempered.data[i] = vector_logf(tempered.data[i]) / TEMPERATURE;
        }
        memberships_softmax(tempered);
        for (size_t row = first, taken = 0; row < last; row++) {
            uint32_t place = shares->places[row];
            const float *own =
                shares_is_soft(shares, place) ? matrixf_row(tempered, taken++) : shares_at(shares, place);
            confidence[row] = own[label[row]];
        }
    }
}

bool memberships_harden(Memberships *m, Partition *out) {
    Reading reading = {.m = m, .partition = out, .choosing = true};
    return parallel_for(m->run, out->rows, ROW_GRAIN, read_rows, &reading) &&
           partition_relabel(m->run, out, NULL, m->count);
}

bool memberships_judge(Memberships *m, Partition *partition) {
    Reading reading = {.m = m, .partition = partition};
    return memberships_start(m, partition) && memberships_refine(m, 1) &&
           parallel_for(m->run, partition->rows, ROW_GRAIN, read_rows, &reading);
}
