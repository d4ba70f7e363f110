#include "core/gne/embedding/bearings.h"

#include "core/base/util.h"
#include "core/community/earlier.h"
#include "core/linalg/dense.h"

#include <math.h>
#include <string.h>

enum { SAMPLES = 16 }; // members that stand for a span

// Noise of this share of a typical entry decides the axes on which the earlier directions are silent.
static const float NOISE = 3e-3F;
static const double LEAST_EIGENVALUE = 1e-12; // as a share of the largest

Bearings bearings_new(const EmbeddingParams *params, const Hierarchy *tree, uint32_t parent) {
    if (!params->earlier || tree->precedents[parent] == NO_COMMUNITY) {
        return (Bearings){.tree = tree, .parent = parent};
    }
    return (Bearings){params->earlier,
                      tree,
                      parent,
                      tree->precedents[parent],
                      params->dimensions,
                      .steady = params->earlier->same_rules && tree->steady[parent]};
}

static bool was_leaf(const Bearings *bearings) {
    return bearings->earlier->tree->tree->communities[bearings->precedent].child_count == 0;
}

static const float *bearing_of_community(const Bearings *bearings, uint32_t community) {
    const float *directions = bearings->earlier->embedding.community_directions;
    return community == NO_COMMUNITY ? NULL : directions + community * bearings->dimensions;
}

// That of the precedent's child which was the vertex or held it; NULL if none did.
static const float *bearing_of_member(const Bearings *bearings, uint32_t position) {
    const EarlierTree *earlier = bearings->earlier->tree;
    uint32_t vertex = bearings->tree->order[position];
    if (was_leaf(bearings) && earlier_holds(earlier, bearings->precedent, vertex)) {
        return bearings->earlier->embedding.vertex_directions + earlier->row[vertex] * bearings->dimensions;
    }
    return bearing_of_community(bearings, earlier_child(earlier, bearings->precedent, vertex, false));
}

const float *bearings_of_child(const Bearings *bearings, size_t child) {
    const Community *parent = &bearings->tree->communities[bearings->parent];
    if (!bearings->earlier || was_leaf(bearings) != (parent->child_count == 0)) {
        return NULL;
    }
    if (parent->child_count == 0) {
        return bearing_of_member(bearings, parent->begin + (uint32_t)child);
    }
    return bearing_of_community(
        bearings, earlier_place(bearings->earlier->tree, bearings->tree, parent->first_child + (uint32_t)child));
}

bool bearings_keep_radii(const Bearings *bearings, const double *needs, double *radii) {
    const EarlierEmbedding *earlier = bearings->earlier;
    const Community *parent = &bearings->tree->communities[bearings->parent];
    bool kept =
        bearings->steady && earlier->tree->tree->communities[bearings->precedent].child_count == parent->child_count;
    for (uint32_t c = parent->first_child; kept && c < parent->first_child + parent->child_count; c++) {
        uint32_t place = earlier_place(earlier->tree, bearings->tree, c);
        const double *before = earlier->embedding.radii;
        radii[c] = place == NO_COMMUNITY ? 0 : before[place] * (radii[bearings->parent] / before[bearings->precedent]);
        kept = radii[c] >= needs[c];
    }
    return kept;
}

// A row for each span: its members' mean bearing, times the root of its size.
static void sum_bearings(const Bearings *bearings, const Span *spans, MatrixF sums) {
    tile_clear(sums);
    for (size_t i = 0; i < sums.rows; i++) {
        uint64_t samples = MIN(spans[i].size, SAMPLES);
        float weight = sqrtf((float)spans[i].size) / (float)samples, *sum = matrixf_row(sums, i);
        for (uint64_t s = 0; s < samples; s++) {
            const float *bearing =
                bearing_of_member(bearings, spans[i].begin + (uint32_t)(s * spans[i].size / samples));
            for (size_t k = 0; bearing && k < sums.columns; k++) {
                sum[k] += weight * bearing[k];
            }
        }
    }
}

// root = (m mᵀ)^(-1/2), so that root m is the nearest matrix to m with orthonormal rows.
static bool inverse_root(Run *run, double *doubles, MatrixF m, MatrixF root) {
    size_t rank = m.rows;
    Matrix gram = {doubles, rank, rank, rank};
    double *values = doubles + rank * rank;
    for (size_t i = 0; i < rank; i++) {
        for (size_t j = 0; j <= i; j++) {
            double sum = 0;
#pragma omp simd reduction(+ : sum)
            for (size_t k = 0; k < m.columns; k++) {
                sum += (double)matrixf_row(m, i)[k] * matrixf_row(m, j)[k];
            }
            matrix_row(gram, i)[j] = matrix_row(gram, j)[i] = sum;
        }
    }
    if (!dense_eigen(run, gram, values)) {
        return false;
    }
    tile_clear(root);
    for (size_t e = 0; e < rank; e++) {
        const double *vector = matrix_row(gram, e);
        double scale = 1 / sqrt(MAX(values[e], values[0] * LEAST_EIGENVALUE));
        for (size_t i = 0; i < rank; i++) {
            for (size_t j = 0; j < rank; j++) {
                matrixf_row(root, i)[j] += (float)(scale * vector[i] * vector[j]);
            }
        }
    }
    return true;
}

bool bearings_turn(Run *run, const Bearings *bearings, Workspace workspace, const Span *spans, MatrixF points,
                   uint64_t seed, MatrixF directions) {
    if (!bearings->earlier) {
        return false;
    }
    MatrixF cross = workspace_take(&workspace, points.rows, directions.columns);
    MatrixF root = workspace_take(&workspace, points.rows, points.rows);
    MatrixF turned = workspace_take(&workspace, points.rows, points.columns);
    sum_bearings(bearings, spans, directions);
    tile_multiply(points, directions, cross);
    float squares = sum_of_pairs(cross.data, cross.data, tile_cells(cross), false);
    if (squares < 1e-12F) {
        return false;
    }
    tile_add_noise(cross, NOISE * sqrtf(squares / (float)(cross.rows * cross.columns)), seed);
    if (!inverse_root(run, workspace.doubles, cross, root)) {
        return false;
    }
    tile_multiply(root, points, turned);
    tile_cross(turned, cross, directions);
    return true;
}
