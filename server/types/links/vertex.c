// One vertex's lists, with the reasons for its suggestions. Those are found when they are asked for.
#include "server/types/links/parts.h"

#include "core/base/scope.h"
#include "core/links/graph.h"
#include "core/links/reasons.h"
#include "server/data/graph_bundle.h"
#include "server/results/derived.h"

// The offsets of every vertex's neighbours, and after them the neighbours.
static bool list_neighbors(void *bundle, void *out) {
    SCOPED(scratch_free) Scratch scratch = {.run = ((Bundle *)bundle)->run};
    Graph stored;
    LinkGraph graph;
    if (!graph_load(bundle, &stored) ||
        !link_graph_build(&scratch, &stored, (LinkShape){stored.edges.rows, .edges = csr_entries(&stored.edges)},
                          &graph)) {
        return false;
    }
    out = mempcpy(out, graph.lists.offsets, (graph.shape.vertices + 1) * sizeof(uint64_t));
    memcpy(out, graph.lists.columns, csr_entries(&graph.lists) * sizeof(uint32_t));
    return true;
}

static bool load_neighbors(Subject *subject, Csr *out) {
    size_t offsets = (size_t)subject->ids.names.count + 1, entries = 2 * bundle_rows(subject->graph, "targets");
    uint64_t *data =
        (uint64_t *)derived(subject, subject->graph, 0, offsets * sizeof *data + entries * sizeof(uint32_t),
                            list_neighbors, subject->graph);
    if (data) {
        *out = (Csr){subject->ids.names.count, data, .columns = (uint32_t *)(data + offsets)};
    }
    return data != NULL;
}

static json_t *id_json(const Subject *subject, uint32_t vertex) {
    Text name = strings_at(&subject->ids.names, vertex);
    return json_stringn(name.data, name.size);
}

static json_t *reasons_json(const Subject *subject, Reasons reasons) {
    json_t *list = json_array();
    for (const Reason *reason = reasons.at; reason < reasons.at + reasons.count; reason++) {
        json_array_append_new(list, json_pack("{s[oo*] sf}", "via", id_json(subject, reason->via[0]),
                                              reasons.between == 2 ? id_json(subject, reason->via[1]) : NULL, "weight",
                                              reason->weight));
    }
    return list;
}

// With `common`, which has the vertex marked, they are suggestions.
static json_t *list_json(Subject *subject, const ListArrays *arrays, uint32_t vertex, const Common *common) {
    const OpenLists *open = lists_open(subject, arrays);
    if (!open) {
        return NULL;
    }
    table_choose_caching(subject->table, 1);
    json_t *list = json_array();
    const uint64_t *rows = open->lists.offsets + vertex;
    for (uint64_t row = rows[0]; row < rows[1] && run_ok(subject->run); row++) {
        Pick pick = lists_pick(open, row);
        json_t *item = json_pack("{si so sf}", "rank", (int)(row - rows[0] + 1), "other", id_json(subject, pick.other),
                                 "score", (double)pick.score);
        if (common) {
            json_object_set_new(item, "shared", json_integer(lists_shared(open, row)));
            json_object_set_new(item, "reasons", reasons_json(subject, reasons_find(common, pick.other)));
        }
        json_array_append_new(list, item);
    }
    return owner_keep(subject->owner, list);
}

static Cell json_cell(const Column *column, Row row) {
    (void)row;
    return (Cell){CELL_JSON, .json = column->context};
}

static bool make_vertex(Subject *subject, const Field *members) {
    uint32_t vertex = 0;
    Csr neighbors;
    if (!subject_vertex(subject, "id", &vertex) || !load_neighbors(subject, &neighbors)) {
        return false;
    }
    Common common = common_new(&subject->table->scratch, &neighbors);
    if (!run_ok(subject->run)) {
        return false;
    }
    common_mark(&common, vertex);
    json_t *lists[] = {list_json(subject, &SUGGESTED_ARRAYS, vertex, &common),
                       list_json(subject, &NEAREST_ARRAYS, vertex, NULL)};
    return lists[0] && lists[1] &&
           table_add(subject->table, (Column){members[0].name, json_cell, .context = lists[0]}) &&
           table_add(subject->table, (Column){members[1].name, json_cell, .context = lists[1]});
}

static const Field REASON[] = {
    {"via", FIELD_TEXT, "The one or two vertices on the way, from this vertex on.", .title = "VertexId",
     .list_up_to = 2},
    {"weight", FIELD_NUMBER, .help = "The product of 1 / degree over them."},
    {0},
};

static const Field SUGGESTION[] = {
    RANK_FIELD,
    OTHER_FIELD,
    CHANCE_FIELD,
    SHARED_FIELD,
    {"reasons", FIELD_OBJECT, "The heaviest common neighbours or, without any, paths of three steps.",
     .members = REASON, .list_up_to = MAX_REASONS},
    {0},
};

const Result LINKS_VERTEX = {"vertex",
                             RESULT_VERTEX,
                             VERTEX_HELP,
                             make_vertex,
                             FIELDS({"links", FIELD_OBJECT, .members = SUGGESTION, .list_up_to = LINKS_MAX_K},
                                    {"nearest", FIELD_OBJECT, .members = FIELDS(RANK_FIELD, OTHER_FIELD, COSINE_FIELD),
                                     .list_up_to = LINKS_MAX_K}),
                             .title = "Vertex"};
