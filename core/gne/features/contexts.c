#include "core/gne/features/stages.h"

#include "core/base/random.h"
#include "core/base/util.h"

#include <stdlib.h>

// A piece is sizeable if it has more than this fraction of a context's mass.
enum { PIECES_PER_CONTEXT = 4 };
#define NO_CONTEXT UINT32_MAX

// A community, a fragment of a leaf, or part of either.
typedef struct {
    uint64_t mass;
    uint32_t begin, end;
    uint32_t community; // NO_COMMUNITY unless it has communities or fragments below it
} Piece;

typedef struct {
    const Hierarchy *tree;
    uint64_t *mass_before; // by position, and one past the end; islands weigh nothing
    uint64_t sizeable;
    Piece *pieces; // the sizeable ones, which do not overlap and so are few
    uint32_t piece_count;
} Cut;

static bool find_islands(Run *run, const Csr *adjacency, const Hierarchy *tree, uint32_t count, uint32_t *island) {
    uint32_t components = 0;
    if (!csr_components(run, adjacency, island, &components)) {
        return false;
    }
    struct {
        uint64_t mass;
        uint32_t name;
    } *tally = memory_zeroed(run, components, sizeof *tally);
    if (!tally) {
        return false;
    }
    for (uint32_t i = 0; i < adjacency->rows; i++) {
        tally[island[i]].mass += features_mass(adjacency, i, i + 1);
        tally[island[i]].name = MAX(tally[island[i]].name, tree->order[i]);
    }
    uint64_t context_mass = features_mass(adjacency, 0, adjacency->rows) / count;
    for (uint32_t i = 0; i < adjacency->rows; i++) {
        island[i] = tally[island[i]].mass <= context_mass ? tally[island[i]].name : NO_VERTEX;
    }
    memory_free(tally);
    return true;
}

static void offer_piece(Cut *cut, uint32_t begin, uint32_t end, uint32_t community) {
    uint64_t mass = cut->mass_before[end] - cut->mass_before[begin];
    if (mass > cut->sizeable) {
        cut->pieces[cut->piece_count++] = (Piece){mass, begin, end, community};
    }
}

// Halves mean nothing, so they come last. A single vertex cannot be opened.
static int opening_priority(const Piece *piece) {
    return piece->community != NO_COMMUNITY ? 2 : piece->end - piece->begin > 1;
}

static void offer_children(Cut *cut, Community parent) {
    const Hierarchy *tree = cut->tree;
    for (uint32_t id = parent.first_child; id < parent.first_child + parent.child_count; id++) {
        const Community *child = &tree->communities[id];
        bool divided = child->child_count > 0 || hierarchy_has_fragments(tree, child);
        offer_piece(cut, child->begin, child->begin + child->size, divided ? id : NO_COMMUNITY);
    }
}

static void offer_fragments(Cut *cut, Piece leaf) {
    for (uint32_t begin = leaf.begin, end = begin + 1; end <= leaf.end; end++) {
        if (end == leaf.end || hierarchy_fragment_at(cut->tree, end) != hierarchy_fragment_at(cut->tree, begin)) {
            offer_piece(cut, begin, end, NO_COMMUNITY);
            begin = end;
        }
    }
}

static bool open_heaviest(Cut *cut) {
    Piece *best = NULL;
    for (Piece *piece = cut->pieces; piece < cut->pieces + cut->piece_count; piece++) {
        int lead = opening_priority(piece) - (best ? opening_priority(best) : 0);
        if (lead > 0 || (lead == 0 && best && piece->mass > best->mass)) {
            best = piece;
        }
    }
    if (!best) {
        return false;
    }
    Piece opened = *best;
    *best = cut->pieces[--cut->piece_count];
    if (opened.community == NO_COMMUNITY) {
        uint32_t middle = opened.begin + (opened.end - opened.begin) / 2;
        offer_piece(cut, opened.begin, middle, NO_COMMUNITY);
        offer_piece(cut, middle, opened.end, NO_COMMUNITY);
    } else if (cut->tree->communities[opened.community].child_count > 0) {
        offer_children(cut, cut->tree->communities[opened.community]);
    } else {
        offer_fragments(cut, opened);
    }
    return true;
}

static int heaviest_first(const void *left, const void *right) {
    const Piece *a = left, *b = right;
    if (a->mass != b->mass) {
        return a->mass > b->mass ? -1 : 1;
    }
    return (a->begin > b->begin) - (a->begin < b->begin);
}

static uint32_t lightest(const uint64_t *load, uint32_t count) {
    uint32_t best = 0;
    for (uint32_t c = 1; c < count; c++) {
        best = load[c] < load[best] ? c : best;
    }
    return best;
}

// Each sizeable piece goes to the lightest context. So does each stretch of what is left, taken in tree order.
static void pack(Cut *cut, uint32_t count, uint64_t *load, uint32_t *context) {
    uint32_t vertices = cut->tree->vertex_count;
    memset(context, 0xff, vertices * sizeof(uint32_t));
    qsort(cut->pieces, cut->piece_count, sizeof(Piece), heaviest_first);
    for (const Piece *piece = cut->pieces; piece < cut->pieces + cut->piece_count; piece++) {
        uint32_t chosen = lightest(load, count);
        load[chosen] += piece->mass;
        for (uint32_t i = piece->begin; i < piece->end; i++) {
            context[i] = chosen;
        }
    }
    uint32_t chosen = lightest(load, count);
    uint64_t stretch = 0;
    for (uint32_t i = 0; i < vertices; i++) {
        if (context[i] != NO_CONTEXT) {
            continue;
        }
        context[i] = chosen;
        stretch += cut->mass_before[i + 1] - cut->mass_before[i];
        if (stretch > cut->sizeable) {
            load[chosen] += stretch;
            stretch = 0;
            chosen = lightest(load, count);
        }
    }
}

bool features_contexts(Run *run, const Csr *adjacency, const Hierarchy *tree, uint32_t count, uint64_t seed,
                       uint32_t *context, uint32_t *island) {
    if (!find_islands(run, adjacency, tree, count, island)) {
        return false;
    }
    uint32_t vertices = adjacency->rows, most_pieces = PIECES_PER_CONTEXT * count;
    Scratch scratch = {.run = run};
    Cut cut = {.tree = tree};
    cut.mass_before = scratch_alloc(&scratch, (size_t)vertices + 1, sizeof(uint64_t));
    cut.pieces = scratch_alloc(&scratch, most_pieces, sizeof(Piece));
    uint64_t *load = scratch_zeroed(&scratch, count, sizeof(uint64_t));
    if (!run_ok(run)) {
        goto cleanup;
    }
    cut.mass_before[0] = 0;
    for (uint32_t i = 0; i < vertices; i++) {
        cut.mass_before[i + 1] = cut.mass_before[i] + (island[i] == NO_VERTEX ? features_mass(adjacency, i, i + 1) : 0);
    }
    cut.sizeable = cut.mass_before[vertices] / most_pieces;
    offer_piece(&cut, 0, vertices, 0);
    while (cut.piece_count < count && run_ok(run) && open_heaviest(&cut)) {
    }
    pack(&cut, count, load, context);
    // In a single context an island's vertices would all look alike, so its leaves are scattered.
    for (uint32_t i = 0; i < vertices; i++) {
        if (island[i] != NO_VERTEX) {
            uint64_t place = (uint64_t)hierarchy_fragment_at(tree, i) << 32 | tree->leaf[tree->order[i]];
            context[i] = (uint32_t)(random_hash(random_hash(seed, island[i]), place) % count);
        }
    }
cleanup:
    scratch_free(&scratch);
    return run_ok(run);
}
