// Adding a builder's rows to a graph that exists, or taking their pairs from it.
#include "core/base/excerpt.h"
#include "core/base/util.h"
#include "core/graph/builder.h"
#include "core/graph/id_order.h"

typedef struct {
    const Strings *first, *second;
} Joined;

static Text joined_name(void *context, uint32_t index) {
    const Joined *joined = context;
    return index < joined->first->count ? strings_at(joined->first, index)
                                        : strings_at(joined->second, index - joined->first->count);
}

static bool copy_ids(Run *run, const Ids *ids, Ids *out) {
    *out = (Ids){.numeric = ids->numeric, .sides = ids->sides ? memory_alloc(run, ids->names.count, 1) : NULL};
    if (out->sides) {
        memcpy(out->sides, ids->sides, ids->names.count);
    }
    return strings_collect(run, ids->names.count, joined_name, &(Joined){.first = &ids->names}, &out->names) &&
           run_ok(run);
}

// vertex_of has the vertices of the base's ids, and then of the added ones.
static bool order_both(Run *run, const Ids *base, const Ids *added, Ids *out, uint32_t *vertex_of) {
    SCOPED(strings_free) Strings names = {0};
    if (added->names.count > GRAPH_MAX_VERTICES - base->names.count) {
        return run_fail(run, ERROR_LIMIT, "the graph would have more vertices than the limit of %u",
                        GRAPH_MAX_VERTICES);
    }
    if (!strings_collect(run, base->names.count + added->names.count, joined_name,
                         &(Joined){&base->names, &added->names}, &names) ||
        !ids_order(run, &names, out, vertex_of)) {
        return false;
    }
    out->sides = base->sides ? memory_zeroed(run, out->names.count, 1) : NULL;
    for (uint32_t i = names.count; out->sides && i-- > 0;) { // so that the base has the last word
        out->sides[vertex_of[i]] = i < base->names.count ? base->sides[i] : added->sides[i - base->names.count];
    }
    for (uint32_t vertex = 0; !out->numeric && vertex < base->names.count; vertex++) {
        if (!text_equal(strings_at(&base->names, vertex), strings_at(&out->names, vertex_of[vertex]))) {
            return run_fail(run, ERROR_INVALID,
                            "the file spells the id '%s' with other Unicode characters, which would change it; spell "
                            "it as the graph does, or upload all the rows with replace=true",
                            excerpt(strings_at(&base->names, vertex)).text);
        }
    }
    return run_ok(run);
}

static bool check_sides_stay(Run *run, const Ids *all, const Ids *added, const uint32_t *vertex_of) {
    for (uint32_t i = 0; all->sides && i < added->names.count; i++) {
        if (all->sides[vertex_of[i]] != added->sides[i]) {
            return run_fail(run, ERROR_INVALID,
                            "'%s' is on side %s of the graph, and the file has it on side %s; put the ends in the "
                            "first upload's order, or upload all the rows with replace=true",
                            excerpt(strings_at(&added->names, i)).text, SIDE_NAMES[all->sides[vertex_of[i]]],
                            SIDE_NAMES[added->sides[i]]);
        }
    }
    return true;
}

bool builder_unite_vertices(Builder *builder, const Ids *base, const Ids *added, Ids *out, uint32_t **base_vertices) {
    Run *run = builder->run;
    uint32_t *all = *base_vertices = memory_alloc(run, (size_t)base->names.count + added->names.count, sizeof *all);
    if (!all) {
        return false;
    }
    uint32_t *vertex_of = all + base->names.count, known = 0;
    while (known < added->names.count &&
           (vertex_of[known] = ids_find(base, strings_at(&added->names, known))) != NO_VERTEX) {
        known++;
    }
    bool grows = known < added->names.count;
    if (!(grows ? order_both(run, base, added, out, all) : copy_ids(run, base, out)) ||
        !check_sides_stay(run, out, added, vertex_of) || !builder_renumber(builder, vertex_of)) {
        return false;
    }
    if (!grows) {
        memory_free(all);
        *base_vertices = NULL;
    }
    return true;
}

static bool *mark_pairs(Builder *builder, const Graph *graph, const Ids *listed, uint64_t *unknown) {
    Run *run = builder->run;
    SCOPED(scratch_free) Scratch scratch = {.run = run};
    uint32_t *vertex_of = scratch_alloc(&scratch, listed->names.count, sizeof *vertex_of);
    bool *marked = vertex_of ? memory_zeroed(run, csr_entries(&graph->edges), sizeof *marked) : NULL;
    for (uint32_t i = 0; marked && i < listed->names.count; i++) {
        vertex_of[i] = ids_find_equivalent(&graph->ids, strings_at(&listed->names, i));
    }
    for (size_t b = 0; marked && b < builder_block_count(builder); b++) {
        const ArcBlock *block = builder_block(builder, b);
        for (size_t i = 0; i < block->count; i++) {
            Arc row = {vertex_of[block->arcs[i].source], vertex_of[block->arcs[i].target]};
            uint64_t edge = MAX(row.source, row.target) == NO_VERTEX ? NO_ENTRY : graph_edge_of(graph, row);
            if (edge == NO_ENTRY) {
                ++*unknown;
            } else {
                marked[edge] = true;
            }
        }
    }
    return marked;
}

bool builder_remove_from(Builder *builder, const BaseGraph *base, const Ids *listed, Graph *graph, Ledger *ledger) {
    graph->direction = base->graph.direction;
    bool *removed = builder_orient_for(builder, graph->direction)
                        ? mark_pairs(builder, &base->graph, listed, &builder->report.unknown_pairs)
                        : NULL;
    bool ok = removed && copy_ids(builder->run, &base->graph.ids, &graph->ids) &&
              ledger_remove_edges(builder->run, base, removed, &graph->edges, ledger);
    memory_free(removed);
    return ok;
}
