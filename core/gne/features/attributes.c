#include "core/gne/features/attributes.h"

#include "core/attributes/encode.h"
#include "core/gne/features/principal.h"
#include "core/gne/features/stages.h"
#include "core/linalg/sums.h"

#include <xxhash.h>

typedef struct {
    const Csr *adjacency;
    const uint32_t *order;
    MatrixF own, around;
} Surroundings;

KERNEL static void average_neighbors(void *context, size_t begin, size_t end, unsigned slot) {
    (void)slot;
    const Surroundings *job = context;
    for (size_t v = begin; v < end; v++) {
        features_neighbor_mean(job->adjacency, job->order, v, job->own, matrixf_row(job->around, job->order[v]));
    }
}

KERNEL static void sum_powers(void *context, size_t begin, size_t end, unsigned slot, Matrix sums) {
    (void)slot;
    const MatrixF *x = context;
    for (size_t v = begin; v < end; v++) {
        double squares = floats_dot(matrixf_row(*x, v), matrixf_row(*x, v), x->columns);
        sums.data[0] += squares;
        sums.data[1] += squares * squares;
    }
}

typedef struct {
    MatrixF x; // its rows have room for `width`
    size_t width;
    float factor;
} Fitting;

KERNEL static void scale_and_pad(void *context, size_t begin, size_t end, unsigned slot) {
    (void)slot;
    const Fitting *job = context;
    for (size_t v = begin; v < end; v++) {
        float *row = matrixf_row(job->x, v);
        floats_scale(row, job->factor, job->x.columns);
        memset(row + job->x.columns, 0, (job->width - job->x.columns) * sizeof(float));
    }
}

// All rows take one factor, or a single number would keep only its sign. Their squared lengths then have a mean of 1
// when weighted by themselves, so that a rare value, among rows that are nearly zero, does not drown the edges.
static void scale_to_edges(Run *run, MatrixF *x, size_t width) {
    double powers[2];
    if (sums_by_block(run, x->rows, FEATURES_ROW_GRAIN, sum_powers, x, matrix_of(powers, 1, 2)) && x->columns > 0) {
        Fitting job = {*x, width, (float)sqrt(powers[0] / powers[1])};
        parallel_for(run, x->rows, FEATURES_ROW_GRAIN, scale_and_pad, &job);
        x->columns = width;
    }
}

// The neighbours' mean gets columns of its own. Added to the vertex's, it does as well where neighbours are alike, but
// on minesweeper, where they are not, AUC falls from 85 to 67.
static MatrixF add_surroundings(Run *run, const Csr *ordered, const uint32_t *order, MatrixF table) {
    size_t width = table.columns / 2;
    Surroundings job = {ordered, order, matrixf_columns(table, 0, width), matrixf_columns(table, width, 2 * width)};
    parallel_for(run, table.rows, FEATURES_ROW_GRAIN, average_neighbors, &job);
    features_principal(run, &table, width);
    scale_to_edges(run, &table, width);
    return table;
}

MatrixF features_of_attributes(Scratch *holder, const Csr *ordered, const uint32_t *order, const Attribute *columns,
                               size_t count, size_t dimensions, uint64_t seed) {
    size_t width = features_attribute_columns(dimensions);
    MatrixF table = matrixf_new(holder, ordered->rows, 2 * width);
    if (table.data) {
        attributes_encode(holder->run, columns, count, seed, matrixf_columns(table, 0, width));
    }
    return add_surroundings(holder->run, ordered, order, table);
}

void features_rehearse_attributes(Scratch *holder, size_t vertices, const ColumnShape *shapes, size_t count,
                                  size_t dimensions) {
    size_t width = features_attribute_columns(dimensions);
    MatrixF table = matrixf_new(holder, vertices, 2 * width);
    attributes_rehearse_encode(holder->run, shapes, count, matrixf_of(NULL, vertices, width));
    add_surroundings(holder->run, NULL, NULL, table);
}

// Sums, so that the order of the columns does not matter.
bool features_hash_attributes(Run *run, const Attribute *columns, size_t count, size_t vertices, uint32_t *hashes) {
    uint32_t names = 0;
    memset(hashes, 0, vertices * sizeof *hashes);
    for (const Attribute *column = columns; column < columns + count && run_ok(run); column++) {
        uint64_t name = XXH3_64bits(column->name, strlen(column->name));
        names += (uint32_t)name;
        for (uint32_t i = 0; i < column->values.count; i++) {
            Text value = strings_at(&column->values, i);
            hashes[attribute_vertex(column, i)] +=
                value.size ? (uint32_t)XXH3_64bits_withSeed(value.data, value.size, name) : 0;
        }
    }
    for (size_t v = 0; v < vertices; v++) {
        hashes[v] += names;
    }
    return run_ok(run);
}

typedef struct {
    MatrixF edges, attributes, out;
} Joining;

KERNEL static void join_rows(void *context, size_t begin, size_t end, unsigned slot) {
    (void)slot;
    const Joining *job = context;
    for (size_t v = begin; v < end; v++) {
        float *row = matrixf_row(job->out, v);
        memmove(row, matrixf_row(job->edges, v), job->edges.columns * sizeof(float));
        memmove(row + job->edges.columns, matrixf_row(job->attributes, v), job->attributes.columns * sizeof(float));
        features_make_unit(row, job->out.columns);
    }
}

bool features_join(Run *run, MatrixF edges, MatrixF attributes, MatrixF out) {
    return parallel_for(run, out.rows, FEATURES_ROW_GRAIN, join_rows, &(Joining){edges, attributes, out});
}
