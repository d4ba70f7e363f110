// The results of a graph itself.
#include "server/results/result.h"

#include "core/graph/neighbors.h"
#include "server/data/graph_bundle.h"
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

const Result *const *const GRAPH_RESULTS = RESULTS(&VERTICES, &EDGES, &NEIGHBORS, &SEARCH);
