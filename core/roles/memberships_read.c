// What is read off the memberships: their entropy, hard roles and confidence.
#include "core/base/parallel.h"
#include "core/base/util.h"
#include "core/linalg/sums.h"
#include "core/roles/memberships_parts.h"

static const float TEMPERATURE = 1.25F;

typedef struct {
    Memberships *m;
    const MergePath *path;
    Partition *partition;
    bool choosing;
} Reading;

// The shares of up to TILE rows from `first`, role by role.
KERNEL_INLINE MatrixF load_tile(const Memberships *m, size_t first, size_t end, unsigned slot) {
    MatrixF tile = {m->slot_space + slot * m->slot_floats, m->count, MIN(TILE, end - first), TILE};
    for (size_t r = 0; r < tile.rows; r++) {
        for (size_t i = 0; i < tile.columns; i++) {
            matrixf_row(tile, r)[i] = matrixf_row(m->shares, first + i)[r];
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

KERNEL_INLINE uint32_t likeliest(const float *shares, uint32_t count) {
    uint32_t best = 0;
    float top = 0;
    for (uint32_t r = 0; r < count; r++) {
        best = shares[r] > top ? r : best;
        top = MAX(shares[r], top);
    }
    return best;
}

KERNEL static void read_rows(void *context, size_t begin, size_t end, unsigned slot) {
    const Reading *reading = context;
    const Memberships *m = reading->m;
    for (size_t first = begin; first < end; first += TILE) {
        MatrixF shares = matrixf_rows(m->shares, first, MIN(first + TILE, end));
        MatrixF tempered = matrixf_of(m->slot_space + slot * m->slot_floats, shares.rows, shares.columns);
        uint32_t *label = reading->partition->label + first;
        for (size_t i = 0; i < shares.rows && reading->choosing; i++) {
            label[i] = likeliest(matrixf_row(shares, i), m->count);
        }
        if (!reading->partition->confidence) {
            continue;
        }
        for (size_t i = 0; i < shares.rows * shares.columns; i++) {
            tempered.data[i] = vector_logf(shares.data[i]) / TEMPERATURE;
        }
        memberships_softmax(tempered);
        for (size_t i = 0; i < shares.rows; i++) {
            reading->partition->confidence[first + i] = matrixf_row(tempered, i)[label[i]];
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
