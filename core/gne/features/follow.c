#include "core/gne/features/follow.h"

#include "core/gne/features/attributes.h"
#include "core/gne/features/stages.h"
#include "core/linalg/dense.h"
#include "core/linalg/sums.h"
#include "core/linalg/tall.h"

// Fresh features are the costly step, so they wait for this much drift.
static const double LEAST_DRIFT = 0.01;
// After this much, nothing but the axes is kept. At 0.15, a chain that doubled cora's edges ended 0.6 points of
// micro-F1 behind fresh features, where this one is level, and kept only 0.2 more of the ten nearest in a step.
static const double FULL_DRIFT = 0.05;

double features_drift(const Csr *ordered, const Hierarchy *tree, const float *shares) {
    double changed = 0;
    for (size_t v = 0; v < ordered->rows; v++) {
        changed += shares[tree->order[v]] * (double)features_mass(ordered, v, v + 1);
    }
    return changed / (double)features_mass(ordered, 0, ordered->rows);
}

double features_renewal(double drift) {
    return drift < LEAST_DRIFT ? 0 : fmin(1, drift / FULL_DRIFT);
}

typedef struct {
    const FeatureFollowing *job;
    MatrixF x;
} Rows;

// A new vertex gets zeros, which count for nothing in a rotation or a mean.
static void copy_earlier(void *context, size_t begin, size_t end, unsigned slot) {
    (void)slot;
    const Rows *rows = context;
    size_t bytes = rows->x.columns * sizeof(float);
    for (size_t v = begin; v < end; v++) {
        uint32_t earlier = rows->job->match->earlier[v];
        if (earlier == NO_VERTEX) {
            memset(matrixf_row(rows->x, v), 0, bytes);
        } else {
            memcpy(matrixf_row(rows->x, v), matrixf_row(rows->job->earlier, earlier), bytes);
        }
    }
}

// Orthogonal Procrustes.
static bool rotate_onto(Run *run, MatrixF x, MatrixF target) {
    Scratch scratch = {.run = run};
    Matrix rotation = matrix_new(&scratch, x.columns, x.columns);
    MatrixF narrowed = matrixf_new(&scratch, x.columns, x.columns);
    tall_cross(run, x, target, rotation);
    if (dense_polar(run, rotation, &(double){0})) {
        for (size_t i = 0; i < x.columns * x.columns; i++) {
            narrowed.data[i] = (float)rotation.data[i];
        }
    }
    tall_transform(run, x, narrowed);
    scratch_free(&scratch);
    return run_ok(run);
}

// Every vertex takes the same share. No rotation matches the directions that two runs give to thousands of small
// communities, so a vertex that took more than its neighbours would leave them.
KERNEL static void mix_in_fresh(void *context, size_t begin, size_t end, unsigned slot) {
    (void)slot;
    const Rows *rows = context;
    for (size_t v = begin; v < end; v++) {
        float *row = matrixf_row(rows->x, v);
        const float *fresh = matrixf_row(rows->job->fresh, v);
        features_mix_row(row, (float)rows->job->renewal, fresh, rows->x.columns);
    }
}

KERNEL static void sum_cosines(void *context, size_t begin, size_t end, unsigned slot, Matrix sums) {
    (void)slot;
    const Rows *rows = context;
    for (size_t v = begin; v < end; v++) {
        uint32_t earlier = rows->job->match->earlier[v];
        if (earlier != NO_VERTEX) {
            sums.data[0] +=
                floats_dot(matrixf_row(rows->x, v), matrixf_row(rows->job->earlier, earlier), rows->x.columns);
        }
    }
}

static void follow_edges(Run *run, const FeatureFollowing *job, MatrixF x) {
    if (job->renewal > 0) {
        rotate_onto(run, job->fresh, x);
    }
    if (job->renewal < 1) {
        features_settle(run, job->ordered, job->tree->order, job->shares, job->seed, x);
    }
    if (job->renewal > 0) {
        parallel_for(run, x.rows, FEATURES_ROW_GRAIN, mix_in_fresh, &(Rows){job, x});
    }
}

// Undoes features_join.
KERNEL static void separate_parts(void *context, size_t begin, size_t end, unsigned slot) {
    (void)slot;
    const Rows *rows = context;
    for (size_t v = begin; v < end; v++) {
        float *row = matrixf_row(rows->x, v);
        float squares = floats_dot(row, row, rows->job->fresh.columns);
        floats_scale(row, squares > 0 ? 1 / sqrtf(squares) : 1, rows->x.columns);
    }
}

static bool is_edited(const FeatureFollowing *job, size_t id) {
    uint32_t earlier = job->match->earlier[id];
    return earlier == NO_VERTEX || !job->earlier_hashes || job->earlier_hashes[earlier] != job->hashes[id];
}

typedef struct {
    const FeatureFollowing *job;
    MatrixF x;
    float renewal;
} AttributeMixing;

// Today's row replaces one that is out of date. Unlike those of small communities, the attributes' directions do match
// from run to run, so vertices may take different shares.
KERNEL static void mix_in_attributes(void *context, size_t begin, size_t end, unsigned slot) {
    (void)slot;
    const AttributeMixing *mixing = context;
    const FeatureFollowing *job = mixing->job;
    const Csr *a = job->ordered;
    for (size_t v = begin; v < end; v++) {
        uint32_t id = job->tree->order[v];
        bool outdated = job->shares[id] > 0 || is_edited(job, id);
        for (uint64_t e = a->offsets[v]; !outdated && e < a->offsets[v + 1]; e++) {
            outdated = is_edited(job, job->tree->order[a->columns[e]]);
        }
        float *row = matrixf_row(mixing->x, id), share = outdated ? 1 : mixing->renewal;
        floats_scale(row, 1 - share, mixing->x.columns);
        floats_add(row, share, matrixf_row(job->attributes, id), mixing->x.columns);
    }
}

static void follow_both_parts(Run *run, const FeatureFollowing *job, MatrixF x) {
    size_t edited = 0;
    bool rewired = false;
    for (size_t id = 0; id < x.rows && run_ok(run); id++) {
        edited += is_edited(job, id);
        rewired |= job->shares[id] > 0;
    }
    if (!edited && !rewired && job->renewal == 0) {
        return; // separating the parts and joining them would change the last bits
    }
    MatrixF edges = matrixf_columns(x, 0, job->fresh.columns);
    MatrixF attributes = matrixf_columns(x, edges.columns, x.columns);
    parallel_for(run, x.rows, FEATURES_ROW_GRAIN, separate_parts, &(Rows){job, x});
    follow_edges(run, job, edges);
    rotate_onto(run, job->attributes, attributes);
    double renewal = fmax(job->renewal, fmin(1, (double)edited / (double)x.rows / FULL_DRIFT));
    parallel_for(run, x.rows, FEATURES_ROW_GRAIN, mix_in_attributes,
                 &(AttributeMixing){job, attributes, (float)renewal});
    features_join(run, edges, attributes, x);
}

bool features_follow(Run *run, const FeatureFollowing *job, MatrixF out, double *mean_cosine) {
    Rows rows = {job, out};
    parallel_for(run, out.rows, FEATURES_ROW_GRAIN, copy_earlier, &rows);
    if (job->attributes.columns > 0) {
        follow_both_parts(run, job, out);
    } else {
        follow_edges(run, job, out);
    }
    double sum = 0;
    if (sums_by_block(run, out.rows, FEATURES_ROW_GRAIN, sum_cosines, &rows, matrix_of(&sum, 1, 1))) {
        *mean_cosine = fmax(-1, fmin(1, sum / fmax(job->match->shared, 1)));
    }
    return run_ok(run);
}
