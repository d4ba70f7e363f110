#include "server/tables/graph_tables.h"

#include "server/data/graph_bundle.h"

enum { LOOK_AHEAD = 8 };

static Cell id_cell(const Column *column, Row row) {
    return TEXT_CELL(strings_at(column->context, row.index));
}

bool table_of_vertices(Table *table, Bundle *graph) {
    Ids *ids = scratch_alloc(&table->scratch, 1, sizeof *ids);
    if (!ids || !graph_load_ids(graph, ids)) {
        return false;
    }
    table->total = ids->names.count;
    return table_add(table, (Column){"id", id_cell, .context = &ids->names});
}

typedef struct {
    Bundle *bundle;
    Attribute loaded;
    bool ready;
} LazyAttribute;

// A column that the query leaves out is never loaded.
static Cell attribute_cell(const Column *column, Row row) {
    LazyAttribute *attribute = column->context;
    attribute->ready = attribute->ready || attribute_load(attribute->bundle, &attribute->loaded);
    Text text = attribute->ready ? attribute_at(&attribute->loaded, (uint32_t)row.index) : text_of("");
    return text.size ? TEXT_CELL(text) : NULL_CELL;
}

bool table_add_attribute(Table *table, const char *name, Bundle *values) {
    LazyAttribute *attribute = scratch_zeroed(&table->scratch, 1, sizeof *attribute);
    if (attribute) {
        attribute->bundle = values;
    }
    return attribute && table_add(table, (Column){name, attribute_cell, attribute, .group = ATTRIBUTES_GROUP});
}

const Field EDGE_COLUMNS[] = {[EDGE_SOURCE] = {"source", FIELD_TEXT, .title = "VertexId"},
                              [EDGE_TARGET] = {"target", FIELD_TEXT, .title = "VertexId"},
                              [EDGE_WEIGHT] = {"weight", .kind = FIELD_NUMBER},
                              {0}};

typedef struct {
    Ids ids;
    Csr rows; // only the offsets
    uint32_t source;
    Cursor *targets, *weights;
} Edges;

static Cell source_cell(const Column *column, Row row) {
    Edges *edges = column->context;
    const uint64_t *offsets = edges->rows.offsets + edges->source;
    if (row.index < offsets[0] || row.index >= offsets[1]) {
        bool next = row.index == offsets[1] && row.index < offsets[2];
        edges->source = next ? edges->source + 1 : csr_row_of(&edges->rows, row.index);
    }
    return TEXT_CELL(strings_at(&edges->ids.names, edges->source));
}

static Cell target_cell(const Column *column, Row row) {
    Edges *edges = column->context;
    const uint32_t *target = cursor_row(edges->targets, row.index);
    // Targets' ids lie all over memory, and fetching one takes two steps.
    if (target && row.index + 2 * (size_t)LOOK_AHEAD < edges->targets->first + edges->targets->count) {
        __builtin_prefetch(edges->ids.names.offsets + target[2 * (size_t)LOOK_AHEAD]);
        __builtin_prefetch(strings_at(&edges->ids.names, target[LOOK_AHEAD]).data);
    }
    return target ? TEXT_CELL(strings_at(&edges->ids.names, *target)) : NULL_CELL;
}

static Cell weight_cell(const Column *column, Row row) {
    Edges *edges = column->context;
    const double *weight = edges->weights ? cursor_row(edges->weights, row.index) : NULL;
    return weight ? DOUBLE_CELL(*weight) : INTEGER_CELL(1);
}

bool table_of_edges(Table *table, Bundle *graph) {
    Edges *edges = scratch_zeroed(&table->scratch, 1, sizeof *edges);
    if (!edges || !graph_load_ids(graph, &edges->ids)) {
        return false;
    }
    edges->rows = (Csr){.rows = edges->ids.names.count, .offsets = bundle_load(graph, "offsets", NULL)};
    edges->targets = table_cursor(table, graph, "targets");
    edges->weights = table_cursor(table, graph, "weights");
    table->total = bundle_rows(graph, "targets");
    return run_ok(graph->run) &&
           table_add(table, (Column){EDGE_COLUMNS[EDGE_SOURCE].name, source_cell, .context = edges}) &&
           table_add(table, (Column){EDGE_COLUMNS[EDGE_TARGET].name, target_cell, .context = edges}) &&
           table_add(table, (Column){EDGE_COLUMNS[EDGE_WEIGHT].name, weight_cell, .context = edges});
}
