#include "core/community/ties.h"

#include "core/base/parallel.h"
#include "core/base/sort.h"
#include "core/base/util.h"

enum { PREFETCH_ROWS = 8 };

// Numbers the members of `count` consecutive communities by their community, from 1. Other vertices have 0.
static uint32_t *number_members(Scratch *scratch, const Hierarchy *tree, uint32_t first, uint32_t count) {
    uint32_t *number = scratch_zeroed(scratch, tree->vertex_count, sizeof *number);
    for (uint32_t child = 0; number && child < count; child++) {
        Members members = community_members(tree, first + child);
        for (uint32_t i = 0; i < members.count; i++) {
            number[members.vertices[i]] = child + 1;
        }
    }
    return number;
}

// One thread's sums from one child, by the number of the other, and what it has found so far.
typedef struct {
    double *sums;
    uint32_t *touched;
    Buffer arcs, weights;
} Ledger;

typedef struct {
    const Csr *edges;
    const Hierarchy *tree;
    uint32_t first_child;
    const uint32_t *number;
    Ledger *ledgers;
} Summing;

static void sum_child(const Summing *summing, uint32_t child, Ledger *ledger) {
    const Csr *edges = summing->edges;
    Members members = community_members(summing->tree, summing->first_child + child);
    uint32_t used = 0;
    for (uint32_t i = 0; i < members.count; i++) {
        if (i + 2 * PREFETCH_ROWS < members.count) {
            __builtin_prefetch(&edges->offsets[members.vertices[i + 2 * PREFETCH_ROWS]]);
            __builtin_prefetch(&edges->columns[edges->offsets[members.vertices[i + PREFETCH_ROWS]]]);
        }
        const uint64_t *row = edges->offsets + members.vertices[i];
        for (uint64_t entry = row[0]; entry < row[1]; entry++) {
            uint32_t other = summing->number[edges->columns[entry]];
            ledger->touched[used] = other;
            used += ledger->sums[other] == 0;
            ledger->sums[other] += csr_weight(edges, entry);
        }
    }
    for (uint32_t i = 0; i < used; i++) {
        uint32_t other = ledger->touched[i];
        if (other > 0 && other - 1 != child) {
            buffer_append(&ledger->arcs, &(Arc){MIN(child, other - 1), MAX(child, other - 1)}, sizeof(Arc));
            buffer_append(&ledger->weights, &ledger->sums[other], sizeof(double));
        }
        ledger->sums[other] = 0;
    }
}

static void sum_children(void *context, size_t begin, size_t end, unsigned slot) {
    const Summing *summing = context;
    for (size_t child = begin; child < end; child++) {
        sum_child(summing, (uint32_t)child, &summing->ledgers[slot]);
    }
}

// The upper triangle of the weights between the children.
static bool sum_pairs(Run *run, const Csr *edges, const Hierarchy *tree, const Community *parent, Csr *out) {
    Scratch scratch = {.run = run};
    unsigned slots = parallel_slots(run);
    uint32_t count = parent->child_count;
    Summing summing = {edges, tree, parent->first_child, number_members(&scratch, tree, parent->first_child, count),
                       scratch_zeroed(&scratch, slots, sizeof(Ledger))};
    ArcList *lists = scratch_alloc(&scratch, slots, sizeof *lists);
    bool ok = summing.number && summing.ledgers && lists;
    for (unsigned slot = 0; ok && slot < slots; slot++) {
        summing.ledgers[slot] = (Ledger){scratch_zeroed(&scratch, (size_t)count + 1, sizeof(double)),
                                         scratch_alloc(&scratch, (size_t)count + 2, sizeof(uint32_t)),
                                         {.run = run},
                                         {.run = run}};
    }
    ok = ok && run_ok(run) && parallel_for(run, count, hierarchy_grain(tree, count), sum_children, &summing);
    for (unsigned slot = 0; ok && slot < slots; slot++) {
        const Ledger *ledger = &summing.ledgers[slot];
        lists[slot] = (ArcList){(const Arc *)ledger->arcs.data, (const double *)ledger->weights.data,
                                ledger->arcs.size / sizeof(Arc)};
    }
    ok = ok && csr_from_arcs(run, count, lists, slots, REPEATS_ADD, out);
    for (unsigned slot = 0; summing.ledgers && slot < slots; slot++) {
        buffer_free(&summing.ledgers[slot].arcs);
        buffer_free(&summing.ledgers[slot].weights);
    }
    scratch_free(&scratch);
    return ok;
}

