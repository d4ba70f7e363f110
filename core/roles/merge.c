#include "core/roles/merge.h"

#include "core/base/parallel.h"
#include "core/base/util.h"
#include "core/linalg/elementary.h"

enum { BLOCK_LOGARITHMS = 1 << 16 };
// A merge changes the loss of every other pair a little. All are worked out afresh when this share of roles is left.
static const double REFRESH_SHARE = 0.85;
static const double OPPOSED = 0.6; // the difference between two clusters' shares of edges that go out

typedef struct {
    uint32_t name, family;
    double facts[FACTS];
    double out, in;
    double own; // Σ x log x over its row and its column
} Cluster;

// The live clusters are the first `count`; the last takes the place of one that merges away.
typedef struct {
    const Model *model;
    size_t count;
    Cluster *clusters;
    Matrix sent, taken; // the counts between clusters, and their transpose
    Matrix loss;        // by pair
} Merger;

KERNEL_INLINE double x_log_x(double x) {
    return x * vector_log(x);
}

KERNEL_INLINE double pooled(double x, double y) {
    return x_log_x(x + y) - x_log_x(x) - x_log_x(y);
}

KERNEL static void measure_clusters(Merger *merger) {
    for (size_t r = 0; r < merger->count; r++) {
        const double *sent = matrix_row(merger->sent, r), *taken = matrix_row(merger->taken, r);
        double own = 0, out = 0, in = 0;
#pragma omp simd reduction(+ : own, out, in)
        for (size_t t = 0; t < merger->count; t++) {
            own += x_log_x(sent[t]) + x_log_x(taken[t]);
            out += sent[t];
            in += taken[t];
        }
        merger->clusters[r].own = own;
        merger->clusters[r].out = out;
        merger->clusters[r].in = in;
    }
}

KERNEL_INLINE double facts_loss(const Model *model, const double *a, const double *b) {
    double loss = pooled(a[FACT_SENDS] + a[FACT_TAKES], b[FACT_SENDS] + b[FACT_TAKES]) -
                  pooled(a[FACT_SENDS], b[FACT_SENDS]) - pooled(a[FACT_TAKES], b[FACT_TAKES]);
    double size_a = a[FACT_ONE] + 1e-9, size_b = b[FACT_ONE] + 1e-9;
    for (size_t trait = FIRST_TRAIT; trait <= LAST_TRAIT; trait++) {
        double gap = a[trait] / size_a - b[trait] / size_b;
        loss += model->precision[trait] * gap * gap * size_a * size_b / (size_a + size_b) / 2;
    }
    return loss;
}

KERNEL static double fit_lost(const Merger *merger, size_t r, size_t s) {
    const double *sent_r = matrix_row(merger->sent, r), *taken_r = matrix_row(merger->taken, r);
    const double *sent_s = matrix_row(merger->sent, s), *taken_s = matrix_row(merger->taken, s);
    const Cluster *a = &merger->clusters[r], *b = &merger->clusters[s];
    double joint = 0;
#pragma omp simd reduction(+ : joint)
    for (size_t t = 0; t < merger->count; t++) {
        joint += x_log_x(sent_r[t] + sent_s[t]) + x_log_x(taken_r[t] + taken_s[t]);
    }
    // The sum above pooled the pair's own four counts by rows and by columns, and they become one.
    double corner = pooled(sent_r[r] + sent_s[r], sent_r[s] + sent_s[s]) - pooled(sent_r[r], sent_r[s]) -
                    pooled(sent_s[r], sent_s[s]);
    return a->own + b->own - joint - corner + pooled(a->out, b->out) + pooled(a->in, b->in) +
           facts_loss(merger->model, a->facts, b->facts);
}

static double labels_saved(const Merger *merger, size_t r, size_t s) {
    return pooled(merger->clusters[r].facts[FACT_ONE], merger->clusters[s].facts[FACT_ONE]);
}

// The likelihood sees nothing lost in joining sources to sinks, since their edges never meet in one count. Yet they
// could not be less alike, so such a merge is put off as if all their edges were at stake. Without that, a food web
// that is asked for three roles misses its levels half of the time.
static double opposition(const Cluster *a, const Cluster *b) {
    bool opposed = fabs(a->out * b->in - a->in * b->out) > OPPOSED * (a->out + a->in) * (b->out + b->in);
    return opposed ? pooled(a->out + a->in, b->out + b->in) : 0;
}

static void price_pair(const Merger *merger, size_t r, size_t s) {
    double loss = INFINITY;
    if (merger->clusters[r].family == merger->clusters[s].family) {
        loss = opposition(&merger->clusters[r], &merger->clusters[s]) + fit_lost(merger, r, s) -
               (merger->model->net_merges ? labels_saved(merger, r, s) : 0);
    }
    matrix_row(merger->loss, r)[s] = matrix_row(merger->loss, s)[r] = loss;
}

static void price_rows(void *context, size_t begin, size_t end, unsigned slot) {
    (void)slot;
    for (size_t r = begin; r < end; r++) {
        for (size_t s = 0; s < r; s++) {
            price_pair(context, r, s);
        }
    }
}

static bool price_all(Run *run, Merger *merger) {
    return parallel_for(run, merger->count, 1 + BLOCK_LOGARITHMS / (1 + merger->count * merger->count), price_rows,
                        merger);
}

