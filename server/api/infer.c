// Places a vertex that the job did not have, from its neighbours.
#include "server/api/handlers.h"

#include "core/base/sort.h"
#include "server/api/subject.h"
#include "server/tables/gne_tables.h"
#include "server/tables/similar.h"

#include <math.h>

// Each once, rising, so that their order in the request leaves no trace.
static uint32_t *read_neighbors(Request *request, const Ids *ids, size_t *count) {
    Run *run = &request->run;
    const json_t *list = json_object_get(request->json, "neighbors");
    size_t given = json_array_size(list);
    json_decref(fields_resolve(run, FIELDS({"neighbors", .kind = FIELD_ANY}), request->json));
    if (given == 0) {
        run_record(run, ERROR_INVALID, 0, "\"neighbors\" must be a list of one or more vertex ids");
    }
    uint32_t *vertices = scratch_alloc(&request_table(request)->scratch, given, sizeof *vertices);
    for (size_t i = 0; vertices && i < given && run_ok(run); i++) {
        const json_t *item = json_array_get(list, i);
        char digits[24];
        snprintf(digits, sizeof digits, "%lld", json_integer_value(item));
        const char *id = json_is_integer(item) ? digits : json_string_value(item);
        vertices[i] = id ? ids_find(ids, text_of(id)) : NO_VERTEX;
        if (vertices[i] == NO_VERTEX) {
            run_record(run, ERROR_INVALID, 0, "neighbor %zu (\"%.200s\") is not the id of a vertex in this job's graph",
                       i + 1, id ? id : "not text");
        }
    }
    if (!vertices || !run_ok(run)) {
        return NULL;
    }
    sort_u32(vertices, given);
    *count = 0;
    for (size_t i = 0; i < given; i++) {
        if (i == 0 || vertices[i] != vertices[i - 1]) {
            vertices[(*count)++] = vertices[i];
        }
    }
    return vertices;
}

// The mean of their features, at length 1 like every other vertex's.
static json_t *mean_features(Request *request, const Vectors *vectors, const uint32_t *neighbors, size_t count) {
    double *sum = scratch_zeroed(&request_table(request)->scratch, vectors->width, sizeof *sum);
    Cursor cursor = {.bundle = vectors->bundle, .array = vectors->array, .keep = true};
    const float *row = NULL;
    for (size_t i = 0; sum && i < count && (row = cursor_row(&cursor, neighbors[i])); i++) {
        for (size_t j = 0; j < vectors->width; j++) {
            sum[j] += row[j];
        }
    }
    json_t *features = sum && row ? json_array() : NULL;
    double length = features ? sqrt(vectors_compare(sum, sum, vectors->width).dot) : 0;
    for (size_t j = 0; features && j < vectors->width; j++) {
        // Neighbours that cancel each other leave no mean, and then any of them is as near.
        json_array_append_new(features, json_real(length > 0 ? (float)(sum[j] / length) : row[j]));
    }
    cursor_close(&cursor);
    return features;
}

// Descends to the child that holds most of the neighbours who are left. Overwrites `neighbors` and `votes`.
static json_t *majority_path(const Hierarchy *tree, uint32_t *neighbors, uint32_t *votes, size_t count) {
    json_t *path = json_array();
    uint32_t steps[HIERARCHY_MAX_DEPTH];
    for (uint32_t community = 0; tree->communities[community].child_count > 0;) {
        uint32_t level = tree->communities[community].level;
        size_t left = 0;
        for (size_t i = 0; i < count; i++) {
            if (community_path(tree, tree->leaf[neighbors[i]], steps) > level &&
                (level == 0 || steps[level - 1] == community)) {
                votes[left] = steps[level];
                neighbors[left++] = neighbors[i];
            }
        }
        count = left;
        sort_u32(votes, count);
        for (size_t i = 0, run = 0, longest = 0; i < count; i++) {
            run = i > 0 && votes[i] == votes[i - 1] ? run + 1 : 1;
            if (run > longest) {
                longest = run;
                community = votes[i];
            }
        }
        json_array_append_new(path, json_integer(community));
    }
    return path;
}

bool infer_vertex(Request *request) {
    Subject subject;
    Vectors vectors;
    if (!subject_result(request, &subject) || !vectors_find(subject.result, &vectors)) {
        return false;
    }
    request->etag[0] = 0;
    size_t count = 0;
    uint32_t *neighbors = read_neighbors(request, &subject.ids, &count);
    uint32_t *votes = neighbors ? scratch_alloc(&request_table(request)->scratch, count, sizeof *votes) : NULL;
    const Hierarchy *tree = votes ? table_hierarchy(request_table(request), subject.result) : NULL;
    json_t *features = tree ? mean_features(request, &vectors, neighbors, count) : NULL;
    return features && respond_json(request, 200,
                                    json_pack("{so so}", "features", features, "path",
                                              majority_path(tree, neighbors, votes, count)));
}
