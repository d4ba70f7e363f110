#include "core/gne/embedding/embedding.h"

#include "core/base/parallel.h"
#include "core/base/util.h"
#include "core/gne/embedding/bearings.h"
#include "core/gne/embedding/family.h"
#include "core/gne/embedding/spacing.h"

enum { MIN_LANDMARKS = 64, CHILDREN_PER_LANDMARK = 16 };

// Solving for K children costs K³. A level may spend this much, and this much more for each vertex and entry.
static const double FREE_WORK = 2e8;
static const double VERTEX_WORK = 1000;
static const double ENTRY_WORK = 100;

typedef struct {
    Run *run;
    const Csr *ordered;
    const Hierarchy *tree;
    Arranger *arrangers;                         // by slot
    double *needs;                               // by community
    uint32_t first;                              // of the communities in hand
    bool leaves;                                 // those of them to arrange; otherwise the parents
    uint32_t landmarks[HIERARCHY_MAX_DEPTH + 1]; // by level
} Galaxy;

// Halves the landmarks while a level has too many large families to afford them.
static uint32_t affordable_landmarks(const Galaxy *galaxy, uint32_t first, uint32_t end) {
    double allowed =
        FREE_WORK + VERTEX_WORK * galaxy->tree->vertex_count + ENTRY_WORK * (double)csr_entries(galaxy->ordered);
    uint32_t landmarks = MAX_LANDMARKS;
    for (; landmarks > MIN_LANDMARKS; landmarks /= 2) {
        double work = 0;
        for (uint32_t c = first; c < end; c++) {
            double solved = MIN(family_size(galaxy->tree, &galaxy->tree->communities[c]), landmarks);
            work += solved * solved * solved;
        }
        if (work <= allowed) {
            break;
        }
    }
    return landmarks;
}

static void arrange_block(void *context, size_t begin, size_t end, unsigned slot) {
    const Galaxy *galaxy = context;
    Arranger *arranger = &galaxy->arrangers[slot];
    for (uint32_t c = galaxy->first + begin; c < galaxy->first + end && run_ok(galaxy->run); c++) {
        const Community *community = &galaxy->tree->communities[c];
        if ((community->child_count == 0) == galaxy->leaves) {
            uint32_t earned = MIN(MAX_LANDMARKS, family_size(galaxy->tree, community) / CHILDREN_PER_LANDMARK);
            uint32_t landmarks = MAX(galaxy->landmarks[community->level], earned);
            arranger->embedding->stresses[c] = (float)family_arrange(arranger, c, landmarks);
        }
    }
}

static void space_block(void *context, size_t begin, size_t end, unsigned slot) {
    const Galaxy *galaxy = context;
    const Arranger *arranger = &galaxy->arrangers[slot];
    for (uint32_t c = galaxy->first + begin; c < galaxy->first + end && run_ok(galaxy->run); c++) {
        Bearings bearings = bearings_new(arranger->params, galaxy->tree, c);
        if (galaxy->tree->communities[c].child_count > 0 &&
            !bearings_keep_radii(&bearings, galaxy->needs, arranger->embedding->radii)) {
            spacing_settle(galaxy->run, galaxy->tree, c, arranger->params, galaxy->needs, arranger->embedding);
        }
    }
}

static bool for_communities(Galaxy *galaxy, uint32_t first, uint32_t end, ParallelBody *body) {
    galaxy->first = first;
    return parallel_for(galaxy->run, end - first, hierarchy_grain(galaxy->tree, end - first), body, galaxy);
}

// No family's directions depend on another's. The root's goes with the first level, or other threads would wait for it.
static bool arrange_parents(Galaxy *galaxy) {
    const Hierarchy *tree = galaxy->tree;
    uint32_t starts[HIERARCHY_MAX_DEPTH + 2] = {0};
    for (uint32_t level = 0; level <= tree->depth; level++) {
        starts[level + 1] = starts[level] + (uint32_t)hierarchy_level_size(tree, level);
        galaxy->landmarks[level] = affordable_landmarks(galaxy, starts[level], starts[level + 1]);
    }
    for (uint32_t level = 1; level <= tree->depth; level++) {
        for_communities(galaxy, level == 1 ? 0 : starts[level], starts[level + 1], arrange_block);
        run_progress(galaxy->run, (double)level / tree->depth);
    }
    for (uint32_t level = 0; level < tree->depth; level++) {
        for_communities(galaxy, starts[level], starts[level + 1], space_block);
    }
    return run_ok(galaxy->run);
}

static bool arrange_leaves(Galaxy *galaxy, uint32_t dimensions, Embedding *out) {
    out->vertex_directions = memory_alloc(galaxy->run, galaxy->tree->vertex_count, dimensions * sizeof(float));
    galaxy->leaves = true;
    return for_communities(galaxy, 0, galaxy->tree->community_count, arrange_block);
}

