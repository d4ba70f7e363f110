// The scan is bound by memory, so each row first gets a quick cosine in its own precision. Only rows that come within
// rounding of the best so far get the exact one, which decides.
#include "server/tables/similar.h"

#include "core/base/parallel.h"
#include "core/base/simd.h"
#include "core/base/util.h"
#include "server/tables/gne_tables.h"

#include <math.h>
#include <stdlib.h>

enum { CHUNKS_PER_BLOCK = 2, LANES = 16 };
static const double QUICK_ERROR = 1e-4;

bool vectors_find(const Bundle *result, Vectors *out) {
    const Array *factors = bundle_find(result, "factors");
    const Array *array = factors ? factors : result_features(result);
    if (array) {
        *out = (Vectors){result, array, factors != NULL, array->row_bytes / (factors ? sizeof(double) : sizeof(float))};
    }
    return array != NULL;
}

static void widen(const Vectors *vectors, const void *row, double *out) {
    for (size_t i = 0; i < vectors->width; i++) {
        out[i] = vectors->doubles ? ((const double *)row)[i] : ((const float *)row)[i];
    }
}

double *vectors_row(Scratch *scratch, const Vectors *vectors, uint32_t row) {
    Cursor cursor = {.bundle = vectors->bundle, .array = vectors->array, .keep = true};
    const void *stored = cursor_row(&cursor, row);
    double *wide = stored ? scratch_alloc(scratch, vectors->width, sizeof *wide) : NULL;
    if (wide) {
        widen(vectors, stored, wide);
    }
    cursor_close(&cursor);
    return wide;
}

KERNEL Closeness vectors_compare(const double *a, const double *b, size_t width) {
    double dot = 0;
    double aa = 0;
    double bb = 0;
#pragma omp simd reduction(+ : dot, aa, bb)
    for (size_t i = 0; i < width; i++) {
        dot += a[i] * b[i];
        aa += a[i] * a[i];
        bb += b[i] * b[i];
    }
    double lengths = sqrt(aa) * sqrt(bb);
    return (Closeness){dot, lengths > 0 ? MAX(-1, MIN(dot / lengths, 1)) : 0};
}

typedef struct {
    double score;
    uint32_t row;
} Match;

static int best_first(const void *left, const void *right) {
    const Match *a = left;
    const Match *b = right;
    return a->score != b->score ? (a->score < b->score) - (a->score > b->score) : (a->row > b->row) - (a->row < b->row);
}

static int rising(const void *a, const void *b) {
    return (*(const uint32_t *)a > *(const uint32_t *)b) - (*(const uint32_t *)a < *(const uint32_t *)b);
}

// One thread's candidates: when 2k have gathered, the worse half goes and the bar rises.
typedef struct {
    Match *matches;
    size_t count;
    double bar;
    double *wide;
} Shortlist;

typedef struct {
    const Vectors *vectors;
    const double *query;
    const float *narrow_query; // of length 1, like every row of floats
    uint32_t row;
    size_t k;
    const uint32_t *excluded;
    size_t excluded_count;
    Shortlist *lists;
} Search;

static void trim(Shortlist *list, size_t k) {
    qsort(list->matches, list->count, sizeof(Match), best_first);
    if (list->count >= k) {
        list->count = k;
        list->bar = list->matches[k - 1].score;
    }
}

static void consider(const Search *search, Shortlist *list, uint32_t row, const void *values) {
    widen(search->vectors, values, list->wide);
    double score = vectors_compare(search->query, list->wide, search->vectors->width).cosine;
    // A thread meets rows in rising order, so one that only ties the bar loses.
    if (score > list->bar && row != search->row &&
        !(search->excluded_count && bsearch(&row, search->excluded, search->excluded_count, sizeof row, rising))) {
        list->matches[list->count++] = (Match){score, row};
        if (list->count == 2 * search->k) {
            trim(list, search->k);
        }
    }
}

KERNEL static void scan_floats(const Search *search, Shortlist *list, size_t first, size_t count, const float *rows) {
    size_t width = search->vectors->width;
    const float *query = search->narrow_query;
    for (size_t row = 0; row < count; row++, rows += width) {
        float dot = 0;
#pragma omp simd reduction(+ : dot) simdlen(LANES)
        for (size_t i = 0; i < width; i++) {
            dot += query[i] * rows[i];
        }
        if (dot > list->bar - QUICK_ERROR) {
            consider(search, list, (uint32_t)(first + row), rows);
        }
    }
}

static void scan_block(void *context, size_t begin, size_t end, unsigned slot) {
    const Search *search = context;
    const Vectors *vectors = search->vectors;
    Shortlist list = search->lists[slot];
    Cursor cursor = {.bundle = vectors->bundle, .array = vectors->array, .keep = true};
    for (const void *rows = NULL; begin < end && (rows = cursor_row(&cursor, begin)); begin += cursor.count) {
        if (!vectors->doubles) {
            scan_floats(search, &list, begin, cursor.count, rows);
        }
        for (size_t row = 0; vectors->doubles && row < cursor.count; row++) {
            consider(search, &list, (uint32_t)(begin + row), (const double *)rows + row * vectors->width);
        }
    }
    cursor_close(&cursor);
    search->lists[slot] = list;
}

static bool prepare(Scratch *scratch, Search *search, Match *matches) {
    size_t width = search->vectors->width;
    unsigned slots = parallel_slots(scratch->run);
    search->query = vectors_row(scratch, search->vectors, search->row);
    search->lists = scratch_alloc(scratch, slots, sizeof *search->lists);
    float *narrow = scratch_alloc(scratch, width, sizeof *narrow);
    if (!search->query || !search->lists || !narrow) {
        return false;
    }
    for (size_t i = 0; !search->vectors->doubles && i < width; i++) {
        narrow[i] = (float)search->query[i];
    }
    search->narrow_query = narrow;
    for (size_t slot = 0; slot < slots; slot++) {
        search->lists[slot] =
            (Shortlist){matches + slot * 2 * search->k, 0, -INFINITY, scratch_alloc(scratch, width, sizeof(double))};
    }
    return run_ok(scratch->run);
}

bool table_keep_similar(Table *table, const Vectors *vectors, uint32_t row, size_t k, const uint32_t *excluded,
                        size_t excluded_count) {
    Run *run = table->scratch.run;
    Scratch scratch = {.run = run};
    k = MIN(k, vectors->array->rows);
    Search search = {.vectors = vectors, .row = row, .k = k, .excluded = excluded, .excluded_count = excluded_count};
    Shortlist all = {.matches = scratch_alloc(&scratch, parallel_slots(run), 2 * k * sizeof(Match))};
    uint32_t *rows = scratch_alloc(&table->scratch, k, sizeof *rows);
    double *scores = scratch_alloc(&table->scratch, k, sizeof *scores);
    bool ok = all.matches && rows && scores && prepare(&scratch, &search, all.matches) &&
              parallel_for(run, vectors->array->rows, CHUNKS_PER_BLOCK * array_chunk_rows(vectors->array), scan_block,
                           &search);
    if (ok) {
        for (size_t slot = 0; slot < parallel_slots(run); slot++) {
            memmove(all.matches + all.count, search.lists[slot].matches, search.lists[slot].count * sizeof(Match));
            all.count += search.lists[slot].count;
        }
        trim(&all, k);
        for (size_t i = 0; i < all.count; i++) {
            rows[i] = all.matches[i].row;
            scores[i] = all.matches[i].score;
        }
        table->selection = rows;
        table->total = all.count;
    }
    scratch_free(&scratch);
    return ok && table_add(table, (Column){"score", double_at_position, .context = scores});
}
