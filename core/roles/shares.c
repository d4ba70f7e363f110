#include "core/roles/shares.h"

#include "core/base/parallel.h"
#include "core/linalg/floats.h"

enum { WAVES = MOST_WAVES / 2, FEW_ROWS = 2048, PLACE_GRAIN = 1 << 16, LINE_FLOATS = 16 };

static const float SURE = 1 - 1e-5F;

void shares_init(Scratch *scratch, size_t rows, uint32_t capacity, Shares *out) {
    size_t width = shares_width(capacity), waves = rows < FEW_ROWS ? MOST_WAVES : WAVES;
    *out = (Shares){rows, width, rows / waves + 1, .role_step = roundup(width, LINE_FLOATS) / WIDTH_STEP};
    out->first_soft = capacity * out->role_step;
    size_t segment = roundup(out->wave_rows * width, LINE_FLOATS) / WIDTH_STEP;
    size_t all = out->first_soft + (waves + 1) * segment;
    if (all > UINT32_MAX) {
        run_record(scratch->run, ERROR_LIMIT, 0, "%zu vertices are too many for %u groups; ask for fewer roles", rows,
                   capacity);
    }
    for (size_t wave = 0; wave < waves; wave++) {
        out->segments[wave] = (uint32_t)(out->first_soft + wave * segment);
    }
    out->spare = (uint32_t)(all - segment);
    out->places = scratch_alloc(scratch, rows, sizeof(uint32_t));
    out->next = scratch_alloc(scratch, out->wave_rows, sizeof(uint32_t));
    out->floats = scratch_alloc(scratch, all, WIDTH_STEP * sizeof(float));
    for (uint32_t role = 0; role < capacity && run_ok(scratch->run); role++) {
        float *row = shares_at(out, shares_sure_place(out, role));
        memset(row, 0, width * sizeof(float));
        row[role] = 1;
    }
}

typedef struct {
    const uint32_t *from;
    uint32_t factor;
    uint32_t *to;
} Placing;

KERNEL static void place_block(void *context, size_t begin, size_t end, unsigned slot) {
    (void)slot;
    Placing placing = *(const Placing *)context;
    for (size_t row = begin; row < end; row++) {
        placing.to[row] = placing.factor * placing.from[row];
    }
}

bool shares_start(Run *run, Shares *shares, const uint32_t *labels, uint32_t roles) {
    shares->width = shares_width(roles);
    return parallel_for(run, shares->rows, PLACE_GRAIN, place_block,
                        &(Placing){labels, shares->role_step, shares->places});
}

KERNEL_INLINE void copy_row(float *to, const float *from, size_t width) {
    for (size_t at = 0; at < width; at += WIDTH_STEP) {
        memcpy(to + at, from + at, WIDTH_STEP * sizeof(float));
    }
}

KERNEL MatrixF shares_copy_soft(const Shares *shares, size_t first, size_t count, float *space) {
    MatrixF soft = matrixf_of(space, 0, shares->width);
    for (const uint32_t *place = shares->places + first; place < shares->places + first + count; place++) {
        for (size_t at = 0; at < soft.columns; at += LINE_FLOATS) {
            __builtin_prefetch(shares_at(shares, *place) + TILE * soft.columns + at);
        }
        copy_row(matrixf_row(soft, soft.rows), shares_at(shares, *place), soft.columns);
        soft.rows += shares_is_soft(shares, *place);
    }
    return soft;
}

// Where a row lands depends on the threads, but no result does, and only the memory in use is ever touched.
KERNEL MatrixF shares_keep(Shares *shares, MatrixF rows, uint32_t *places) {
    uint32_t soft[TILE] = {0}, count = 0, step = (uint32_t)rows.columns / WIDTH_STEP;
    for (uint32_t i = 0; i < rows.rows; i++) {
        uint32_t role = floats_largest(matrixf_row(rows, i), rows.columns);
        places[i] = shares_sure_place(shares, role);
        soft[count] = i;
        count += matrixf_row(rows, i)[role] < SURE;
    }
    uint32_t first = shares->spare + atomic_fetch_add_explicit(&shares->filled, count * step, memory_order_relaxed);
    MatrixF kept = matrixf_of(shares_at(shares, first), count, rows.columns);
    for (uint32_t i = 0; i < count; i++) {
        for (size_t at = 0; at < rows.columns; at += LINE_FLOATS) {
            __builtin_prefetch(matrixf_row(kept, i + TILE) + at, 1);
        }
        copy_row(matrixf_row(kept, i), matrixf_row(rows, soft[i]), rows.columns);
        places[soft[i]] = first + i * step;
    }
    return kept;
}

bool shares_commit(Run *run, Shares *shares, size_t first) {
    uint32_t *segment = &shares->segments[first / shares->wave_rows], old = *segment;
    *segment = shares->spare;
    shares->spare = old;
    shares->filled = 0;
    return parallel_for(run, MIN(shares->wave_rows, shares->rows - first), PLACE_GRAIN, place_block,
                        &(Placing){shares->next, 1, shares->places + first});
}
