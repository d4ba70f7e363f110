// Each vertex's probability of each role. In a graph with clear roles most vertices are sure of theirs, and all those
// of one role share a row, which stays in the cache. Only the others, the soft ones, have rows of their own.
//
// The vertices fall into a few waves, which are rewritten one at a time: new rows go to a spare segment, and then take
// the place of the wave's old ones.
#pragma once

#include "core/base/simd.h"
#include "core/base/util.h"
#include "core/linalg/matrix.h"

// Vertices are handled TILE at a time. Rows are padded with zeros to a multiple of WIDTH_STEP.
enum { TILE = 128, WIDTH_STEP = 8, MOST_WAVES = 8 };

typedef struct {
    size_t rows, width, wave_rows;
    uint32_t *places; // by vertex: where its row is, in steps of WIDTH_STEP floats
    float *floats;    // a row for each role, then the segments
    uint32_t role_step, first_soft;
    uint32_t segments[MOST_WAVES], spare; // their places
    uint32_t *next;                       // the new places of the wave in hand
    _Atomic uint32_t filled;              // of the spare segment
} Shares;

static inline size_t shares_width(size_t roles) {
    return roundup(roles, WIDTH_STEP);
}

// Room for `capacity` roles. Check run_ok.
void shares_init(Scratch *scratch, size_t rows, uint32_t capacity, Shares *out);

// Makes each vertex sure of its label.
bool shares_start(Run *run, Shares *shares, const uint32_t *labels, uint32_t roles);

KERNEL_INLINE bool shares_is_soft(const Shares *shares, uint32_t place) {
    return place >= shares->first_soft;
}

KERNEL_INLINE uint32_t shares_sure_role(const Shares *shares, uint32_t place) {
    return place / shares->role_step;
}

KERNEL_INLINE uint32_t shares_sure_place(const Shares *shares, uint32_t role) {
    return role * shares->role_step;
}

KERNEL_INLINE float *shares_at(const Shares *shares, uint32_t place) {
    return shares->floats + (size_t)place * WIDTH_STEP;
}

// For sparse_gather_rowsf, with `places`.
static inline MatrixF shares_table(const Shares *shares) {
    return (MatrixF){shares->floats, shares->rows * (shares->width / WIDTH_STEP), shares->width, WIDTH_STEP};
}

// Copies the soft rows of `count` vertices from `first` into `space`, in order.
MatrixF shares_copy_soft(const Shares *shares, size_t first, size_t count, float *space);

// Gives up to TILE new rows their places, and returns those that are soft, in order. Threads may call this at once.
MatrixF shares_keep(Shares *shares, MatrixF rows, uint32_t *places);

// Replaces the places of the wave that begins at `first` by `next`.
bool shares_commit(Run *run, Shares *shares, size_t first);
