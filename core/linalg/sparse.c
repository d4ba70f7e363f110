#include "core/linalg/sparse.h"

#include "core/base/parallel.h"
#include "core/base/simd.h"
#include "core/base/util.h"

#include <string.h>

enum { WIDEST_PANEL = 72, ALIGNED_PANEL = 64, CACHE_LINE = 64, CACHE_BYTES = 2 << 20, BLOCK_ENTRIES = 1 << 14 };

// How far ahead rows of x are fetched: enough cache lines in flight to cover the latency of memory.
enum { PREFETCH_LINES = 384, LEAST_DISTANCE = 16 };

// The widths that have a loop of their own, rising.
#define PANEL_WIDTHS(each) \
    each(1) each(2) each(4) each(8) each(12) each(16) each(24) each(32) each(40) each(48) each(56) each(64) each(72)

// The narrowest panel that covers the remaining columns, which may redo a few; failing that, the widest that fits.
static size_t panel_width(size_t remaining, size_t columns) {
#define LISTED(constant) constant,
    static const size_t WIDTHS[] = {PANEL_WIDTHS(LISTED)};
    if (remaining > WIDEST_PANEL) {
        return ALIGNED_PANEL;
    }
    size_t i = 0;
    while (WIDTHS[i] < remaining && i + 1 < COUNT_OF(WIDTHS) && WIDTHS[i + 1] <= columns) {
        i++;
    }
    return WIDTHS[i];
}

KERNEL_INLINE size_t place_of(const uint32_t *places, uint32_t column) {
    return places ? places[column] : column;
}

#define Real double
#define View Matrix
#define NAME(name) name
#include "core/linalg/sparse_template.h"

#define Real float
#define View MatrixF
#define NAME(name) name##f
#include "core/linalg/sparse_template.h"

KERNEL void sparse_gather_rowsf(const Csr *a, size_t first, const uint32_t *places, MatrixF x, MatrixF y) {
    multiply_rowsf(a, first, places, x, y);
}
