#include "server/data/roles_bundle.h"

enum { FACT_GROUPS, FACT_COUNT, FACT_ISOLATED, FACT_SYMMETRIC, FACTS };

bool roles_write(Sink *sink, const Roles *roles, size_t vertices) {
    const RoleTree *tree = &roles->tree;
    size_t groups = tree->groups;
    uint32_t facts[FACTS] = {tree->groups, tree->count, tree->isolated, tree->symmetric};
    return sink_put(sink, "facts", facts, FACTS, sizeof *facts) &&
           sink_put(sink, "merges", tree->merges, groups ? groups - 1 : 0, 2 * sizeof *tree->merges) &&
           sink_put(sink, "sizes", tree->sizes, groups, sizeof *tree->sizes) &&
           sink_put(sink, "block_weights", tree->weights, groups * groups, sizeof *tree->weights) &&
           sink_put(sink, "block_edges", tree->edges, groups * groups, sizeof *tree->edges) &&
           sink_put(sink, "typical", tree->typical, groups, ROLE_TYPICAL_MEMBERS * sizeof *tree->typical) &&
           sink_put(sink, "group", roles->group, vertices, sizeof *roles->group) &&
           sink_put(sink, "confidence", roles->confidence, vertices, sizeof *roles->confidence);
}

bool roles_load(Bundle *bundle, Roles *out) {
    const uint32_t *facts = bundle_load(bundle, "facts", NULL);
    if (!facts) {
        return false;
    }
    *out = (Roles){.tree = {.groups = facts[FACT_GROUPS],
                            .count = facts[FACT_COUNT],
                            .isolated = facts[FACT_ISOLATED],
                            .symmetric = facts[FACT_SYMMETRIC],
                            .merges = bundle_load(bundle, "merges", NULL),
                            .sizes = bundle_load(bundle, "sizes", NULL),
                            .weights = bundle_load(bundle, "block_weights", NULL),
                            .edges = bundle_load(bundle, "block_edges", NULL),
                            .typical = bundle_load(bundle, "typical", NULL)},
                   .group = bundle_load(bundle, "group", NULL),
                   .confidence = bundle_load(bundle, "confidence", NULL)};
    return run_ok(bundle->run);
}

bool factors_write(Sink *sink, Matrix factors, const uint32_t *vertex_of_row, size_t vertices) {
    size_t row_bytes = factors.columns * sizeof(double);
    double *rows = memory_zeroed(sink->run, vertices, row_bytes);
    for (size_t row = 0; rows && row < factors.rows; row++) {
        memcpy(rows + vertex_of_row[row] * factors.columns, matrix_row(factors, row), row_bytes);
    }
    bool ok = sink_put(sink, "factors", rows, vertices, row_bytes);
    memory_free(rows);
    return ok;
}
