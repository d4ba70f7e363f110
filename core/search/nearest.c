#include "core/search/nearest.h"

#include "core/base/parallel.h"
#include "core/base/simd.h"

#include <math.h>
#include <stdlib.h>

enum { SKETCH_ONE = INT16_MAX };

// One thread's candidates: when 2k have gathered, the worse half goes and the bar rises.
typedef struct {
    _Alignas(64) Match *matches;
    size_t count;
    Match bar;
    double *wide;
} Shortlist;

struct Nearest {
    double *query;
    int16_t *sketched_query;
    uint32_t row;
    size_t k;
    Members excluded;
    unsigned slots;
    Shortlist *lists;
    const uint8_t *marks;
    uint8_t wanted;
};

static int best_first(const void *left, const void *right) {
    const Match *a = left;
    const Match *b = right;
    return a->score != b->score ? (a->score < b->score) - (a->score > b->score) : (a->row > b->row) - (a->row < b->row);
}

static int rising(const void *a, const void *b) {
    return (*(const uint32_t *)a > *(const uint32_t *)b) - (*(const uint32_t *)a < *(const uint32_t *)b);
}

static void trim(Shortlist *list, size_t k) {
    qsort(list->matches, list->count, sizeof(Match), best_first);
    if (list->count >= k) {
        list->count = k;
        list->bar = list->matches[k - 1];
    }
}

static void consider(const Stretch *stretch, Shortlist *list, uint32_t row) {
    const Nearest *nearest = stretch->nearest;
    Members excluded = nearest->excluded;
    if (row == nearest->row || (nearest->marks && nearest->marks[row] != nearest->wanted) ||
        !vectors_widen(&stretch->vectors, row, list->wide)) {
        return;
    }
    Match match = {vectors_compare(nearest->query, list->wide, stretch->vectors.width).cosine, row};
    if (best_first(&match, &list->bar) < 0 &&
        !(excluded.count && bsearch(&row, excluded.vertices, excluded.count, sizeof row, rising))) {
        list->matches[list->count++] = match;
        if (list->count == 2 * nearest->k) {
            trim(list, nearest->k);
        }
    }
}

KERNEL static void sketch_row(const double *row, size_t width, int16_t *out) {
    double length = sqrt(vectors_compare(row, row, width).dot);
    double scale = length > 0 ? SKETCH_ONE / length : 0;
    for (size_t i = 0; i < width; i++) {
        out[i] = (int16_t)(row[i] * scale);
    }
}

bool nearest_sketch(const Stretch *stretch, int16_t *out) {
    double *wide = stretch->nearest->lists[stretch->slot].wide;
    size_t width = stretch->vectors.width;
    size_t done = 0;
    for (; done < stretch->count && vectors_widen(&stretch->vectors, stretch->first + done, wide); done++) {
        sketch_row(wide, width, out + done * width);
    }
    return done == stretch->count;
}

// A sketch is within √width of its row, so a product of two is within twice that of the cosine, both in its units.
static int64_t least_product(double bar, size_t width) {
    return bar < -1 ? INT64_MIN : (int64_t)((bar * SKETCH_ONE - 2 * sqrt((double)width) - 1) * SKETCH_ONE);
}

KERNEL void nearest_scan(const Stretch *stretch, const int16_t *sketch) {
    Shortlist *list = &stretch->nearest->lists[stretch->slot];
    size_t width = stretch->vectors.width;
    const int16_t *query = stretch->nearest->sketched_query;
    int64_t least = least_product(list->bar.score, width);
    for (size_t row = stretch->first, end = row + stretch->count; row < end; row++, sketch += width) {
        int32_t product = 0;
        for (size_t i = 0; i < width; i++) {
            product += query[i] * sketch[i];
        }
        if (product >= least) {
            consider(stretch, list, (uint32_t)row);
            least = least_product(list->bar.score, width);
        }
    }
}

Nearest *nearest_start(Scratch *scratch, const Vectors *vectors, uint32_t row, size_t k, Members excluded) {
    size_t width = vectors->width;
    unsigned slots = parallel_slots(scratch->run);
    Nearest *nearest = scratch_alloc(scratch, 1, sizeof *nearest);
    double *query = scratch_alloc(scratch, width, sizeof *query);
    int16_t *sketch = scratch_alloc(scratch, width, sizeof *sketch);
    Shortlist *lists = scratch_alloc(scratch, slots, sizeof *lists);
    Match *matches = scratch_alloc(scratch, slots, 2 * k * sizeof *matches);
    if (!nearest || !query || !sketch || !lists || !matches || !vectors_widen(vectors, row, query)) {
        return NULL;
    }
    sketch_row(query, width, sketch);
    for (size_t slot = 0; slot < slots; slot++) {
        lists[slot] =
            (Shortlist){matches + slot * 2 * k, 0, {-INFINITY, 0}, scratch_alloc(scratch, width, sizeof(double))};
    }
    *nearest = (Nearest){query, sketch, row, k, excluded, slots, .lists = lists};
    return run_ok(scratch->run) ? nearest : NULL;
}

void nearest_restrict(Nearest *nearest, const uint8_t *marks, uint8_t wanted) {
    nearest->marks = marks;
    nearest->wanted = wanted;
}

const Match *nearest_finish(Nearest *nearest, size_t *count) {
    Shortlist *all = nearest->lists;
    for (const Shortlist *list = all + 1; list < all + nearest->slots; list++) {
        memmove(all->matches + all->count, list->matches, list->count * sizeof(Match));
        all->count += list->count;
    }
    trim(all, nearest->k);
    *count = all->count;
    return all->matches;
}
