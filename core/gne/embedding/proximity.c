#include "core/gne/embedding/proximity.h"

#include "core/base/simd.h"
#include "core/linalg/floats.h"

#include <math.h>
#include <string.h>

enum { CHECK_EVERY = 1024, NEAR = 24, FAR = 48, CACHED_COLUMNS = 1 << 16 };

Profiles profiles_new(Scratch *scratch, const Csr *ordered) {
    return (Profiles){
        .ordered = ordered,
        .columns = scratch_zeroed(scratch, ordered->rows, sizeof(ProfileColumn)),
        .touched = scratch_alloc(scratch, (size_t)ordered->rows + 1, sizeof(uint32_t)),
    };
}

// What a member's row counts for in its child's profile.
static inline double row_share(const Csr *a, uint32_t row, Span child) {
    double degree = a->weights ? 0 : csr_degree(a, row);
    for (uint64_t e = a->offsets[row]; a->weights && e < a->offsets[row + 1]; e++) {
        degree += a->weights[e];
    }
    return degree > 0 ? 1 / (sqrt(degree) * child.size) : 0;
}

KERNEL_INLINE ProfileColumn *touched_column(const Profiles *profiles, uint32_t t) {
    __builtin_prefetch(profiles->columns + profiles->touched[t + FAR < profiles->touched_count ? t + FAR : t]);
    return profiles->columns + profiles->touched[t];
}

static void count_child(Profiles *profiles, Span child, uint16_t tag) {
    const Csr a = *profiles->ordered;
    ProfileColumn *columns = profiles->columns;
    uint32_t *touched = profiles->touched;
    uint32_t count = profiles->touched_count;
    for (uint64_t e = a.offsets[child.begin], end = a.offsets[child.begin + child.size]; e < end; e++) {
        __builtin_prefetch(columns + csr_column_ahead(&a, e, FAR));
        uint32_t vertex = a.columns[e];
        ProfileColumn *column = &columns[vertex];
        touched[count] = vertex;
        count += column->last == 0;
        column->count += column->last != tag;
        column->last = tag;
    }
    profiles->touched_count = count;
}

static void fill_child(const Profiles *profiles, Span child, uint16_t tag) {
    Csr a = *profiles->ordered;
    ProfileColumn *columns = profiles->columns;
    float *values = profiles->values;
    uint8_t *children = profiles->children;
    bool outgrows_cache = profiles->touched_count > CACHED_COLUMNS;
    for (uint32_t row = child.begin; row < child.begin + child.size; row++) {
        double share = row_share(&a, row, child);
        for (uint64_t e = a.offsets[row], end = a.offsets[row + 1]; e < end; e++) {
            __builtin_prefetch(columns + csr_column_ahead(&a, e, FAR));
            if (outgrows_cache) {
                uint32_t soon = columns[csr_column_ahead(&a, e, NEAR)].start;
                __builtin_prefetch(values + soon);
                __builtin_prefetch(children + soon);
            }
            ProfileColumn *column = &columns[a.columns[e]];
            column->count += column->last != tag;
            column->last = tag;
            uint32_t at = column->start + column->count - 1;
            values[at] += (float)(share * csr_weight(&a, e));
            children[at] = (uint8_t)(tag - 1);
        }
    }
}

bool profiles_gather(Run *run, Profiles *profiles, const Span *children, uint32_t count) {
    profiles->child_count = count;
    for (uint32_t i = 0; i < count && run_ok(run); i++) {
        count_child(profiles, children[i], (uint16_t)(i + 1));
    }
    size_t total = 0;
    for (uint32_t t = 0; t < profiles->touched_count; t++) {
        ProfileColumn *column = touched_column(profiles, t);
        total += column->count;
        *column = (ProfileColumn){.start = (uint32_t)(total - column->count)};
    }
    if (total > UINT32_MAX) {
        return run_fail(run, ERROR_LIMIT, "the embedding takes at most 2 billion edges; leave it out of `outputs`");
    }
    profiles->values = memory_zeroed(run, total, PROFILES_ENTRY_BYTES);
    if (!profiles->values) {
        return false;
    }
    profiles->children = (uint8_t *)(profiles->values + total);
    for (uint32_t i = 0; i < count && run_ok(run); i++) {
        fill_child(profiles, children[i], (uint16_t)(i + 1));
    }
    return run_ok(run);
}

