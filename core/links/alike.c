// A vertex's cosines are sums over its neighbours' lists, which costs d² for a neighbour of degree d. So each list is
// put in order of what its members would gain from it, and is read only to a certain depth. The best by those partial
// sums then get their exact cosines. The depth doubles until a sample of vertices find nearly all of their exact lists.
#include "core/links/alike.h"

#include "core/base/parallel.h"
#include "core/base/random.h"
#include "core/base/scope.h"
#include "core/base/sort.h"
#include "core/base/util.h"
#include "core/community/tally.h"
#include "core/links/common.h"

enum {
    BLOCK_VERTICES = 64,
    LISTS_AHEAD = 4,
    LEAST_DEPTH = 32,
    SHORTLIST = 2, // times k
    SAMPLE = 400,  // vertices of each side
};

static const double EXACT_WORK = 1e9; // list entries, about two seconds of one core
static const double WANTED_RECALL = 0.98;
static const float SMALLEST_VALUE = 1e-15F; // the product of two is still a positive float
static const float TIE = 1 - 1e-5F;

typedef struct {
    Run *run;
    const LinkGraph *graph;
    float *by_neighbor, *by_vertex; // the scales of an entry's column and row, which give rows of length 1
    uint32_t *members;              // each list's, in the order in which they are read
    float *values;
    uint32_t depth;
    Tally *tallies;
    Common *commons; // NULL leaves the sums partial
    Lists *lists;
} Alike;

static float weight_at(const LinkGraph *graph, uint64_t entry) {
    return graph->shape.weighted ? link_weight(graph, entry, WAY_BOTH) : 1;
}

static float value_of(const Alike *alike, uint64_t entry, uint32_t vertex, uint32_t neighbor) {
    return MAX(weight_at(alike->graph, entry) * alike->by_neighbor[neighbor] * alike->by_vertex[vertex],
               SMALLEST_VALUE);
}

static void find_scales(const Alike *alike) {
    const Csr *lists = &alike->graph->lists;
    for (uint32_t vertex = 0; vertex < lists->rows; vertex++) {
        double strength = 0;
        for (uint64_t entry = lists->offsets[vertex]; entry < lists->offsets[vertex + 1]; entry++) {
            strength += weight_at(alike->graph, entry);
        }
        alike->by_neighbor[vertex] = strength > 0 ? (float)(1 / sqrt(strength)) : 0;
    }
    for (uint32_t vertex = 0; vertex < lists->rows; vertex++) {
        double squares = 0;
        for (uint64_t entry = lists->offsets[vertex]; entry < lists->offsets[vertex + 1]; entry++) {
            double value = (double)weight_at(alike->graph, entry) * alike->by_neighbor[lists->columns[entry]];
            squares += value * value;
        }
        alike->by_vertex[vertex] = squares > 0 ? (float)(1 / sqrt(squares)) : 0;
    }
}

static void order_lists(void *context, size_t begin, size_t end, unsigned slot) {
    const Alike *alike = context;
    const Csr *lists = &alike->graph->lists;
    Tally spare = alike->tallies[slot];
    for (uint32_t vertex = (uint32_t)begin; vertex < end; vertex++) {
        uint32_t degree = csr_degree(lists, vertex), *members = alike->members + lists->offsets[vertex];
        float *values = alike->values + lists->offsets[vertex];
        for (uint32_t i = 0; i < degree; i++) {
            members[i] = lists->columns[lists->offsets[vertex] + i];
            values[i] = value_of(alike, lists->offsets[vertex] + i, members[i], vertex);
        }
        if (degree <= alike->depth) {
            continue;
        }
        for (uint32_t i = 0; i < degree; i++) {
            spare.keys[i] = key_falling(values[i]);
            spare.sums[members[i]] = values[i];
        }
        order_by_keys(alike->run, spare.keys, members, degree);
        for (uint32_t i = 0; i < degree; i++) {
            values[i] = tally_take(spare, members[i]);
        }
    }
}

