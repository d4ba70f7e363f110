// Questions about single vertices, for both types of job.
#include "server/api/handlers.h"

#include "server/api/subject.h"
#include "server/data/graph_bundle.h"
#include "server/tables/gne_tables.h"
#include "server/tables/graph_tables.h"
#include "server/tables/similar.h"

enum { DEFAULT_SIMILAR = 10, MOST_SIMILAR = 1000000 };

static bool add_gne_columns(Table *table, Bundle *result) {
    return table_add_path(table, "path", result) &&
           (!bundle_find(result, "radii") || table_add_embedding(table, "embedding", result)) &&
           (!bundle_find(result, "features") || table_add_features(table, "features", result)) &&
           (!bundle_find(result, "points") || table_add_map(table, "map", result));
}

static bool add_roles_columns(Table *table, Bundle *result) {
    const RoleLevel *level = table_role_level(table, result, 0);
    return level && table_add_roles(table, level) && table_add_factors(table, "factors", result);
}

bool get_vertex(Request *request) {
    Table *table = request_table(request);
    Subject subject;
    uint32_t vertex = 0;
    return subject_result(request, &subject) && subject_vertex(request, &subject, "id", &vertex) &&
           table_of_vertices(table, subject.graph) && subject_add_attributes(request, &subject, NULL) &&
           (subject.type == &GNE_JOB ? add_gne_columns : add_roles_columns)(table, subject.result) &&
           respond_row(request, vertex);
}

static bool find_excluded(Request *request, const Subject *subject, uint32_t vertex, Neighbors *out) {
    const char *exclude = request_query(request, "exclude");
    if (!exclude) {
        return true;
    }
    Graph graph;
    return strcmp(exclude, "neighbors") == 0
               ? graph_load(subject->graph, &graph) &&
                     neighbors_find(&request_table(request)->scratch, &graph, vertex, out)
               : run_fail(&request->run, ERROR_INVALID, "\"exclude\" can only be \"neighbors\"");
}

bool get_similar(Request *request) {
    Subject subject;
    Vectors vectors;
    Neighbors excluded = {0};
    uint32_t vertex = 0;
    uint64_t k = DEFAULT_SIMILAR;
    return subject_result(request, &subject) && query_integer(request, "k", 1, MOST_SIMILAR, &k) &&
           subject_vertex(request, &subject, "id", &vertex) && vectors_find(subject.result, &vectors) &&
           find_excluded(request, &subject, vertex, &excluded) &&
           table_of_vertices(request_table(request), subject.graph) &&
           table_keep_similar(request_table(request), &vectors, vertex, k, excluded.vertices, excluded.count) &&
           respond_vertices(request, &subject);
}

bool get_similarity(Request *request) {
    Subject subject;
    Vectors vectors;
    uint32_t a = 0;
    uint32_t b = 0;
    if (!subject_result(request, &subject) || !subject_vertex(request, &subject, "a", &a) ||
        !subject_vertex(request, &subject, "b", &b) || !vectors_find(subject.result, &vectors)) {
        return false;
    }
    const double *first = vectors_row(&request_table(request)->scratch, &vectors, a);
    const double *second = vectors_row(&request_table(request)->scratch, &vectors, b);
    if (!first || !second) {
        return false;
    }
    Closeness closeness = vectors_compare(first, second, vectors.width);
    return respond_json(request, 200,
                        json_pack("{so so*}", "score", json_finite(closeness.cosine), "s",
                                  subject.type == &ROLES_JOB ? json_finite(closeness.dot) : NULL));
}