// False if no two clusters share a family.
static bool cheapest_pair(const Merger *merger, size_t *kept, size_t *gone) {
    double least = INFINITY;
    *kept = 0;
    *gone = 1;
    for (size_t r = 1; r < merger->count; r++) {
        const double *loss = matrix_row(merger->loss, r);
        for (size_t s = 0; s < r; s++) {
            if (loss[s] < least) {
                least = loss[s];
                *kept = s;
                *gone = r;
            }
        }
    }
    return least < INFINITY;
}

static void fold(Matrix m, size_t count, size_t kept, size_t gone) {
    for (size_t t = 0; t < count; t++) {
        matrix_row(m, kept)[t] += matrix_row(m, gone)[t];
        matrix_row(m, gone)[t] = matrix_row(m, count - 1)[t];
    }
    for (size_t t = 0; t + 1 < count; t++) {
        double *row = matrix_row(m, t);
        row[kept] += row[gone];
        row[gone] = row[count - 1];
    }
}

// Leaves the losses of `kept` out of date.
static void join(Merger *merger, size_t kept, size_t gone) {
    fold(merger->sent, merger->count, kept, gone);
    fold(merger->taken, merger->count, kept, gone);
    fold(merger->loss, merger->count, kept, gone);
    for (size_t fact = 0; fact < FACTS; fact++) {
        merger->clusters[kept].facts[fact] += merger->clusters[gone].facts[fact];
    }
    merger->clusters[gone] = merger->clusters[--merger->count];
    measure_clusters(merger);
}

static bool merger_start(Scratch *scratch, const Tally *tally, const uint32_t *family, Merger *merger) {
    size_t count = merger->count = tally->count;
    merger->clusters = scratch_alloc(scratch, count, sizeof(Cluster));
    merger->sent = matrix_new(scratch, count, count);
    merger->taken = matrix_new(scratch, count, count);
    merger->loss = matrix_new(scratch, count, count);
    if (!run_ok(scratch->run)) {
        return false;
    }
    for (size_t r = 0; r < count; r++) {
        merger->clusters[r] = (Cluster){.name = r, .family = family ? family[r] : 0};
        memcpy(merger->clusters[r].facts, tally_facts(tally, r), FACTS * sizeof(double));
        matrix_row(merger->loss, r)[r] = 0;
        for (size_t s = 0; s < count; s++) {
            matrix_row(merger->sent, r)[s] = matrix_row(merger->taken, s)[r] = tally->edges[r * count + s];
        }
    }
    measure_clusters(merger);
    return price_all(scratch->run, merger);
}

MergePath merge_path_new(Scratch *scratch, uint32_t capacity) {
    return (MergePath){.pairs = scratch_alloc(scratch, capacity, 2 * sizeof(uint32_t)),
                       .levels = scratch_alloc(scratch, capacity + 1, sizeof(MergeLevel))};
}

bool merge_greedily(Run *run, const Model *model, const Tally *tally, const uint32_t *family, MergePath *out) {
    Scratch scratch = {.run = run};
    Merger merger = {.model = model};
    if (!merger_start(&scratch, tally, family, &merger)) {
        scratch_free(&scratch);
        return false;
    }
    MergeLevel *levels = out->levels;
    out->count = tally->count;
    levels[tally->count] = (MergeLevel){.label_cost = tally_label_cost(tally)};
    uint32_t *pair = out->pairs;
    size_t refreshed = tally->count, kept = 0, gone = 0;
    while (merger.count > 1 && run_ok(run)) {
        if (!cheapest_pair(&merger, &kept, &gone) && family) {
            for (size_t r = 0; r < merger.count; r++) {
                merger.clusters[r].family = 0;
            }
            family = NULL;
            price_all(run, &merger);
            continue;
        }
        *pair++ = merger.clusters[kept].name;
        *pair++ = merger.clusters[gone].name;
        levels[merger.count - 1].fit = levels[merger.count].fit - fit_lost(&merger, kept, gone);
        levels[merger.count - 1].label_cost = levels[merger.count].label_cost - labels_saved(&merger, kept, gone);
        join(&merger, kept, gone);
        if (merger.count <= REFRESH_SHARE * refreshed) {
            refreshed = merger.count;
            price_all(run, &merger);
            continue;
        }
        for (size_t s = 0; s < merger.count; s++) {
            if (s != kept) {
                price_pair(&merger, kept, s);
            }
        }
    }
    for (size_t left = tally->count; left >= 1 && run_ok(run); left--) {
        levels[left].fit -= levels[1].fit;
    }
    scratch_free(&scratch);
    return run_ok(run);
}

void merge_cut(const uint32_t *pairs, uint32_t count, uint32_t left, uint32_t *cluster) {
    size_t merges = count - left;
    memset(cluster, 0, count * sizeof *cluster);
    for (size_t i = 0; i < merges; i++) {
        cluster[pairs[2 * i + 1]] = UINT32_MAX;
    }
    for (uint32_t role = 0, next = 0; role < count; role++) {
        cluster[role] = cluster[role] ? UINT32_MAX : next++;
    }
    for (size_t i = merges; i-- > 0;) {
        cluster[pairs[2 * i + 1]] = cluster[pairs[2 * i]];
    }
}
