#include "server/data/verify.h"

#include "core/base/memory.h"
#include "server/data/roles_bundle.h"

#include <float.h>
#include <math.h>

enum { FACTS = 4 };

// Each merge joins two clusters that are still there, and ends the second.
static bool merges_form_a_tree(const RoleTree *tree, bool *gone) {
    for (size_t i = 0; i + 1 < tree->groups; i++) {
        uint32_t kept = tree->merges[2 * i];
        uint32_t joined = tree->merges[2 * i + 1];
        if (kept >= tree->groups || joined >= tree->groups || kept == joined || gone[kept] || gone[joined]) {
            return false;
        }
        gone[joined] = true;
    }
    return true;
}

static bool sizes_count_the_members(const Roles *roles, size_t vertices, uint32_t *counts) {
    const RoleTree *tree = &roles->tree;
    size_t isolated = 0;
    for (size_t vertex = 0; vertex < vertices; vertex++) {
        uint16_t group = roles->group[vertex];
        if (group == NO_GROUP) {
            isolated++;
        } else if (group < tree->groups) {
            counts[group]++;
        } else {
            return false;
        }
    }
    bool ok = isolated == tree->isolated;
    for (size_t group = 0; group < tree->groups; group++) {
        ok &= counts[group] > 0 && counts[group] == tree->sizes[group];
    }
    return ok;
}

static bool typical_are_members(const Roles *roles, size_t vertices) {
    const RoleTree *tree = &roles->tree;
    bool ok = true;
    for (size_t i = 0; ok && i < (size_t)tree->groups * ROLE_TYPICAL_MEMBERS; i++) {
        size_t group = i / ROLE_TYPICAL_MEMBERS;
        uint32_t vertex = tree->typical[i];
        ok = i % ROLE_TYPICAL_MEMBERS < tree->sizes[group] ? vertex < vertices && roles->group[vertex] == group
                                                           : vertex == NO_VERTEX;
    }
    return ok;
}

static bool has_an_edge(const RoleTree *tree) {
    bool found = tree->groups == 0;
    for (size_t cell = 0; cell < (size_t)tree->groups * tree->groups; cell++) {
        found |= tree->edges[cell] >= 1;
    }
    return found;
}

// A sum of finite weights may be infinite.
static bool verify_arrays(Verifier *verifier, size_t groups, size_t edges) {
    return verify_that(verifier, groups <= verifier->vertices && groups < NO_GROUP, "sizes") &&
           verify_shape(verifier, "facts", FACTS, sizeof(uint32_t)) &&
           verify_shape(verifier, "sizes", groups, sizeof(uint32_t)) &&
           verify_shape(verifier, "merges", groups ? groups - 1 : 0, 2 * sizeof(uint32_t)) &&
           verify_shape(verifier, "typical", groups, ROLE_TYPICAL_MEMBERS * sizeof(uint32_t)) &&
           verify_shape(verifier, "group", verifier->vertices, sizeof(uint16_t)) &&
           verify_doubles(verifier, "block_weights", groups * groups, 1, 0, INFINITY) &&
           verify_doubles(verifier, "block_edges", groups * groups, 1, 0, 2 * (double)edges) &&
           verify_floats(verifier, "confidence", verifier->vertices, 1, 0, 1);
}

bool roles_verify(Verifier *verifier, size_t edges, Roles *out) {
    size_t groups = verify_rows(verifier, "sizes");
    if (!verify_arrays(verifier, groups, edges) || !roles_load(verifier->bundle, out)) {
        return false;
    }
    const RoleTree *tree = &out->tree;
    Scratch scratch = {.run = verifier->bundle->run};
    bool *gone = scratch_zeroed(&scratch, groups, sizeof *gone);
    uint32_t *counts = scratch_zeroed(&scratch, groups, sizeof *counts);
    bool ok =
        gone && counts &&
        verify_that(verifier, tree->groups == groups && tree->count <= groups && (tree->count || !groups), "facts") &&
        verify_that(verifier, merges_form_a_tree(tree, gone), "merges") &&
        verify_that(verifier, sizes_count_the_members(out, verifier->vertices, counts), "group or sizes") &&
        verify_that(verifier, typical_are_members(out, verifier->vertices), "typical") &&
        verify_that(verifier, has_an_edge(tree), "block_edges");
    scratch_free(&scratch);
    return ok;
}

bool factors_verify(Verifier *verifier, size_t rank) {
    return verify_doubles(verifier, "factors", verifier->vertices, rank, -DBL_MAX, DBL_MAX);
}
