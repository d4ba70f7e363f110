// A sparse matrix from scipy's save_npz: a zip of arrays, in compressed rows, compressed columns or coordinates.
// A list of nodes beside them gives the rows and columns their ids and attributes.
#include "core/base/memory.h"
#include "core/base/util.h"
#include "core/io/formats/npy.h"

// In the order of LAYOUT_NAMES.
typedef enum { LAYOUT_UNKNOWN, LAYOUT_ROWS, LAYOUT_COLUMNS, LAYOUT_COORDINATES } Layout;

#define NODES "nodes.json"

static const char LAYOUT_NAMES[] = "csr csc coo";

typedef struct {
    Reader *reader;
    Layout layout;
    uint32_t sizes[2];       // of the outer dimension, and of the inner
    Npy outer, inner, value; // the first holds where each row or column starts, or else each entry's row
} Npz;

static bool take_index(Npy *array, uint64_t least, uint64_t bound, uint64_t *out) {
    double value = 0;
    if (!npy_next(array, &value)) {
        return false;
    }
    if (array->kind == 'f' || !(value >= (double)least && value < (double)bound)) {
        return run_fail(array->stream->run, ERROR_MALFORMED,
                        "the array '%s' has the index %.17g, which does not fit the matrix", array->name, value);
    }
    *out = (uint64_t)value;
    return true;
}

// Uses the arrays of the entries, before these are opened.
static bool read_form(Npz *file) {
    Input *input = file->reader->input;
    Excerpt name;
    double sizes[2] = {0};
    if (!npy_open(input, "format", &file->outer) || !npy_text(&file->outer, &name) || !npy_finish(&file->outer) ||
        !npy_open(input, "shape", &file->inner) || !npy_next(&file->inner, &sizes[0]) ||
        !npy_next(&file->inner, &sizes[1]) || !npy_finish(&file->inner)) {
        return false;
    }
    file->layout = word_in(text_of(name.text), LAYOUT_NAMES);
    if (file->layout == LAYOUT_UNKNOWN) {
        return run_fail(input->run, ERROR_MALFORMED,
                        "a matrix in scipy's format '%s' cannot be read; save matrix.tocsr()", name.text);
    }
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        if (!(sizes[i] >= 1 && sizes[i] <= GRAPH_MAX_VERTICES)) {
            return run_fail(input->run, sizes[i] > 1 ? ERROR_LIMIT : ERROR_MALFORMED,
                            "the matrix must have from 1 to %u rows and columns", GRAPH_MAX_VERTICES);
        }
        file->sizes[i ^ (file->layout == LAYOUT_COLUMNS)] = (uint32_t)sizes[i];
    }
    return true;
}

static bool add_entry(Npz *file, uint32_t outer) {
    Reader *reader = file->reader;
    uint64_t inner = 0;
    double weight = 0;
    return take_index(&file->inner, 0, file->sizes[1], &inner) && npy_next(&file->value, &weight) &&
           builder_edge(&reader->builder, file->layout == LAYOUT_COLUMNS ? (Arc){inner, outer} : (Arc){outer, inner},
                        reader->unweighted ? weight != 0 : weight, EDGE_AS_LISTED, 0);
}

static bool read_entries(Npz *file) {
    uint64_t count = file->value.count, entry = 0, index = 0;
    bool ok = true;
    if (file->layout == LAYOUT_COORDINATES) {
        for (; ok && entry < count; entry++) {
            ok = take_index(&file->outer, 0, file->sizes[0], &index) && add_entry(file, index);
        }
        return ok;
    }
    ok = take_index(&file->outer, 0, 1, &index);
    for (uint32_t outer = 0; ok && outer < file->sizes[0]; outer++) {
        for (ok = take_index(&file->outer, entry, count + 1, &index); ok && entry < index; entry++) {
            ok = add_entry(file, outer);
        }
    }
    return ok;
}

static void close_arrays(Npz *file) {
    Npy *arrays[] = {&file->outer, &file->inner, &file->value};
    for (size_t i = 0; i < COUNT_OF(arrays); i++) {
        stream_close(arrays[i]->stream);
        arrays[i]->stream = NULL;
    }
}

// The rows and the columns have an id space each. Such vertices are not declared, since an id may be on both sides.
static bool name_two_sides(Reader *reader, uint32_t rows, uint32_t columns) {
    Builder *builder = &reader->builder;
    const Key *keys = builder_vertex_keys(builder);
    if (builder->attributes.names.count) {
        return run_fail(reader->run, ERROR_MALFORMED,
                        "where " NODES " lists the columns apart from the rows, it can hold only ids; upload the "
                        "attributes afterwards");
    }
    builder->declared.two_mode = true;
    builder->vertices.size = 0;
    return mention_sides(reader, rows, columns, 0) && builder_map_ends(builder, keys, keys + rows);
}

// Named rows make a list of edges, which says nothing of direction.
static bool name_vertices(Reader *reader, uint32_t rows, uint32_t columns) {
    Builder *builder = &reader->builder;
    if (!window_open(&reader->window, reader->stream) || !read_json_nodes(reader)) {
        return false;
    }
    uint32_t count = builder_vertex_count(builder);
    if (count == rows + columns) {
        return name_two_sides(reader, rows, columns);
    }
    if (count != rows || count != columns) {
        return run_fail(reader->run, ERROR_MALFORMED,
                        NODES " lists %u nodes for a %u by %u matrix; list each row of a square one, or each row and "
                              "then each column",
                        count, rows, columns);
    }
    builder->declared.strict_vertices = true;
    return builder_map_ends(builder, builder_vertex_keys(builder), builder_vertex_keys(builder));
}

static bool settle_vertices(Reader *reader, uint32_t rows, uint32_t columns) {
    reader->stream = stream_open_part(reader->input, NODES);
    return reader->stream ? name_vertices(reader, rows, columns)
                          : run_ok(reader->run) && declare_matrix(reader, rows, columns, 0);
}

bool read_npz(Reader *reader) {
    Input *input = reader->input;
    Npz *file = memory_zeroed(reader->run, 1, sizeof *file);
    if (!file) {
        return false;
    }
    file->reader = reader;
    bool ok = reader_note(reader, "format", "npz") && read_form(file);
    close_arrays(file);
    bool listed = file->layout == LAYOUT_COORDINATES, transposed = file->layout == LAYOUT_COLUMNS;
    ok = ok && npy_open(input, listed ? "row" : "indptr", &file->outer) &&
         npy_open(input, listed ? "col" : "indices", &file->inner) && npy_open(input, "data", &file->value) &&
         read_entries(file) && npy_finish(&file->outer) && npy_finish(&file->inner) && npy_finish(&file->value) &&
         settle_vertices(reader, file->sizes[transposed], file->sizes[!transposed]);
    close_arrays(file);
    memory_free(file);
    return ok;
}
