// The scan is bound by memory, so it reads a cached sketch of each chunk: its rows at length 1, in 16 bits. Only rows
// whose sketch comes within rounding of the best so far get the exact cosine, which decides.
#include "server/tables/similar.h"

#include "core/base/parallel.h"
#include "core/base/simd.h"
#include "core/base/util.h"
#include "server/tables/gne_tables.h"

#include <math.h>
#include <stdlib.h>

enum { CHUNKS_PER_BLOCK = 4, SKETCH_ONE = INT16_MAX };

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
    const int16_t *sketched_query;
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

KERNEL static void sketch_row(const double *row, size_t width, int16_t *out) {
    double length = sqrt(vectors_compare(row, row, width).dot);
    double scale = length > 0 ? SKETCH_ONE / length : 0;
    for (size_t i = 0; i < width; i++) {
        out[i] = (int16_t)(row[i] * scale);
    }
}

// One chunk's turn on one thread.
typedef struct {
    const Search *search;
    Shortlist list;
    Cursor cursor;
    size_t first, count;
} Scan;

static bool sketch_chunk(void *context, void *sketch) {
    Scan *scan = context;
    const Vectors *vectors = scan->search->vectors;
    const char *rows = cursor_row(&scan->cursor, scan->first);
    for (size_t row = 0; rows && row < scan->count; row++) {
        widen(vectors, rows + row * vectors->array->row_bytes, scan->list.wide);
        sketch_row(scan->list.wide, vectors->width, (int16_t *)sketch + row * vectors->width);
    }
    return rows != NULL;
}

// A sketch is within √width of its row, so a product of two is within twice that of the cosine, both in its units.
static int64_t least_product(double bar, size_t width) {
    return bar < -1 ? INT64_MIN : (int64_t)((bar * SKETCH_ONE - 2 * sqrt((double)width) - 1) * SKETCH_ONE);
}

KERNEL static void scan_sketch(Scan *scan, const int16_t *sketch) {
    size_t width = scan->search->vectors->width;
    const int16_t *query = scan->search->sketched_query;
    int64_t least = least_product(scan->list.bar, width);
    for (size_t row = scan->first; row < scan->first + scan->count; row++, sketch += width) {
        int32_t product = 0;
        for (size_t i = 0; i < width; i++) {
            product += query[i] * sketch[i];
        }
        const void *values = product >= least ? cursor_row(&scan->cursor, row) : NULL;
        if (values) {
            consider(scan->search, &scan->list, (uint32_t)row, values);
            least = least_product(scan->list.bar, width);
        }
    }
}

static void scan_block(void *context, size_t begin, size_t end, unsigned slot) {
    const Search *search = context;
    const Vectors *vectors = search->vectors;
    const Bundle *bundle = vectors->bundle;
    size_t chunk_rows = array_chunk_rows(vectors->array);
    Scan scan = {search, search->lists[slot], .cursor = {.bundle = bundle, .array = vectors->array, .keep = true}};
    for (scan.first = begin; scan.first < end && run_ok(bundle->run); scan.first += chunk_rows) {
        scan.count = MIN(chunk_rows, end - scan.first);
        CacheEntry *sketch = cache_get(bundle->cache, bundle->run,
                                       (CacheKey){bundle->id, KEY_SKETCH, (int32_t)(scan.first / chunk_rows)},
                                       scan.count * vectors->width * sizeof(int16_t), true, sketch_chunk, &scan);
        if (sketch) {
            scan_sketch(&scan, cache_data(sketch));
        }
        cache_release(bundle->cache, sketch);
    }
    cursor_close(&scan.cursor);
    search->lists[slot] = scan.list;
}

static bool prepare(Scratch *scratch, Search *search, Match *matches) {
    size_t width = search->vectors->width;
    unsigned slots = parallel_slots(scratch->run);
    search->query = vectors_row(scratch, search->vectors, search->row);
    search->lists = scratch_alloc(scratch, slots, sizeof *search->lists);
    int16_t *sketch = scratch_alloc(scratch, width, sizeof *sketch);
    if (!search->query || !search->lists || !sketch) {
        return false;
    }
    sketch_row(search->query, width, sketch);
    search->sketched_query = sketch;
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
