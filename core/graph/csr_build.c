// Building rows from arcs in any order. Arcs are first scattered into buckets of neighbouring rows, each small enough
// for the cache, and every bucket then becomes its rows. Both steps keep the order of the input.
#include "core/graph/csr.h"

#include "core/base/parallel.h"
#include "core/base/sort.h"
#include "core/base/util.h"

#include <string.h>

enum { MAX_BUCKETS = 1024, BUCKET_ARCS = 1 << 14, MAX_PIECES = 256, SMALLEST_PIECE = 1 << 16, BATCH = 1024 };

typedef struct Build Build;
struct Build {
    // Gives some of the arcs from `begin`, at least one and none from `end` on.
    ArcList (*fetch)(const Build *build, size_t begin, size_t end, Arc batch[BATCH]);
    const Csr *matrix;
    const ArcList *lists;
    const uint64_t *list_begin;
    size_t list_count;

    size_t total;
    bool weighted;
    bool merge; // rows need sorting, and may have repeats
    Repeats repeats;

    unsigned shift;
    size_t buckets, piece;
    uint64_t *cursors; // pieces × buckets
    uint64_t bucket_begin[MAX_BUCKETS + 1], bucket_size[MAX_BUCKETS];
    Arc *arcs;
    double *weights;
    Csr *out;
    _Atomic uint64_t kept_repeats;
};

static ArcList fetch_listed(const Build *build, size_t begin, size_t end, Arc batch[BATCH]) {
    (void)batch;
    size_t low = last_at_most(build->list_begin, build->list_count, begin);
    ArcList list = build->lists[low];
    size_t skip = begin - build->list_begin[low];
    return (ArcList){list.arcs + skip, list.weights ? list.weights + skip : NULL, MIN(list.count - skip, end - begin)};
}

static ArcList fetch_reversed(const Build *build, size_t begin, size_t end, Arc batch[BATCH]) {
    const Csr *a = build->matrix;
    end = MIN(end, begin + BATCH);
    size_t entry = begin;
    for (uint32_t row = csr_row_of(a, begin); entry < end; row++) {
        for (size_t stop = MIN(end, a->offsets[row + 1]); entry < stop; entry++) {
            batch[entry - begin] = (Arc){a->columns[entry], row};
        }
    }
    return (ArcList){batch, a->weights ? a->weights + begin : NULL, end - begin};
}

// Counts a piece's arcs by bucket or, once there is room for them, moves them.
static void scatter_piece(void *context, size_t begin, size_t end, unsigned slot) {
    (void)slot;
    const Build *build = context;
    uint64_t *cursors = build->cursors + begin / build->piece * build->buckets;
    unsigned shift = build->shift;
    Arc *arcs = build->arcs;
    double *weights = build->weights;
    Arc batch[BATCH];
    while (begin < end) {
        ArcList list = build->fetch(build, begin, end, batch);
        for (size_t i = 0; i < list.count; i++) {
            uint64_t place = cursors[list.arcs[i].source >> shift]++;
            if (arcs) {
                arcs[place] = list.arcs[i];
            }
            if (weights) {
                weights[place] = list.weights ? list.weights[i] : 1;
            }
        }
        begin += list.count;
    }
}

static void place_pieces(Build *build) {
    size_t pieces = parallel_blocks(build->total, build->piece);
    uint64_t place = 0;
    for (size_t bucket = 0; bucket < build->buckets; bucket++) {
        build->bucket_begin[bucket] = place;
        for (size_t piece = 0; piece < pieces; piece++) {
            uint64_t *cursor = &build->cursors[piece * build->buckets + bucket];
            uint64_t count = *cursor;
            *cursor = place;
            place += count;
        }
    }
    build->bucket_begin[build->buckets] = place;
}

// Sorts the row in [begin, end), and rewrites it from `to` with its repeats merged. Returns its new end. Repeats
// without weights are only counted, since they need weights to be added up in.
static uint64_t merge_row(const Build *build, uint64_t begin, uint64_t end, uint64_t to, uint64_t *kept_repeats) {
    uint32_t *columns = build->out->columns;
    double *weights = build->out->weights;
    if (weights) {
        sort_weighted(columns + begin, weights + begin, end - begin);
    } else {
        sort_u32(columns + begin, end - begin);
    }
    if (build->repeats == REPEATS_KEEP) {
        return end;
    }
    if (!weights && build->repeats == REPEATS_ADD) {
        for (uint64_t entry = begin + 1; entry < end; entry++) {
            *kept_repeats += columns[entry] == columns[entry - 1];
        }
        return end;
    }
    uint64_t first = to;
    for (uint64_t entry = begin; entry < end; entry++) {
        bool repeat = to > first && columns[to - 1] == columns[entry];
        if (weights) {
            weights[to - repeat] = weights[entry] + (repeat ? weights[to - 1] : 0);
        }
        columns[to - repeat] = columns[entry];
        to += !repeat;
    }
    return to;
}

static void fill_bucket(void *context, size_t bucket, size_t end, unsigned slot) {
    (void)end;
    (void)slot;
    Build *build = context;
    Csr *out = build->out;
    size_t first_row = bucket << build->shift;
    size_t last_row = MIN(first_row + ((size_t)1 << build->shift), out->rows);
    uint64_t *ends = out->offsets + 1;
    uint64_t begin = build->bucket_begin[bucket];
    memset(ends + first_row, 0, (last_row - first_row) * sizeof *ends);
    for (uint64_t i = begin; i < build->bucket_begin[bucket + 1]; i++) {
        ends[build->arcs[i].source]++;
    }
    uint64_t place = begin;
    for (size_t row = first_row; row < last_row; row++) {
        uint64_t length = ends[row];
        ends[row] = place;
        place += length;
    }
    for (uint64_t i = begin; i < build->bucket_begin[bucket + 1]; i++) {
        uint64_t entry = ends[build->arcs[i].source]++;
        out->columns[entry] = build->arcs[i].target;
        if (out->weights) {
            out->weights[entry] = build->weights[i];
        }
    }
    if (build->merge) {
        uint64_t kept_repeats = 0;
        place = begin;
        for (size_t row = first_row, from = begin; row < last_row; row++) {
            place = merge_row(build, from, ends[row], place, &kept_repeats);
            from = ends[row];
            ends[row] = place;
        }
        build->kept_repeats += kept_repeats;
    }
    build->bucket_size[bucket] = place - begin;
}