static void summarize(const Galaxy *galaxy, Embedding *out) {
    size_t solved = 0;
    out->smallest_radius = 1;
    for (uint32_t c = 0; c < galaxy->tree->community_count; c++) {
        out->smallest_radius = MIN(out->smallest_radius, out->radii[c]);
        out->stress += MAX(out->stresses[c], 0);
        solved += out->stresses[c] >= 0;
    }
    out->stress /= (double)MAX(solved, 1);
}

// Makes room for the communities of `out`, and for each thread to solve for `landmarks` children.
static Galaxy galaxy_new(Scratch *scratch, const Csr *ordered, const Hierarchy *tree, const EmbeddingParams *params,
                         size_t landmarks, Embedding *out) {
    Run *run = scratch->run;
    out->community_directions = memory_alloc(run, tree->community_count, params->dimensions * sizeof(float));
    out->radii = memory_alloc(run, tree->community_count, sizeof(double));
    out->stresses = memory_alloc(run, tree->community_count, sizeof(float));
    Galaxy galaxy = {run, ordered, tree, .arrangers = scratch_alloc(scratch, parallel_slots(run), sizeof(Arranger))};
    galaxy.needs = scratch_alloc(scratch, tree->community_count, sizeof(double));
    for (unsigned slot = 0; slot < parallel_slots(run); slot++) {
        Workspace workspace = {scratch_alloc(scratch, family_floats(landmarks, params->dimensions), sizeof(float)),
                               scratch_alloc(scratch, workspace_doubles(landmarks), sizeof(double))};
        Arranger arranger = {run, tree, params, out, profiles_new(scratch, ordered), workspace};
        if (galaxy.arrangers) {
            galaxy.arrangers[slot] = arranger;
        }
    }
    return galaxy;
}

bool embedding_compute(Run *run, const Csr *ordered, const Hierarchy *tree, const EmbeddingParams *params,
                       Embedding *out) {
    *out = (Embedding){0};
    if (params->dimensions < 2 || params->dimensions > EMBEDDING_MAX_DIMENSIONS ||
        !(params->eta > 0 && params->eta < 1.0 / 6)) {
        return run_fail(run, ERROR_INVALID, "dimensions must be from 2 to %d, and eta above 0 and below 1/6",
                        EMBEDDING_MAX_DIMENSIONS);
    }
    Scratch scratch = {.run = run};
    size_t landmarks = 0;
    for (uint32_t c = 0; c < tree->community_count; c++) {
        landmarks = MAX(landmarks, MIN(MAX_LANDMARKS, family_size(tree, &tree->communities[c])));
    }
    Galaxy galaxy = galaxy_new(&scratch, ordered, tree, params, landmarks, out);
    bool ok = run_ok(run) && spacing_find_needs(run, tree, params, galaxy.needs);
    if (ok) {
        memset(out->community_directions, 0, params->dimensions * sizeof(float));
        out->radii[0] = 1;
        ok = arrange_parents(&galaxy) && arrange_leaves(&galaxy, params->dimensions, out);
    }
    if (ok) {
        summarize(&galaxy, out);
    } else {
        embedding_free(out);
    }
    scratch_free(&scratch);
    return ok;
}

void embedding_free(Embedding *embedding) {
    memory_free(embedding->community_directions);
    memory_free(embedding->vertex_directions);
    memory_free(embedding->radii);
    memory_free(embedding->stresses);
    *embedding = (Embedding){0};
}

KERNEL void embedding_place(const double *center, double radius, const float *direction, size_t dimensions,
                            double *out) {
#pragma omp simd
    for (size_t k = 0; k < dimensions; k++) {
        out[k] = center[k] + radius * direction[k];
    }
}

void embedding_rehearse(Run *run, CsrShape ordered, size_t communities, const EmbeddingParams *params) {
    Scratch scratch = {.run = run};
    Hierarchy tree = {.vertex_count = ordered.rows, .community_count = communities};
    Galaxy galaxy = galaxy_new(&scratch, &(Csr){.rows = ordered.rows}, &tree, params, MIN(ordered.rows, MAX_LANDMARKS),
                               &(Embedding){0});
    // All the parents of a level at once, and the root.
    Scratch families = {.run = run};
    scratch_alloc(&families, ordered.entries, 2 * (size_t)PROFILES_ENTRY_BYTES);
    scratch_alloc(&families, MIN(ordered.rows, communities), SPACING_CHILD_BYTES);
    scratch_free(&families);
    arrange_leaves(&galaxy, params->dimensions, &(Embedding){0});
    scratch_alloc(&scratch, ordered.entries, PROFILES_ENTRY_BYTES);
    scratch_alloc(&scratch, ordered.rows, PROFILES_SPREAD_BYTES);
    scratch_free(&scratch);
}
