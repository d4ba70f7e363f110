#include "core/gne/embedding/family.h"

#include "core/base/parallel.h"
#include "core/base/random.h"
#include "core/base/simd.h"
#include "core/base/util.h"
#include "core/gne/embedding/bearings.h"
#include "core/gne/embedding/local.h"
#include "core/gne/embedding/sphere.h"
#include "core/linalg/elementary.h"
#include "core/linalg/floats.h"

#include <float.h>

enum { PLACE_GRAIN = 256, LOOK_AHEAD = 4 };

// Solving for each vertex of a leaf costs the cube of their number, and in a leaf without structure it fits noise. From
// this size on, such a leaf has POOLS for landmarks: equal stretches of its members, among whom neighbours lie
// together.
enum { FEWEST_POOLED = 48, POOLS = TILE_LANES };

// The length of the part of a child's direction that is its own. It is all that a child far from every landmark has.
static const float OWN_PART = 0.02F;

typedef struct {
    Arranger *arranger;
    const Community *parent;
    uint32_t count;
    bool pooled;
    uint64_t seed;
    MatrixF anchors; // the landmarks' directions less their mean, a row for each; no rows if they say nothing
    Bearings bearings;
} Family;

static Span span_of(const Family *family, size_t child) {
    const Community *parent = family->parent;
    if (parent->child_count == 0) {
        return (Span){parent->begin + (uint32_t)child, 1};
    }
    const Community *community = &family->arranger->tree->communities[parent->first_child + child];
    return (Span){community->begin, community->size};
}

static float *direction_of(const Family *family, size_t child) {
    const Arranger *arranger = family->arranger;
    const Community *parent = family->parent;
    size_t dimensions = arranger->params->dimensions;
    if (parent->child_count == 0) {
        return arranger->embedding->vertex_directions + arranger->tree->order[parent->begin + child] * dimensions;
    }
    return arranger->embedding->community_directions + (parent->first_child + child) * dimensions;
}

// A vertex's row is anywhere in memory.
KERNEL_INLINE void prefetch_direction(const Family *family, size_t child) {
    const float *direction = direction_of(family, child);
    for (size_t k = 0; k < family->arranger->params->dimensions; k += TILE_LANES) {
        __builtin_prefetch(direction + k, 1);
    }
}

// Cuts the children into equal stretches and takes from each the one with most edges.
static void choose_landmarks(const Family *family, uint32_t count, uint32_t *chosen, Span *spans) {
    const uint64_t *offsets = family->arranger->profiles.ordered->offsets;
    for (size_t i = 0; i < count; i++) {
        uint64_t most = 0;
        size_t first = i * family->count / count;
        for (size_t child = first; child == first || child < (i + 1) * family->count / count; child++) {
            Span span = span_of(family, child);
            uint64_t entries = offsets[span.begin + span.size] - offsets[span.begin];
            if (child == first || entries > most) {
                most = entries;
                chosen[i] = (uint32_t)child;
                spans[i] = span;
            }
        }
    }
}

static void choose_pools(const Family *family, Span *spans) {
    for (uint64_t i = 0; i < POOLS; i++) {
        uint32_t first = (uint32_t)(i * family->count / POOLS), end = (uint32_t)((i + 1) * family->count / POOLS);
        spans[i] = (Span){family->parent->begin + first, end - first};
    }
}

// The mean of the anchors under the child's log P, which is 0 for a landmark with which it shares no neighbour.
KERNEL_INLINE void blend_anchors(const Family *family, size_t child, float *direction) {
    MatrixF anchors = family->anchors;
    float weights[MAX_LANDMARKS];
    profiles_compare(&family->arranger->profiles, span_of(family, child), weights);
    float total = 0;
#pragma omp simd reduction(+ : total)
    for (size_t j = 0; j < anchors.rows; j++) {
        total += weights[j];
    }
    if (total < FLT_MIN) {
        return;
    }
    float inverse = 1 / total;
    total = 0;
#pragma omp simd reduction(+ : total)
    for (size_t j = 0; j < anchors.rows; j++) {
        weights[j] = vector_logf(1 + weights[j] * inverse * ((float)anchors.rows / LOCAL_SMOOTHING));
        total += weights[j];
    }
    for (size_t j = 0; j < anchors.rows; j++) {
        if (weights[j] > 0) {
            floats_add(direction, weights[j] / total, matrixf_row(anchors, j), anchors.stride);
        }
    }
}

KERNEL static void place_block(void *context, size_t begin, size_t end, unsigned slot) {
    (void)slot;
    const Family *family = context;
    size_t dimensions = family->arranger->params->dimensions;
    _Alignas(64) float direction[EMBEDDING_MAX_DIMENSIONS];
    for (size_t child = begin; child < end && run_ok(family->arranger->run); child++) {
        prefetch_direction(family, MIN(child + LOOK_AHEAD, end - 1));
        memset(direction, 0, tile_stride(dimensions) * sizeof(float));
        if (family->anchors.rows > 0) {
            blend_anchors(family, child, direction);
        }
        if (family->anchors.rows > 0 && family->pooled) { // every pool is near, so the mean is short
            unit_vector(direction, dimensions, direction);
        }
        const float *before = bearings_of_child(&family->bearings, child);
        for (size_t k = 0; before && k < dimensions; k++) {
            direction[k] += OWN_PART * before[k];
        }
        if (!before) {
            noise_add(direction, dimensions, OWN_PART * sqrtf(3 / (float)dimensions), random_hash(family->seed, child));
        }
        unit_vector(direction, dimensions, direction_of(family, child));
    }
}

static void place_children(Family *family) {
    parallel_for(family->arranger->run, family->count,
                 1 + PLACE_GRAIN * (size_t)family->count / MAX(family->parent->size, 1), place_block, family);
}