static void close_gaps(const Build *build) {
    Csr *out = build->out;
    uint64_t place = 0;
    for (size_t bucket = 0; bucket < build->buckets; bucket++) {
        uint64_t from = build->bucket_begin[bucket];
        uint64_t size = build->bucket_size[bucket];
        if (from != place) {
            memmove(out->columns + place, out->columns + from, size * sizeof *out->columns);
            if (out->weights) {
                memmove(out->weights + place, out->weights + from, size * sizeof *out->weights);
            }
            for (size_t row = bucket << build->shift; row < MIN((bucket + 1) << build->shift, out->rows); row++) {
                out->offsets[row + 1] -= from - place;
            }
        }
        place += size;
    }
}

// Gives a matrix without weights the number of each entry's repeats as its weight.
static bool weigh_repeats(Run *run, Csr *a, uint64_t distinct) {
    a->weights = memory_zeroed(run, distinct, sizeof *a->weights);
    if (!a->weights) {
        return false;
    }
    uint64_t to = 0;
    uint64_t entry = 0;
    for (size_t row = 0; row < a->rows; row++) {
        for (; entry < a->offsets[row + 1]; entry++) {
            to += to == a->offsets[row] || a->columns[to - 1] != a->columns[entry];
            a->columns[to - 1] = a->columns[entry];
            a->weights[to - 1]++;
        }
        a->offsets[row + 1] = to;
    }
    return true;
}

bool csr_trim(Run *run, Csr *a) {
    uint32_t *columns = memory_resize(run, a->columns, csr_entries(a), sizeof *columns);
    a->columns = columns ? columns : a->columns;
    double *weights = a->weights ? memory_resize(run, a->weights, csr_entries(a), sizeof *weights) : NULL;
    a->weights = weights ? weights : a->weights;
    return run_ok(run);
}

// Puts the arcs in their buckets, in `scratch`.
static bool scatter(Scratch *scratch, Build *build, uint32_t rows) {
    size_t wanted = MIN(MAX_BUCKETS, 1 + build->total / BUCKET_ARCS);
    while (parallel_blocks(rows, (size_t)1 << build->shift) > wanted) {
        build->shift++;
    }
    build->buckets = parallel_blocks(rows, (size_t)1 << build->shift);
    build->piece = MAX(SMALLEST_PIECE, parallel_blocks(build->total, MAX_PIECES));
    size_t pieces = parallel_blocks(build->total, build->piece);
    build->cursors = scratch_zeroed(scratch, pieces * build->buckets, sizeof(uint64_t));
    if (parallel_for(scratch->run, build->total, build->piece, scatter_piece, build)) {
        place_pieces(build);
    }
    build->arcs = scratch_alloc(scratch, build->total, sizeof(Arc));
    build->weights = build->weighted ? scratch_alloc(scratch, build->total, sizeof(double)) : NULL;
    return parallel_for(scratch->run, build->total, build->piece, scatter_piece, build);
}

static bool fill_rows(Run *run, Build *build, uint32_t rows) {
    SCOPED(scratch_free) Scratch scratch = {.run = run};
    Csr *out = build->out;
    if (!scatter(&scratch, build, rows) || !csr_new(run, rows, build->total, build->weighted, out)) {
        return false;
    }
    out->offsets[0] = 0;
    if (!parallel_for(run, build->buckets, 1, fill_bucket, build) || !build->merge) {
        return run_ok(run);
    }
    scratch_free(&scratch);
    close_gaps(build);
    return (build->kept_repeats == 0 || weigh_repeats(run, out, csr_entries(out) - build->kept_repeats)) &&
           csr_trim(run, out);
}

bool csr_from_arcs(Run *run, uint32_t rows, const ArcList *lists, size_t list_count, Repeats repeats, Csr *out) {
    *out = (Csr){0};
    SCOPED(scratch_free) Scratch scratch = {.run = run};
    uint64_t *list_begin = scratch_alloc(&scratch, list_count, sizeof *list_begin);
    Build build = {.fetch = fetch_listed,
                   .lists = lists,
                   .list_begin = list_begin,
                   .list_count = list_count,
                   .merge = true,
                   .repeats = repeats,
                   .out = out};
    for (size_t i = 0; list_begin && i < list_count; i++) {
        list_begin[i] = build.total;
        build.total += lists[i].count;
        build.weighted |= lists[i].weights && repeats != REPEATS_ONCE;
    }
    return list_begin && csr_keep_if(fill_rows(run, &build, rows), out);
}

bool csr_transpose(Run *run, const Csr *a, Csr *out) {
    *out = (Csr){0};
    Build build = {
        .fetch = fetch_reversed, .matrix = a, .total = csr_entries(a), .weighted = a->weights != NULL, .out = out};
    return csr_keep_if(fill_rows(run, &build, a->rows), out);
}

void csr_rehearse_transpose(Scratch *holder, CsrShape a) {
    SCOPED(scratch_free) Scratch scratch = {.run = holder->run};
    scatter(&scratch, &(Build){.total = a.entries, .weighted = a.weighted}, a.rows);
    csr_rehearse(holder, a);
}
