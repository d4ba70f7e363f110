// With y the unit rows and T their sum, the modularity matrix of the cosines is y_i·y_j - (y_i·T)(y_j·T) / T·T: the dot
// products of the rows once T's direction is taken out. So modularity is the sum over the roles of the squared length
// of their projected sums, and those sums give the gain of every move and every merge.
#include "core/roles/modularity.h"

#include "core/base/simd.h"

#include <math.h>

enum { MOST_PASSES = 20, SETTLED_ONE_IN = 1000 };
static const double LEAST_GAIN = 1e-9;

typedef struct {
    MatrixF units;
    Partition *roles;
    Matrix sums; // projected, by role
    double *axis, *vertex;
    uint32_t *joined;
} Louvain;

KERNEL_INLINE double dot(const double *a, const double *b, size_t size) {
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < size; i++) {
        sum += a[i] * b[i];
    }
    return sum;
}

KERNEL_INLINE void add(double *to, double factor, const double *from, size_t size) {
    for (size_t i = 0; i < size; i++) {
        to[i] += factor * from[i];
    }
}

static bool sum_roles(Run *run, Louvain *louvain) {
    size_t rank = louvain->units.columns;
    louvain->sums.rows = louvain->roles->count;
    if (!partition_sum_rows(run, louvain->roles, louvain->units, louvain->sums)) {
        return false;
    }
    for (size_t c = 0; c < rank; c++) {
        louvain->axis[c] = 0;
    }
    for (size_t r = 0; r < louvain->sums.rows; r++) {
        add(louvain->axis, 1, matrix_row(louvain->sums, r), rank);
    }
    double length = fmax(sqrt(dot(louvain->axis, louvain->axis, rank)), LEAST_GAIN);
    for (size_t c = 0; c < rank; c++) {
        louvain->axis[c] /= length;
    }
    for (size_t r = 0; r < louvain->sums.rows; r++) {
        double *sum = matrix_row(louvain->sums, r);
        add(sum, -dot(sum, louvain->axis, rank), louvain->axis, rank);
    }
    return true;
}

// Joins the pair of roles that gains most, again and again.
KERNEL static void merge_roles(Run *run, Louvain *louvain, uint32_t wanted) {
    Matrix sums = louvain->sums;
    uint32_t *joined = louvain->joined;
    for (uint32_t r = 0; r < sums.rows; r++) {
        joined[r] = r;
    }
    for (size_t left = sums.rows; left > (wanted ? wanted : 1) && run_ok(run); left--) {
        double most = -INFINITY;
        uint32_t kept = 0, gone = 0;
        for (uint32_t r = 1; r < sums.rows; r++) {
            for (uint32_t s = 0; s < r && joined[r] == r; s++) {
                double gain = joined[s] == s ? dot(matrix_row(sums, r), matrix_row(sums, s), sums.columns) : -INFINITY;
                if (gain > most) {
                    most = gain;
                    kept = s;
                    gone = r;
                }
            }
        }
        if (!wanted && most < -LEAST_GAIN) {
            return;
        }
        add(matrix_row(sums, kept), 1, matrix_row(sums, gone), sums.columns);
        for (uint32_t r = 0; r < sums.rows; r++) {
            joined[r] = joined[r] == gone ? kept : joined[r];
        }
    }
}

// Moves each vertex in turn to the role where it gains most, and returns how many moved.
KERNEL static size_t move_vertices(Run *run, Louvain *louvain) {
    size_t rank = louvain->units.columns, moved = 0;
    double *vertex = louvain->vertex;
    for (size_t row = 0; row < louvain->units.rows && run_ok(run); row++) {
        for (size_t c = 0; c < rank; c++) {
            vertex[c] = matrixf_row(louvain->units, row)[c];
        }
        add(vertex, -dot(vertex, louvain->axis, rank), louvain->axis, rank);
        uint32_t own = louvain->roles->label[row], best = own;
        double most = dot(vertex, matrix_row(louvain->sums, own), rank) - dot(vertex, vertex, rank) + LEAST_GAIN;
        for (uint32_t r = 0; r < louvain->sums.rows; r++) {
            double gain = dot(vertex, matrix_row(louvain->sums, r), rank);
            if (r != own && gain > most) {
                most = gain;
                best = r;
            }
        }
        if (best != own) {
            add(matrix_row(louvain->sums, own), -1, vertex, rank);
            add(matrix_row(louvain->sums, best), 1, vertex, rank);
            louvain->roles->label[row] = best;
            moved++;
        }
    }
    return moved;
}

bool modularity_cluster(Run *run, MatrixF units, uint32_t wanted, Partition *roles) {
    Scratch scratch = {.run = run};
    Louvain louvain = {.units = units,
                       .roles = roles,
                       .sums = matrix_new(&scratch, roles->count, units.columns),
                       .axis = scratch_alloc(&scratch, units.columns, sizeof(double)),
                       .vertex = scratch_alloc(&scratch, units.columns, sizeof(double)),
                       .joined = scratch_alloc(&scratch, roles->count, sizeof(uint32_t))};
    for (int pass = 0; pass < MOST_PASSES && run_ok(run) && sum_roles(run, &louvain); pass++) {
        merge_roles(run, &louvain, wanted);
        if (!partition_relabel(run, roles, louvain.joined, roles->count) || !sum_roles(run, &louvain)) {
            break;
        }
        size_t moved = move_vertices(run, &louvain);
        if (!partition_relabel(run, roles, NULL, roles->count) || moved <= units.rows / SETTLED_ONE_IN) {
            break;
        }
    }
    scratch_free(&scratch);
    return run_ok(run);
}