// Offers the sums over the lists' first `depth` members.
static void offer_sums(const Alike *alike, Tally tally, uint32_t vertex, uint32_t depth, Best *best) {
    const Csr *lists = &alike->graph->lists;
    uint32_t used = 0;
    for (uint64_t entry = lists->offsets[vertex]; entry < lists->offsets[vertex + 1]; entry++) {
        uint64_t ahead = lists->offsets[csr_column_ahead(lists, entry, LISTS_AHEAD)];
        __builtin_prefetch(lists->offsets + csr_column_ahead(lists, entry, 2 * (uint64_t)LISTS_AHEAD));
        __builtin_prefetch(alike->members + ahead);
        __builtin_prefetch(alike->values + ahead);
        __builtin_prefetch(alike->members + ahead + 16);
        __builtin_prefetch(alike->values + ahead + 16);
        __builtin_prefetch(alike->by_neighbor + csr_column_ahead(lists, entry, LISTS_AHEAD));
        uint32_t neighbor = lists->columns[entry], degree = csr_degree(lists, neighbor);
        float own = value_of(alike, entry, vertex, neighbor);
        for (uint64_t at = lists->offsets[neighbor], end = at + MIN(degree, depth); at < end; at++) {
            used = tally_add(tally, used, alike->members[at], own * alike->values[at]);
        }
    }
    for (uint32_t i = 0; i < used; i++) {
        float sum = tally_take(tally, tally.keys[i]);
        if (tally.keys[i] != vertex) {
            best_offer(best, (Pick){tally.keys[i], MIN(sum, 1)});
        }
    }
}

typedef struct {
    const Alike *alike;
    uint32_t vertex, other;
    float sum;
} Cosine;

static void add_term(void *context, Meeting meeting) {
    Cosine *cosine = context;
    uint32_t neighbor = cosine->alike->graph->lists.columns[meeting.own];
    cosine->sum += value_of(cosine->alike, meeting.own, cosine->vertex, neighbor) *
                   value_of(cosine->alike, meeting.other, cosine->other, neighbor);
}

static void find_nearest(const Alike *alike, unsigned slot, uint32_t vertex, Best *best) {
    const Csr *lists = &alike->graph->lists;
    Pick picks[SHORTLIST * LINKS_MAX_K];
    Best shortlist = {picks, .room = SHORTLIST * best->room};
    bool cut = false;
    for (uint64_t entry = lists->offsets[vertex]; alike->commons && entry < lists->offsets[vertex + 1]; entry++) {
        cut |= csr_degree(lists, lists->columns[entry]) > alike->depth;
    }
    offer_sums(alike, alike->tallies[slot], vertex, alike->depth, cut ? &shortlist : best);
    if (!cut) {
        return;
    }
    for (uint32_t i = 0; i < shortlist.count; i++) {
        __builtin_prefetch(lists->columns + lists->offsets[picks[i].other]);
    }
    common_mark(&alike->commons[slot], vertex);
    for (uint32_t i = 0; i < shortlist.count; i++) {
        Cosine cosine = {alike, vertex, picks[i].other, 0};
        common_visit(&alike->commons[slot], cosine.other, add_term, &cosine);
        best_offer(best, (Pick){cosine.other, MIN(cosine.sum, 1)});
    }
}

static void fill_lists(void *context, size_t begin, size_t end, unsigned slot) {
    const Alike *alike = context;
    for (size_t place = begin; place < end && run_ok(alike->run); place++) {
        uint32_t vertex = link_in_order(alike->graph, place);
        Best best = lists_begin(alike->lists, vertex);
        find_nearest(alike, slot, vertex, &best);
        lists_end(alike->lists, vertex, best);
    }
}

typedef struct {
    const Alike *alike;
    uint32_t count, vertices[SAMPLE];
    uint32_t lengths[SAMPLE]; // of their exact lists
    float lowest[SAMPLE];     // score in each
    uint32_t found[SAMPLE];
} Sample;

static void find_exact(void *context, size_t i, size_t end, unsigned slot) {
    (void)end;
    Sample *sample = context;
    Pick picks[LINKS_MAX_K];
    Best best = {picks, .room = sample->alike->lists->k};
    offer_sums(sample->alike, sample->alike->tallies[slot], sample->vertices[i], UINT32_MAX, &best);
    sample->lengths[i] = best.count;
    sample->lowest[i] = best.count ? picks[best.count - 1].score : 0;
}