// Lists of entries and of ties hold 32-bit positions.
static bool check_size(Run *run, const Csr *edges) {
    return csr_entries(edges) <= UINT32_MAX ||
           run_fail(run, ERROR_LIMIT, "only a graph of at most %u edges can list them by community", UINT32_MAX);
}

// A positive double's bits rise with it, so two stable sorts by their halves order it.
static bool order_ties(Scratch *scratch, ChildTies *ties) {
    ties->order = scratch_alloc(scratch, ties->count, sizeof *ties->order);
    uint32_t *keys = memory_alloc(scratch->run, ties->count, sizeof *keys);
    bool ok = ties->order && keys;
    if (ok) {
        fill_identity(ties->order, (uint32_t)ties->count);
    }
    for (int half = 0; ok && half < 2; half++) {
        for (size_t i = 0; i < ties->count; i++) {
            uint32_t halves[2]; // little-endian, like every bundle
            memcpy(halves, &ties->items[ties->order[i]].weight, sizeof halves);
            keys[i] = ~halves[half];
        }
        ok = order_by_keys(scratch->run, keys, ties->order, ties->count);
    }
    memory_free(keys);
    return ok;
}

bool ties_find(Scratch *scratch, const Csr *edges, const Hierarchy *tree, uint32_t parent, ChildTies *out) {
    const Community *community = &tree->communities[parent];
    Csr pairs = {0};
    *out = (ChildTies){0};
    if (community->child_count < 2 || !check_size(scratch->run, edges) ||
        !sum_pairs(scratch->run, edges, tree, community, &pairs)) {
        return run_ok(scratch->run);
    }
    out->items = scratch_alloc(scratch, csr_entries(&pairs), sizeof *out->items);
    for (uint32_t row = 0; out->items && row < pairs.rows; row++) {
        for (; out->count < pairs.offsets[row + 1]; out->count++) {
            out->items[out->count] =
                (ChildTie){community->first_child + row, community->first_child + pairs.columns[out->count],
                           csr_weight(&pairs, out->count)};
        }
    }
    csr_free(&pairs);
    return out->items && order_ties(scratch, out);
}

// Counts the entries between members, and lists them unless `entries` is NULL.
static size_t list_inner_edges(const Csr *edges, const uint32_t *inside, uint32_t *entries) {
    size_t count = 0;
    for (uint32_t vertex = 0; vertex < edges->rows; vertex++) {
        if (!inside[vertex]) {
            continue;
        }
        for (uint64_t entry = edges->offsets[vertex]; entry < edges->offsets[vertex + 1]; entry++) {
            if (entries) {
                entries[count] = (uint32_t)entry;
            }
            count += inside[edges->columns[entry]];
        }
    }
    return count;
}

const uint32_t *inner_edges_find(Scratch *scratch, const Csr *edges, const Hierarchy *tree, uint32_t community,
                                 size_t *count) {
    if (!check_size(scratch->run, edges)) {
        return NULL;
    }
    const uint32_t *inside = number_members(scratch, tree, community, 1);
    *count = inside ? list_inner_edges(edges, inside, NULL) : 0;
    uint32_t *entries = inside ? scratch_alloc(scratch, *count + 1, sizeof *entries) : NULL;
    if (entries) {
        list_inner_edges(edges, inside, entries);
    }
    return entries;
}
