// The results of a graph itself.
#include "server/results/result.h"

#include "core/base/util.h"
#include "core/graph/neighbors.h"
#include "server/data/graph_bundle.h"
#include "server/results/makeup.h"
#include "server/results/roster.h"
#include "server/tables/graph_tables.h"
#include "server/tables/search.h"

static bool make_vertices(Subject *subject, const Field *columns) {
    (void)columns;
    return json_has(subject->query, ATTRIBUTES_GROUP) || subject_add_attributes(subject);
}

static const Result VERTICES = {"vertices", RESULT_VERTICES, "The vertices and their attributes", .make = make_vertices,
                                .query = FIELDS(GRAPH_VERSION_FIELD)};

static bool make_edges(Subject *subject, const Field *columns) {
    (void)columns;
    return table_of_edges(subject->table, subject->graph);
}

static const Result EDGES = {"edges",    RESULT_TABLE,           "The edges",
                             make_edges, .fields = EDGE_COLUMNS, .query = FIELDS(GRAPH_VERSION_FIELD)};

static bool make_neighbors(Subject *subject, const Field *columns) {
    Table *table = subject->table;
    uint32_t vertex = 0;
    Graph graph;
    Neighbors neighbors;
    if (!subject_vertex(subject, "id", &vertex) || !graph_load(subject->graph, &graph) ||
        !neighbors_find(&table->scratch, &graph, vertex, &neighbors)) {
        return false;
    }
    table->selection = neighbors.vertices;
    table->total = neighbors.count;
    return table_add(table, (Column){columns[0].name, double_at_position, .context = neighbors.out}) &&
           table_add(table, (Column){columns[1].name, double_at_position, .context = neighbors.in});
}

static const Field WEIGHTS[] = {{"out", FIELD_NUMBER, .help = "The weight to this neighbour, or 0."},
                                {"in", FIELD_NUMBER, .help = "The weight from it, or 0."},
                                {0}};

static const Result NEIGHBORS = {
    "neighbors",    RESULT_VERTICES, "A vertex's neighbours",
    make_neighbors, WEIGHTS,         .query = FIELDS(VERTEX_FIELD("id"), GRAPH_VERSION_FIELD)};

static bool make_search(Subject *subject, const Field *columns) {
    (void)columns;
    Text wanted = text_of(json_get_string(subject->query, "q"));
    Attributes attributes;
    return (wanted.size || run_fail(subject->run, ERROR_INVALID, "\"q\" is empty; give the text to look for")) &&
           subject_load_attributes(subject, &attributes) &&
           table_keep_matches(subject->table, &subject->ids, &attributes, wanted);
}

static const Result SEARCH = {
    "search",
    RESULT_VERTICES,
    "Find up to 1000 vertices: whole values first, then beginnings, then the rest",
    make_search,
    MATCH_COLUMNS,
    .query =
        FIELDS({"q", FIELD_TEXT, "Part of an id or attribute value; case and accents are ignored.", .required = true},
               GRAPH_VERSION_FIELD)};

static bool make_table(Subject *subject, const Field *columns) {
    (void)columns;
    return roster_make(subject, &(Facet){0});
}

static const Result TABLE = {
    "table",    RESULT_VERTICES,       ROSTER_HELP,
    make_table, FIELDS(ROSTER_DEGREE), .query = FIELDS(ROSTER_FILTERS, ROSTER_ORDER, GRAPH_VERSION_FIELD)};

static bool make_vertex(Subject *subject, const Field *columns) {
    (void)columns;
    return run_ok(subject->run);
}

static const Result VERTEX = {"vertex",
                              RESULT_VERTEX,
                              "A vertex and its attributes",
                              .make = make_vertex,
                              .fields = (const Field[]){{0}},
                              .query = FIELDS(GRAPH_VERSION_FIELD)};

static bool make_makeup(Subject *subject, const Field *columns) {
    uint32_t count = subject->ids.names.count;
    uint32_t *vertices = scratch_alloc(&subject->table->scratch, count, sizeof *vertices);
    Members *all = scratch_alloc(&subject->table->scratch, 1, sizeof *all);
    if (!vertices || !all) {
        return false;
    }
    fill_identity(vertices, count);
    *all = (Members){vertices, count};
    return makeup_make(subject, columns, all, 0, 1);
}

static const Result MAKEUP = {"makeup",    RESULT_TABLE,           "What the whole graph is made of, in one row",
                              make_makeup, FIELDS(MAKEUP_COLUMNS), .query = FIELDS(MAKEUP_QUERY, GRAPH_VERSION_FIELD)};

const Result *const *const GRAPH_RESULTS = RESULTS(&VERTICES, &EDGES, &NEIGHBORS, &SEARCH, &TABLE, &VERTEX, &MAKEUP);