static void count_found(void *context, size_t i, size_t end, unsigned slot) {
    (void)end;
    Sample *sample = context;
    Pick picks[LINKS_MAX_K];
    Best best = {picks, .room = sample->alike->lists->k};
    find_nearest(sample->alike, slot, sample->vertices[i], &best);
    sample->found[i] = 0;
    for (uint32_t rank = 0; rank < best.count; rank++) {
        sample->found[i] += picks[rank].score >= sample->lowest[i] * TIE;
    }
}

// Returns the recall of a sample of the side's vertices, at the depth that it leaves.
static double deepen(Alike *alike, unsigned side, uint64_t seed) {
    const LinkGraph *graph = alike->graph;
    Sample sample = {.alike = alike};
    Random random = random_stream(seed, side);
    for (uint32_t vertex = 0, seen = 0; vertex < graph->lists.rows; vertex++) {
        if (csr_degree(&graph->lists, vertex) && (!graph->sides || graph->sides[vertex] == side)) {
            uint32_t place = ++seen <= SAMPLE ? sample.count++ : random_below(&random, seen);
            if (place < SAMPLE) {
                sample.vertices[place] = vertex;
            }
        }
    }
    parallel_for(alike->run, sample.count, 1, find_exact, &sample);
    for (; parallel_for(alike->run, sample.count, 1, count_found, &sample); alike->depth *= 2) {
        double found = 0, wanted = 0;
        for (uint32_t i = 0; i < sample.count; i++) {
            found += sample.found[i];
            wanted += sample.lengths[i];
        }
        if (found >= WANTED_RECALL * wanted) {
            return wanted ? found / wanted : 1;
        }
    }
    return 0;
}

static Alike alike_new(Scratch *scratch, const LinkGraph *graph, Lists *lists) {
    size_t vertices = graph->shape.vertices, entries = 2 * graph->shape.edges;
    unsigned slots = parallel_slots(scratch->run);
    Alike alike = {scratch->run, graph, .lists = lists};
    alike.by_neighbor = scratch_alloc(scratch, vertices, sizeof(float));
    alike.by_vertex = scratch_alloc(scratch, vertices, sizeof(float));
    alike.members = scratch_alloc(scratch, entries, sizeof(uint32_t));
    alike.values = scratch_alloc(scratch, entries, sizeof(float));
    alike.tallies = tallies_new(scratch, slots, vertices);
    if (scratch->run->rehearsal) { // each thread may be sorting a list
        scratch_alloc(scratch, MIN(entries, slots * vertices), sizeof(uint64_t));
    }
    return alike;
}

static void prepare(Alike *alike, uint32_t depth) {
    alike->depth = depth;
    find_scales(alike);
    parallel_for(alike->run, alike->lists->vertices, BLOCK_VERTICES, order_lists, alike);
}

static bool finish(Alike *alike) {
    if (!parallel_for(alike->run, alike->lists->vertices, BLOCK_VERTICES, fill_lists, alike)) {
        return false;
    }
    lists_pack(alike->lists);
    return true;
}

bool alike_find(Run *run, const LinkGraph *graph, uint64_t seed, Lists *lists, double *recall) {
    SCOPED(scratch_free) Scratch scratch = {.run = run};
    Alike alike = alike_new(&scratch, graph, lists);
    alike.commons = commons_new(&scratch, &graph->lists);
    if (!run_ok(run)) {
        return false;
    }
    double work = 0;
    for (uint32_t vertex = 0; vertex < lists->vertices; vertex++) {
        work += (double)csr_degree(&graph->lists, vertex) * csr_degree(&graph->lists, vertex);
    }
    prepare(&alike, work <= EXACT_WORK ? UINT32_MAX : LEAST_DEPTH);
    *recall = 1;
    for (unsigned side = 0; work > EXACT_WORK && side < link_sides(graph); side++) {
        double found = deepen(&alike, side, seed);
        *recall = MIN(*recall, found);
    }
    return finish(&alike);
}

bool alike_sketch(Run *run, const LinkGraph *graph, uint32_t depth, Lists *lists) {
    SCOPED(scratch_free) Scratch scratch = {.run = run};
    Alike alike = alike_new(&scratch, graph, lists);
    if (!run_ok(run)) {
        return false;
    }
    prepare(&alike, depth);
    return finish(&alike);
}
