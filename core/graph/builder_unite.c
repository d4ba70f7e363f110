// The vertices of a graph together with those of the rows that are added to it.
#include "core/base/excerpt.h"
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
    if (!(grows ? order_both(run, base, added, out, all) : ids_copy(run, base, out)) ||
        !check_sides_stay(run, out, added, vertex_of) || !builder_renumber(builder, vertex_of)) {
        return false;
    }
    if (!grows) {
        memory_free(all);
        *base_vertices = NULL;
    }
    return true;
}
