#include "core/gne/embedding/local.h"

#include "core/base/simd.h"
#include "core/base/util.h"
#include "core/linalg/dense.h"
#include "core/linalg/elementary.h"

#include <float.h>
#include <math.h>

// Columns of P that differ by less than this share are equal but for rounding.
static const float SAME_TARGETS = 1e-4F;

// Singular values under this share of the norm of log P are not resolved.
static const float RESOLVED = 1e-3F;

KERNEL bool local_targets(MatrixF proximity) {
    float scales[MAX_LANDMARKS];
    float floors[MAX_LANDMARKS];
    size_t count = proximity.columns;
    tile_column_sums(proximity, scales);
    for (size_t i = 0; i < count; i++) {
        bool empty = scales[i] < FLT_MIN;
        floors[i] = (empty ? 1 : LOCAL_SMOOTHING / (1 + LOCAL_SMOOTHING)) / (float)count;
        scales[i] = empty ? 0 : 1 / (scales[i] * (1 + LOCAL_SMOOTHING));
    }
    int differ = 0;
    for (size_t j = 0; j < count; j++) {
        float *row = matrixf_row(proximity, j);
        float first = row[0] * scales[0] + floors[0];
        for (size_t i = 0; i < count; i++) {
            row[i] = row[i] * scales[i] + floors[i];
            differ |= fabsf(row[i] - first) > SAME_TARGETS * first;
        }
    }
    return differ;
}

KERNEL static void centered_logs(MatrixF targets, MatrixF logs, float *bias) {
    size_t count = targets.columns;
    size_t cells = tile_cells(logs);
#pragma omp simd
    for (size_t i = 0; i < cells; i++) {
        logs.data[i] = targets.data[i] > 0 ? vector_logf(targets.data[i]) : 0;
    }
    float sums[MAX_LANDMARKS];
    tile_column_sums(logs, sums);
    for (size_t j = 0; j < count; j++) {
        float *row = matrixf_row(logs, j);
        float total = 0;
#pragma omp simd reduction(+ : total)
        for (size_t i = 0; i < count; i++) {
            row[i] -= sums[i] * (1 / (float)count);
            total += row[i];
        }
        bias[j] = total / (float)count;
        for (size_t i = 0; i < count; i++) {
            row[i] -= total / (float)count;
        }
    }
}

bool local_factor(Run *run, Workspace workspace, MatrixF targets, LocalModel model, float *bias) {
    size_t count = targets.columns;
    MatrixF logs = workspace_take(&workspace, count, count);
    MatrixF work = workspace_take(&workspace, count, count);
    centered_logs(targets, logs, bias);
    tile_cross(logs, logs, work);
    Matrix vectors = matrix_of(workspace.doubles, count, count);
    double *squares = workspace.doubles + count * count;
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j < count; j++) {
            matrix_row(vectors, i)[j] = matrixf_row(work, i)[j];
        }
    }
    if (!dense_eigen(run, vectors, squares)) {
        return false;
    }
    tile_clear(model.points);
    tile_clear(model.contexts);
    size_t rank = 0;
    for (; rank < model.points.rows && squares[rank] > squares[0] * RESOLVED * RESOLVED; rank++) {
        double root = sqrt(sqrt(squares[rank]));
        for (size_t i = 0; i < count; i++) {
            matrixf_row(model.points, rank)[i] = (float)(matrix_row(vectors, rank)[i] * root);
        }
    }
    tile_transpose(logs, work);
    tile_multiply(model.points, work, model.contexts);
    for (size_t r = 0; r < rank; r++) {
        float inverse = (float)(1 / sqrt(squares[r]));
        for (size_t j = 0; j < count; j++) {
            matrixf_row(model.contexts, r)[j] *= inverse;
        }
    }
    return true;
}

// Takes every singular value of `logs` to 1 by Newton-Schulz steps, each scaled to the least value still to come.
// Unlike dense_polar it leaves unresolved values near 0, which is all that is needed here, and it is several times
// faster.
KERNEL static MatrixF newton_schulz(Workspace *workspace, MatrixF logs) {
    size_t count = logs.columns;
    size_t cells = tile_cells(logs);
    MatrixF now = workspace_take(workspace, count, count);
    MatrixF cube = workspace_take(workspace, count, count);
    MatrixF gram = workspace_take(workspace, count, count);
    float square = FLT_MIN;
#pragma omp simd reduction(+ : square)
    for (size_t i = 0; i < cells; i++) {
        square += logs.data[i] * logs.data[i];
    }
    float scale = (1 - RESOLVED) / sqrtf(square);
    for (size_t i = 0; i < cells; i++) {
        now.data[i] = logs.data[i] * scale;
    }
    for (float least = RESOLVED; least < 1 - RESOLVED;) {
        float stretch = sqrtf(3 / (1 + least + least * least));
        float linear = 1.5F * stretch;
        float cubic = 0.5F * stretch * stretch * stretch;
        tile_cross(now, now, gram);
        tile_multiply(now, gram, cube);
#pragma omp simd
        for (size_t i = 0; i < cells; i++) {
            now.data[i] = linear * now.data[i] - cubic * cube.data[i];
        }
        least *= linear - cubic * least * least;
    }
    return now;
}

// Replaces a positive semidefinite tile by R, where Rᵀ R is that tile with a slightly heavier diagonal.
KERNEL static void cholesky(MatrixF gram) {
    float ridge = FLT_MIN;
    for (size_t i = 0; i < gram.rows; i++) {
        ridge += matrixf_row(gram, i)[i] * (0.1F * RESOLVED) / (float)gram.rows;
    }
    for (size_t i = 0; i < gram.rows; i++) {
        float *row = matrixf_row(gram, i);
        float root = sqrtf(MAX(row[i], 0) + ridge);
        float inverse = row[i] > 0 ? 1 / root : 0;
        for (uint32_t j = 0; j < gram.stride; j++) {
            row[j] *= j > i ? inverse : 0;
        }
        for (size_t later = i + 1; later < gram.rows; later++) {
            float *other = matrixf_row(gram, later);
            float factor = row[later];
#pragma omp simd
            for (size_t j = 0; j < gram.stride; j++) {
                other[j] -= factor * row[j];
            }
        }
        row[i] = root;
    }
}

// At full rank only ΩᵀΩ = U Σ Uᵀ matters, which a few small products give many times faster than an eigensolver.
static void factor_at_full_rank(Workspace workspace, MatrixF targets, MatrixF points) {
    float bias[MAX_LANDMARKS];
    MatrixF logs = workspace_take(&workspace, targets.rows, targets.columns);
    centered_logs(targets, logs, bias);
    tile_cross(newton_schulz(&workspace, logs), logs, points);
    cholesky(points);
}

bool local_solve_direct(Run *run, Workspace workspace, MatrixF targets, MatrixF points) {
    if (points.rows == points.columns) {
        factor_at_full_rank(workspace, targets, points);
        return true;
    }
    float bias[MAX_LANDMARKS];
    LocalModel model = {points, workspace_take(&workspace, points.rows, points.columns)};
    if (!local_factor(run, workspace, targets, model, bias)) {
        return false;
    }
    if (points.rows + 1 < points.columns) {
        local_polish(workspace, targets, model, bias);
    }
    return true;
}
