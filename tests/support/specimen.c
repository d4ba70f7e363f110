#include "tests/support/specimen.h"

#include "core/base/random.h"

enum { MAX_ARCS = 50000, PLANTED = 400 };

static const struct {
    uint32_t vertices, levels;
} KINDS[SPECIMEN_COUNT] = {
    [SPECIMEN_PLANTED] = {PLANTED, 0},
    [SPECIMEN_STAR] = {400, 0},
    [SPECIMEN_PATH] = {500, 0},
    [SPECIMEN_PAIRS] = {600, 0},
    [SPECIMEN_CLIQUE] = {270, 0},
    [SPECIMEN_BIPARTITE] = {100, 0},
    [SPECIMEN_ONE_VERTEX] = {1, 0},
    [SPECIMEN_NO_EDGES] = {300, 0},
    [SPECIMEN_WILD_WEIGHTS] = {PLANTED, 0},
    [SPECIMEN_NOISE] = {505, 0},
    [SPECIMEN_ONE_GROUP] = {PLANTED, 1},
    [SPECIMEN_TWIN_GROUPS] = {120, 2},
    [SPECIMEN_MANY_GROUPS] = {1100, 1},
    [SPECIMEN_TWELVE_LEVELS] = {200, 12},
    [SPECIMEN_DEEPEST] = {100, HIERARCHY_MAX_DEPTH},
    [SPECIMEN_CATERPILLAR] = {120, 12},
};

static size_t planted_arcs(uint32_t vertices, Random *random, Arc *arcs) {
    static const uint32_t REACH[] = {25, 25, 25, 25, 25, 25, 100, 100, 100, 100, 400};
    size_t count = 0;
    for (uint32_t v = 0; v < vertices; v++) {
        for (size_t i = 0; i < COUNT_OF(REACH); i++) {
            arcs[count++] = (Arc){v, (v / REACH[i] * REACH[i] + random_below(random, REACH[i])) % vertices};
        }
    }
    return count;
}

static bool linked(SpecimenKind kind, uint32_t u, uint32_t v) {
    switch (kind) {
    case SPECIMEN_STAR:
    case SPECIMEN_TWIN_GROUPS:
        return u == 0;
    case SPECIMEN_PATH:
    case SPECIMEN_MANY_GROUPS:
        return v == u + 1;
    case SPECIMEN_PAIRS:
        return u / 2 == v / 2;
    case SPECIMEN_BIPARTITE:
        return u < 40 && v >= 40;
    case SPECIMEN_NOISE:
        return v < 500 && random_hash(u, v) % 40 == 0;
    default:
        return kind == SPECIMEN_CLIQUE;
    }
}

static uint32_t group_of(SpecimenKind kind, uint32_t v, uint32_t level, Random *random) {
    switch (kind) {
    case SPECIMEN_TWIN_GROUPS:
        return level == 0 ? v / 20 : v / 2;
    case SPECIMEN_MANY_GROUPS:
        return v % 1050;
    case SPECIMEN_TWELVE_LEVELS:
        return random_below(random, 3);
    case SPECIMEN_DEEPEST:
        return random_below(random, 2);
    case SPECIMEN_CATERPILLAR:
        return v / 9 == level ? 1 + v % 9 : 0;
    default:
        return 0;
    }
}

void specimen_adopt(Run *run, Graph graph, Specimen *out) {
    *out = (Specimen){.graph = graph};
    out->params = (HierarchyParams){.given = out->columns, .leaf_size = 32, .resolution = 1, .eta = 1.0 / 7};
    require_ok(run, graph_measure(run, &graph, &out->shape));
    require_ok(run, hierarchy_adjacency(run, &graph, true, &out->adjacency));
}

void specimen_init(Run *run, SpecimenKind kind, Specimen *out) {
    Scratch scratch = {.run = run};
    uint32_t vertices = KINDS[kind].vertices;
    Arc *arcs = scratch_alloc(&scratch, MAX_ARCS, sizeof(Arc));
    double *weights = scratch_alloc(&scratch, MAX_ARCS, sizeof(double));
    uint32_t *groups = scratch_alloc(&scratch, vertices, sizeof(uint32_t));
    require(arcs && weights && groups);
    Random random = random_stream(1, kind);
    bool planted = vertices == PLANTED ? kind != SPECIMEN_STAR : kind >= SPECIMEN_TWELVE_LEVELS;
    size_t count = planted ? planted_arcs(vertices, &random, arcs) : 0;
    for (uint32_t u = 0; !planted && u < vertices; u++) {
        for (uint32_t v = u + 1; v < vertices; v++) {
            arcs[count] = (Arc){u, v};
            count += linked(kind, u, v);
        }
    }
    bool wild = kind == SPECIMEN_WILD_WEIGHTS;
    for (size_t i = 0; wild && i < count; i++) {
        weights[i] = pow(10, 60 * random_uniform(&random) - 30);
    }
    specimen_adopt(run, test_graph(run, vertices, arcs, wild ? weights : NULL, count, DIRECTION_UNDIRECTED), out);
    out->params.given_count = KINDS[kind].levels;
    for (uint32_t level = 0; level < KINDS[kind].levels; level++) {
        for (uint32_t v = 0; v < vertices; v++) {
            groups[v] = group_of(kind, v, level, &random);
        }
        require_ok(run, strings_from_numbers(run, groups, vertices, &out->columns[level].values));
    }
    scratch_free(&scratch);
}

void specimen_grow(Run *run, Specimen *specimen) {
    Hierarchy *tree = &specimen->tree;
    require_ok(run, hierarchy_build(run, &specimen->adjacency, &specimen->params, tree));
    require_ok(run, csr_permute(run, &specimen->adjacency, tree->order, tree->vertex_count, &specimen->ordered));
    uint32_t *parents = memory_alloc(run, tree->community_count, sizeof(uint32_t));
    require(parents);
    for (uint32_t c = 0; c < tree->community_count; c++) {
        parents[c] = tree->communities[c].parent;
    }
    specimen->view = (TreeView){tree->vertex_count, tree->community_count, parents, tree->leaf};
}

void specimen_free(Specimen *specimen) {
    graph_free(&specimen->graph);
    for (size_t level = 0; level < HIERARCHY_MAX_DEPTH; level++) {
        strings_free(&specimen->columns[level].values);
    }
    csr_free(&specimen->adjacency);
    hierarchy_free(&specimen->tree);
    csr_free(&specimen->ordered);
    memory_free(specimen->view.parents);
}

int specimen_open_run(void **state) {
    *state = test_run_new(1);
    return 0;
}

int specimen_close_run(void **state) {
    test_run_free(*state);
    return 0;
}