KERNEL static void center_rows(MatrixF from, MatrixF to) {
    float sums[EMBEDDING_MAX_DIMENSIONS];
    tile_column_sums(from, sums);
    for (size_t i = 0; i < from.rows; i++) {
        for (size_t k = 0; k < from.stride; k++) {
            matrixf_row(to, i)[k] = matrixf_row(from, i)[k] - sums[k] / (float)from.rows;
        }
    }
}

// Eq. 2 and then Eq. 12, in no more dimensions than there are children. Overwrites `targets`.
static double solve(const Family *family, Workspace workspace, MatrixF targets, MatrixF points) {
    Run *run = family->arranger->run;
    const EmbeddingParams *params = family->arranger->params;
    if (params->solver == EMBEDDING_ADAM) {
        local_solve_adam(run, workspace, targets, family->seed + 1, points);
    } else if (!local_solve_direct(run, workspace, targets, points)) {
        return -1;
    }
    SphereProblem problem = {targets, params->mu, params->gamma};
    sphere_distances(points, problem.distances);
    return params->solver == EMBEDDING_ADAM ? sphere_adam(run, workspace, &problem, family->seed + 2, points)
                                            : sphere_majorize(workspace, &problem, family->seed + 2, points);
}

static double arrange_landmarks(Family *family, const uint32_t *chosen, const Span *spans, uint32_t count) {
    Arranger *arranger = family->arranger;
    Workspace workspace = arranger->workspace;
    size_t dimensions = arranger->params->dimensions;
    MatrixF targets = workspace_take(&workspace, count, count);
    MatrixF points = workspace_take(&workspace, MIN(count, dimensions), count);
    if (!profiles_proximity(arranger->run, &arranger->profiles, targets) || !run_ok(arranger->run) ||
        !local_targets(targets)) {
        return -1;
    }
    double stress = solve(family, workspace, targets, points);
    if (stress < 0) {
        return -1;
    }
    for (uint32_t i = 0; !family->pooled && i < count; i++) {
        prefetch_direction(family, chosen[i]);
    }
    MatrixF directions = workspace_take(&workspace, count, dimensions);
    if (!bearings_turn(arranger->run, &family->bearings, workspace, spans, points, family->seed + 3, directions)) {
        MatrixF frame = tile_of(workspace.next, points.rows, dimensions);
        tile_random_frame(frame, family->seed + 3);
        tile_cross(points, frame, directions);
    }
    if (count < family->count) {
        family->anchors = workspace_take(&workspace, count, dimensions);
        center_rows(directions, family->anchors);
        place_children(family);
    }
    for (uint32_t i = 0; !family->pooled && i < count; i++) {
        unit_vector(matrixf_row(directions, i), dimensions, direction_of(family, chosen[i]));
    }
    return stress;
}

static bool is_pooled(const Hierarchy *tree, const Community *parent) {
    return parent->size >= FEWEST_POOLED && hierarchy_has_fragments(tree, parent);
}

uint32_t family_size(const Hierarchy *tree, const Community *parent) {
    return parent->child_count > 0 ? parent->child_count : is_pooled(tree, parent) ? POOLS : parent->size;
}

size_t family_floats(size_t landmarks, size_t dimensions) {
    return workspace_floats(landmarks) + 2 * landmarks * tile_stride(dimensions);
}

static double solve_family(Family *family, uint32_t landmarks) {
    Arranger *arranger = family->arranger;
    double stress = -1;
    if (family->count > 2) {
        uint32_t chosen[MAX_LANDMARKS] = {0};
        Span spans[MAX_LANDMARKS];
        uint32_t count = MIN(family_size(arranger->tree, family->parent), landmarks);
        if (family->pooled) {
            choose_pools(family, spans);
        } else {
            choose_landmarks(family, count, chosen, spans);
        }
        Span members = {family->parent->begin, family->parent->size};
        if (profiles_gather(arranger->run, &arranger->profiles, spans, count) &&
            (!family->pooled || profiles_spread(arranger->run, &arranger->profiles, members))) {
            stress = arrange_landmarks(family, chosen, spans, count);
        }
        profiles_release(&arranger->profiles);
    }
    if (stress < 0) {
        place_children(family);
    }
    return stress;
}

// Returns how many children had one.
static uint32_t keep_directions(const Family *family) {
    uint32_t kept = 0;
    for (uint32_t child = 0; child < family->count; child++) {
        const float *before = bearings_of_child(&family->bearings, child);
        if (before) {
            memcpy(direction_of(family, child), before, family->arranger->params->dimensions * sizeof(float));
            kept++;
        }
    }
    return kept;
}

double family_arrange(Arranger *arranger, uint32_t parent, uint32_t landmarks) {
    const Community *community = &arranger->tree->communities[parent];
    Family family = {arranger,
                     community,
                     community->child_count > 0 ? community->child_count : community->size,
                     is_pooled(arranger->tree, community),
                     .seed = random_hash(arranger->params->seed, parent),
                     .bearings = bearings_new(arranger->params, arranger->tree, parent)};
    double stress = 0;
    if (family.bearings.steady && keep_directions(&family) == family.count) {
        stress = family.bearings.earlier->embedding.stresses[family.bearings.precedent];
    } else {
        stress = solve_family(&family, landmarks);
        if (family.bearings.steady) {
            keep_directions(&family);
        }
    }
    if (family.count == 2 && run_ok(arranger->run)) {
        size_t leader = !bearings_of_child(&family.bearings, 0) && bearings_of_child(&family.bearings, 1);
        for (size_t k = 0; k < arranger->params->dimensions; k++) {
            direction_of(&family, !leader)[k] = -direction_of(&family, leader)[k];
        }
    }
    return stress;
}
