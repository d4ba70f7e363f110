#include "core/roles/tree.h"

#include "core/base/util.h"
#include "core/roles/merge.h"
#include "core/roles/typical.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

// The vertices that one role and one group share.
typedef struct {
    uint32_t index, size; // the index is role × groups + group
    bool largest;         // in its role
} Overlap;

static int compare_overlaps(const void *left, const void *right) {
    const Overlap *a = left, *b = right;
    if (a->largest != b->largest) {
        return b->largest - a->largest;
    }
    return a->size != b->size ? (a->size < b->size) - (a->size > b->size)
                              : (a->index > b->index) - (a->index < b->index);
}

// The groups' mean directions.
static Matrix unit_centres(Scratch *scratch, MatrixF units, const Partition *groups) {
    Matrix centres = matrix_new(scratch, groups->count, units.columns);
    bool ok = partition_sum_rows(scratch->run, groups, units, centres);
    for (size_t g = 0; ok && g < centres.rows; g++) {
        double *centre = matrix_row(centres, g), squares = 1e-30;
        for (size_t c = 0; c < centres.columns; c++) {
            squares += centre[c] * centre[c];
        }
        for (size_t c = 0; c < centres.columns; c++) {
            centre[c] /= sqrt(squares);
        }
    }
    return centres;
}

// The one among the first `kept` overlaps that is in the same role as `lost` and has the most similar group.
static uint32_t nearest_overlap(const Overlap *overlaps, uint32_t kept, Overlap lost, Matrix centres) {
    uint32_t nearest = 0;
    double most = -INFINITY;
    for (uint32_t i = 0; i < kept; i++) {
        if (overlaps[i].index / centres.rows != lost.index / centres.rows) {
            continue;
        }
        double cosine = 0;
        for (size_t c = 0; c < centres.columns; c++) {
            cosine += matrix_row(centres, overlaps[i].index % centres.rows)[c] *
                      matrix_row(centres, lost.index % centres.rows)[c];
        }
        if (cosine > most) {
            most = cosine;
            nearest = i;
        }
    }
    return nearest;
}

bool role_tree_nest(Run *run, MatrixF units, const Partition *roles, Partition *groups) {
    Scratch scratch = {.run = run};
    uint32_t width = groups->count, cells = roles->count * width, filled = 0;
    Overlap *overlaps = scratch_zeroed(&scratch, cells, sizeof *overlaps);
    uint32_t *map = scratch_alloc(&scratch, cells, sizeof *map);
    Matrix centres = unit_centres(&scratch, units, groups);
    if (!run_ok(run)) {
        goto cleanup;
    }
    for (uint32_t row = 0; row < groups->rows; row++) {
        groups->label[row] += roles->label[row] * width;
        overlaps[groups->label[row]].size++;
    }
    for (uint32_t first = 0; first < cells; first += width) {
        uint32_t largest = first;
        for (uint32_t i = first; i < first + width; i++) {
            largest = overlaps[i].size > overlaps[largest].size ? i : largest;
        }
        for (uint32_t i = first; i < first + width; i++) {
            if (overlaps[i].size > 0) {
                overlaps[filled++] = (Overlap){i, overlaps[i].size, i == largest};
            }
        }
    }
    qsort(overlaps, filled, sizeof *overlaps, compare_overlaps);
    uint32_t kept = MIN(filled, role_tree_capacity(width, roles->count));
    for (uint32_t i = 0; i < filled; i++) {
        map[overlaps[i].index] = i < kept ? i : nearest_overlap(overlaps, kept, overlaps[i], centres);
    }
    partition_relabel(run, groups, map, kept);
cleanup:
    scratch_free(&scratch);
    return run_ok(run);
}

bool role_tree_order(Run *run, const Model *model, const Partition *groups, uint32_t wanted, Partition *roles,
                     RoleTree *tree) {
    Scratch scratch = {.run = run};
    Tally tally = tally_new(&scratch, groups->count);
    MergePath path = merge_path_new(&scratch, groups->count);
    uint32_t *family = scratch_alloc(&scratch, groups->count, sizeof *family);
    tree->merges = memory_alloc(run, groups->count - 1, 2 * sizeof(uint32_t));
    tree->fit = memory_alloc(run, groups->count, sizeof *tree->fit);
    tree->stability = memory_zeroed(run, groups->count, sizeof *tree->stability);
    tally_partition(run, model, groups, &tally);
    for (uint32_t row = 0; row < groups->rows && run_ok(run); row++) {
        family[groups->label[row]] = roles->label[row];
    }
    if (!merge_greedily(run, model, &tally, family, &path)) {
        goto cleanup;
    }
    memcpy(tree->merges, path.pairs, 2 * sizeof(uint32_t) * (groups->count - 1));
    for (uint32_t count = 1; count <= groups->count; count++) {
        tree->fit[count - 1] = (float)fmin(fmax(path.levels[count].fit / model->total / M_LN2, 0), FLT_MAX);
    }
    tree->groups = groups->count;
    tree->count = wanted ? MIN(wanted, groups->count) : roles->count;
    if (tree->count != roles->count) {
        merge_cut(path.pairs, tree->groups, tree->count, family);
        partition_copy(groups, roles);
        partition_relabel(run, roles, family, tree->count);
    }
cleanup:
    scratch_free(&scratch);
    return run_ok(run);
}

void role_tree_free(RoleTree *tree) {
    memory_free(tree->merges);
    memory_free(tree->sizes);
    memory_free(tree->weights);
    memory_free(tree->edges);
    memory_free(tree->typical);
    memory_free(tree->role_typical);
    memory_free(tree->fit);
    memory_free(tree->stability);
    *tree = (RoleTree){0};
}

// Counts an undirected edge between two groups under both.
static void add_transpose(Matrix sums) {
    for (size_t r = 0; r < sums.rows; r++) {
        for (size_t s = 0; s < r; s++) {
            matrix_row(sums, r)[s] = matrix_row(sums, s)[r] = matrix_row(sums, r)[s] + matrix_row(sums, s)[r];
        }
    }
}

bool role_tree_describe(Run *run, const Graph *graph, const Flow *flow, const Partition *groups, const Partition *roles,
                        Roles *out) {
    RoleTree *tree = &out->tree;
    size_t count = groups->count;
    uint32_t *by_vertex = memory_alloc(run, graph->edges.rows, sizeof *by_vertex);
    tree->sizes = memory_zeroed(run, count, sizeof(uint32_t));
    tree->weights = memory_alloc(run, count * count, sizeof(double));
    tree->edges = memory_alloc(run, count * count, sizeof(double));
    for (uint32_t row = 0; row < groups->rows && run_ok(run); row++) {
        uint32_t vertex = flow->vertex[row];
        out->group[vertex] = by_vertex[vertex] = groups->label[row];
        out->confidence[vertex] = roles->confidence[row];
        tree->sizes[groups->label[row]]++;
    }
    Matrix weights = matrix_of(tree->weights, count, count), edges = matrix_of(tree->edges, count, count);
    Csr bare = flow->out;
    bare.weights = NULL;
    partition_sum_entries(run, &graph->edges, by_vertex, false, weights);
    partition_sum_entries(run, &bare, groups->label, flow->symmetric, edges);
    bool ok = typical_choose(run, flow, groups, roles, tree);
    if (ok && flow->symmetric) {
        add_transpose(weights);
        add_transpose(edges);
    }
    memory_free(by_vertex);
    return ok;
}
