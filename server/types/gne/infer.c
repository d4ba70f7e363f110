// Places a vertex that the job did not have, from its neighbours.
#include "server/types/gne/parts.h"

#include "core/base/sort.h"
#include "server/results/similar.h"

#include <stdio.h>

// Each once, rising, so that their order in the request leaves no trace.
static bool read_neighbors(Subject *subject, Members *out) {
    Run *run = subject->run;
    const json_t *list = json_object_get(subject->body, "neighbors");
    size_t given = json_array_size(list);
    if (given == 0) {
        return run_fail(run, ERROR_INVALID, "\"neighbors\" must be a list of one or more vertex ids");
    }
    uint32_t *vertices = scratch_alloc(&subject->table->scratch, given, sizeof *vertices);
    for (size_t i = 0; vertices && i < given && run_ok(run); i++) {
        const json_t *item = json_array_get(list, i);
        char digits[24];
        snprintf(digits, sizeof digits, "%lld", json_integer_value(item));
        const char *id = json_is_integer(item) ? digits : json_string_value(item);
        vertices[i] = id ? ids_find(&subject->ids, text_of(id)) : NO_VERTEX;
        if (vertices[i] == NO_VERTEX) {
            run_record(run, ERROR_INVALID, 0, "neighbor %zu (\"%.200s\") is not the id of a vertex in this job's graph",
                       i + 1, id ? id : "not text");
        }
    }
    if (!vertices || !run_ok(run)) {
        return false;
    }
    sort_u32(vertices, given);
    *out = (Members){vertices, 0};
    for (size_t i = 0; i < given; i++) {
        if (i == 0 || vertices[i] != vertices[i - 1]) {
            vertices[out->count++] = vertices[i];
        }
    }
    return true;
}

static bool infer(Subject *subject, const Field *members) {
    Vectors vectors;
    Members neighbors;
    const Galaxy *galaxy = gne_load(subject, NULL, NULL);
    if (!galaxy || !subject_vectors(subject, &vectors) || !read_neighbors(subject, &neighbors)) {
        return false;
    }
    double *mean = scratch_alloc(&subject->table->scratch, vectors.width, 2 * sizeof *mean);
    uint32_t leaf = community_of_newcomer(subject->run, &galaxy->tree, neighbors);
    if (!mean || leaf == NO_COMMUNITY || !vectors_mean_direction(&vectors, neighbors, mean + vectors.width, mean)) {
        return false;
    }
    json_t *features = json_array(), *path = json_array();
    for (size_t i = 0; i < vectors.width; i++) {
        json_array_append_new(features, json_real((float)mean[i]));
    }
    uint32_t steps[HIERARCHY_MAX_DEPTH];
    for (size_t i = 0, depth = community_path(&galaxy->tree, leaf, steps); i < depth; i++) {
        json_array_append_new(path, json_integer(steps[i]));
    }
    return subject_answer_json(subject, json_pack("{so so}", members[0].name, features, members[1].name, path));
}

const Result GNE_INFER = {"infer",
                          RESULT_DOCUMENT,
                          "Place a new vertex from its neighbours; nothing is stored",
                          infer,
                          FIELDS(VECTOR_FIELD("features"), PATH_FIELD),
                          .body = FIELDS({"neighbors", FIELD_ANY, "Their ids.", .title = "VertexIdOrNumber",
                                          .list_up_to = ANY_LENGTH, .required = true})};