bool profiles_spread(Run *run, Profiles *profiles, Span span) {
    profiles->whole = memory_zeroed(run, span.size, PROFILES_SPREAD_BYTES);
    profiles->spread = span;
    for (size_t i = 0; profiles->whole && i < span.size; i++) {
        ProfileColumn column = profiles->columns[span.begin + i];
        for (size_t at = column.start; at < column.start + column.count; at++) {
            profiles->whole[i * TILE_LANES + profiles->children[at]] = profiles->values[at];
        }
    }
    return profiles->whole != NULL;
}

void profiles_release(Profiles *profiles) {
    for (uint32_t t = 0; t < profiles->touched_count; t++) {
        *touched_column(profiles, t) = (ProfileColumn){0};
    }
    memory_free(profiles->values);
    memory_free(profiles->whole);
    profiles->values = profiles->whole = NULL;
    profiles->spread = (Span){0};
    profiles->touched_count = 0;
}

// Adds the column's outer product, in whole rows if it is full enough. Only the lower triangle is sure to be right.
KERNEL_INLINE void add_outer_product(const float *values, const uint8_t *children, size_t count, MatrixF out) {
    if (count * 8 < out.stride + 16) {
        for (size_t i = 0; i < count; i++) {
            float *row = matrixf_row(out, children[i]);
            for (size_t j = 0; j <= i; j++) {
                row[children[j]] += values[i] * values[j];
            }
        }
        return;
    }
    for (size_t first = 0, next = 0; next < count; first += TILE_LANES) {
        float lanes[TILE_LANES] = {0};
        size_t lowest = next;
        for (; next < count && children[next] < first + TILE_LANES; next++) {
            lanes[children[next] - first] = values[next];
        }
        for (size_t i = lowest; i < count; i++) {
            floats_add(matrixf_row(out, children[i]) + first, values[i], lanes, TILE_LANES);
        }
    }
}

KERNEL bool profiles_proximity(Run *run, const Profiles *profiles, MatrixF proximity) {
    bool shared = false;
    tile_clear(proximity);
    for (uint32_t t = 0; t < profiles->touched_count && (t % CHECK_EVERY != 0 || run_ok(run)); t++) {
        ProfileColumn column = *touched_column(profiles, t);
        add_outer_product(profiles->values + column.start, profiles->children + column.start, column.count, proximity);
        shared |= column.count > 1;
    }
    for (size_t i = 0; shared && i < proximity.rows; i++) {
        for (size_t j = 0; j < i; j++) {
            matrixf_row(proximity, j)[i] = matrixf_row(proximity, i)[j];
        }
    }
    return shared;
}

KERNEL_INLINE void add_columns(const Profiles *profiles, uint64_t begin, uint64_t end, double share, float *proximity) {
    const Csr a = *profiles->ordered;
    bool outgrows_cache = profiles->touched_count > CACHED_COLUMNS;
    for (uint64_t e = begin; e < end; e++) {
        __builtin_prefetch(profiles->columns + csr_column_ahead(&a, e, FAR));
        if (outgrows_cache) {
            uint32_t soon = profiles->columns[csr_column_ahead(&a, e, NEAR)].start;
            __builtin_prefetch(profiles->values + soon);
            __builtin_prefetch(profiles->children + soon);
        }
        ProfileColumn column = profiles->columns[a.columns[e]];
        const float *values = profiles->values + column.start;
        const uint8_t *children = profiles->children + column.start;
        float value = (float)(share * csr_weight(&a, e));
        for (size_t i = 0; i < column.count; i++) {
            proximity[children[i]] += value * values[i];
        }
    }
}

KERNEL void profiles_compare(const Profiles *profiles, Span child, float *proximity) {
    const Csr *a = profiles->ordered;
    Span spread = profiles->spread;
    float lanes[TILE_LANES] = {0};
    memset(proximity, 0, profiles->child_count * sizeof(float));
    for (uint32_t row = child.begin; row < child.begin + child.size; row++) {
        double share = row_share(a, row, child);
        uint64_t begin = a->offsets[row], end = a->offsets[row + 1], inside = begin, after = begin;
        for (uint64_t e = begin; spread.size > 0 && e < end; e++) {
            inside += a->columns[e] < spread.begin;
            after += a->columns[e] < spread.begin + spread.size;
        }
        add_columns(profiles, begin, inside, share, proximity);
        add_columns(profiles, after, end, share, proximity);
        for (uint64_t e = inside; e < after; e++) {
            const float *column = profiles->whole + (size_t)(a->columns[e] - spread.begin) * TILE_LANES;
            floats_add(lanes, (float)(share * csr_weight(a, e)), column, TILE_LANES);
        }
    }
    for (size_t lane = 0; spread.size > 0 && lane < profiles->child_count; lane++) {
        proximity[lane] += lanes[lane];
    }
}
