#include "core/base/random.h"
#include "core/community/chance.h"
#include "core/community/rewire.h"
#include "core/graph/generate.h"
#include "tests/support/specimen.h"

#include <math.h>

enum { MAX_ARCS = 60000 };

// A graph in the making.
typedef struct {
    Arc arcs[MAX_ARCS];
    double weights[MAX_ARCS];
    size_t count;
    uint32_t vertices;
    bool weighted;
    Random random;
} Sketch;

static Sketch *sketch_new(Run *run, uint32_t vertices, uint64_t seed) {
    Sketch *sketch = memory_zeroed(run, 1, sizeof *sketch);
    require(sketch);
    sketch->vertices = vertices;
    sketch->random = random_stream(seed, vertices);
    return sketch;
}

static void join(Sketch *sketch, uint32_t u, uint32_t v) {
    require(sketch->count < MAX_ARCS);
    sketch->arcs[sketch->count] = (Arc){u, v};
    sketch->count += u != v;
}

// Among `size` vertices from `first`. With a `skew` above 1, the first of them get many more than their share.
static void scatter(Sketch *sketch, uint32_t first, uint32_t size, uint32_t edges, double skew) {
    for (uint32_t i = 0; i < edges; i++) {
        uint32_t u = first + (uint32_t)(size * pow(random_uniform(&sketch->random), skew));
        join(sketch, u, first + (uint32_t)(size * pow(random_uniform(&sketch->random), skew)));
    }
}

static void link_pairs(Sketch *sketch, double probability) {
    for (uint32_t u = 0; u < sketch->vertices; u++) {
        for (uint32_t v = 0; v < u; v++) {
            if (random_uniform(&sketch->random) < probability) {
                join(sketch, u, v);
            }
        }
    }
}

static void attach_preferentially(Sketch *sketch, uint32_t each) {
    join(sketch, 0, 1);
    for (uint32_t v = 2; v < sketch->vertices; v++) {
        for (uint32_t i = 0, before = (uint32_t)sketch->count; i < each; i++) {
            Arc arc = sketch->arcs[random_below(&sketch->random, before)];
            join(sketch, v, random_below(&sketch->random, 2) ? arc.source : arc.target);
        }
    }
}

// Log-normal, with these deviations for each edge and for each of its ends.
static void weigh(Sketch *sketch, double by_edge, double by_end) {
    sketch->weighted = true;
    for (size_t i = 0; i < sketch->count; i++) {
        Random source = random_stream(7, sketch->arcs[i].source), target = random_stream(7, sketch->arcs[i].target);
        double ends = random_normal(&source) + random_normal(&target);
        sketch->weights[i] = exp(by_edge * random_normal(&sketch->random) + by_end * ends);
    }
}

// Frees the sketch.
static Specimen finish(Run *run, Sketch *sketch) {
    Specimen specimen;
    const double *weights = sketch->weighted ? sketch->weights : NULL;
    specimen_adopt(run, test_graph(run, sketch->vertices, sketch->arcs, weights, sketch->count, DIRECTION_UNDIRECTED),
                   &specimen);
    memory_free(sketch);
    return specimen;
}

typedef enum { UNIFORM, DENSE, HEAVY_TAILED, PREFERENTIAL, NOISY_COMPLETE, WEIGHTED, GRAVITY, NOISE_KINDS } Noise;

static Specimen noise(Run *run, Noise kind, uint64_t seed) {
    bool sparse = kind != DENSE && kind != NOISY_COMPLETE && kind != GRAVITY;
    uint32_t vertices = (sparse ? 150 : 50) * (1 + seed % 3);
    Sketch *sketch = sketch_new(run, vertices, seed);
    if (kind == PREFERENTIAL) {
        attach_preferentially(sketch, 4);
    } else if (sparse) {
        scatter(sketch, 0, vertices, 5 * vertices, kind == HEAVY_TAILED ? 2.5 : 1);
    } else {
        link_pairs(sketch, kind == DENSE ? 0.4 : 1);
    }
    if (kind >= NOISY_COMPLETE) {
        weigh(sketch, 0.8, kind == GRAVITY);
    }
    return finish(run, sketch);
}

static Network whole_network(Scratch *scratch, const Csr *adjacency) {
    uint32_t *order = scratch_alloc(scratch, adjacency->rows, sizeof(uint32_t));
    require(order);
    fill_identity(order, adjacency->rows);
    Network network;
    require_ok(scratch->run,
               network_extract(scratch, &(Subgraph){adjacency, order, order, 0, adjacency->rows}, &network));
    return network;
}

static double weight_between(const Network *network, uint32_t u, uint32_t v) {
    double sum = 0;
    for (uint64_t e = network->begin[u]; e < network->end[u]; e++) {
        sum += network->neighbors[e] != v ? 0 : network->weights ? network->weights[e] : 1;
    }
    return sum;
}

// Over all pairs, for a network without loops.
static double plain_modularity(const Network *network, const uint32_t *part) {
    double total = network_volume(network), sum = 0;
    for (uint32_t u = 0; u < network->size; u++) {
        for (uint32_t v = 0; v < network->size; v++) {
            sum += part[u] == part[v]
                       ? weight_between(network, u, v) - network->volumes[u] * network->volumes[v] / total
                       : 0;
        }
    }
    return sum / total;
}

static void rewiring_keeps_degrees_and_little_else(void **state) {
    for (Noise kind = 0; kind < NOISE_KINDS; kind++) {
        Specimen specimen = noise(*state, kind, 0);
        Scratch scratch = {.run = *state};
        Network before = whole_network(&scratch, &specimen.adjacency),
                after = whole_network(&scratch, &specimen.adjacency);
        require_ok(scratch.run, network_rewire(scratch.run, &after, 1));
        double unchanged = 0, drift = 0;
        for (uint32_t u = 0; u < after.size; u++) {
            uint32_t neighbors = 0;
            double volume = 0;
            for (uint32_t v = 0; v < after.size; v++) {
                double weight = weight_between(&after, u, v);
                require(weight == weight_between(&after, v, u) && (u != v || weight == 0));
                neighbors += weight > 0;
                volume += weight;
                unchanged += weight > 0 && fabs(weight_between(&before, u, v) / weight - 1) < 1e-4;
            }
            assert_int_equal(neighbors, network_degree(&before, u));
            assert_near(after.volumes[u], volume, 1e-6 * volume);
            drift += fabs(after.volumes[u] - before.volumes[u]);
        }
        require(unchanged < (kind == DENSE ? 0.5 : 0.25) * (double)after.entries);
        require(kind != GRAVITY || drift < 0.25 * network_volume(&before));
        scratch_free(&scratch);
        specimen_free(&specimen);
    }
}

static void the_formula_agrees_with_a_search_of_the_rewired_graph(void **state) {
    Run *run = *state;
    for (Noise kind = 0; kind < NOISE_KINDS; kind++) {
        Specimen specimen = noise(run, kind, 1);
        Scratch scratch = {.run = run};
        Network network = whole_network(&scratch, &specimen.adjacency);
        uint32_t *part = scratch_alloc(&scratch, network.size, sizeof(uint32_t));
        uint32_t count = 0;
        PartitionParams search = {.resolution = 1};
        Verdict verdict;
        require_ok(run, part && partition_network(run, &network, &search, part, &count) &&
                            chance_judge(run, &network, part, count, &search, CHANCE_HINT, &verdict));
        assert_near(verdict.modularity, plain_modularity(&network, part), 1e-6);
        require_ok(run, network_rewire(run, &network, 1) && partition_network(run, &network, &search, part, &count));
        assert_near(verdict.chance, plain_modularity(&network, part), 0.03);
        scratch_free(&scratch);
        specimen_free(&specimen);
    }
}

static void noise_is_one_community(void **state) {
    for (Noise kind = 0; kind < NOISE_KINDS; kind++) {
        Specimen specimen = noise(*state, kind, 0);
        specimen.params.resolution = kind == DENSE ? 1.1 : 1; // the formula covers only 1
        specimen_grow(*state, &specimen);
        assert_int_equal(specimen.tree.community_count, 1 + specimen.shape.components);
        require(specimen.tree.structureless && isfinite(specimen.tree.scores[0].chance));
        specimen_free(&specimen);
    }
}

static void separate_components_do_not_vouch_for_noise(void **state) {
    enum { NOISY = 600, CLIQUES = 40, CLIQUE = 6 };
    Sketch *sketch = sketch_new(*state, NOISY + CLIQUES * CLIQUE, 0);
    scatter(sketch, 0, NOISY, 8 * NOISY, 1);
    for (uint32_t u = NOISY; u < sketch->vertices; u++) {
        for (uint32_t v = u / CLIQUE * CLIQUE; v < u; v++) {
            join(sketch, u, v);
        }
    }
    Specimen specimen = finish(*state, sketch);
    specimen_grow(*state, &specimen);
    assert_int_equal(specimen.tree.community_count, 2 + CLIQUES);
    specimen_free(&specimen);
}

static void all_splits_are_kept_on_request_and_marked(void **state) {
    Specimen specimen;
    specimen_init(*state, SPECIMEN_NOISE, &specimen);
    specimen.params.all_splits = true;
    specimen_grow(*state, &specimen);
    const Hierarchy *tree = &specimen.tree;
    require(tree->depth > 1 && tree->structureless);
    for (uint32_t c = 1; c < tree->community_count; c++) {
        Community own = tree->communities[c];
        bool isolated = csr_degree(&specimen.adjacency, tree->order[own.begin]) == 0;
        assert_int_equal(tree->kinds[c], isolated ? COMMUNITY_FOUND : COMMUNITY_ARBITRARY);
        require(own.child_count == 0 || isfinite(tree->scores[c].chance));
    }
    specimen_free(&specimen);
}

// Of the leaves against `truth`.
static double adjusted_rand_index(const Hierarchy *tree, const uint32_t *truth) {
    double pairs = 0, found = 0, planted = 0, both = 0;
    for (uint32_t u = 0; u < tree->vertex_count; u++) {
        for (uint32_t v = 0; v < u; v++) {
            pairs++;
            found += tree->leaf[u] == tree->leaf[v];
            planted += truth[u] == truth[v];
            both += tree->leaf[u] == tree->leaf[v] && truth[u] == truth[v];
        }
    }
    double expected = found * planted / pairs;
    return (both - expected) / ((found + planted) / 2 - expected);
}

static void planted_leaves_are_found_and_left_whole(void **state) {
    enum { VERTICES = 1500 };
    Run *run = *state;
    static const HierarchicalModel MODELS[] = {
        {VERTICES, {5, 5}, 2, .degree = 20, .mixing = 0.2},
        {VERTICES, {3, 2, 2}, 3, .degree = 24, .mixing = 0.15},
        {VERTICES, {2}, 1, .degree = 7, .mixing = 0.03},  // modularity cuts each into fragments
        {VERTICES, {2}, 1, .degree = 14, .mixing = 0.19}, // and finds splinters between these
    };
    for (const HierarchicalModel *model = MODELS; model < MODELS + COUNT_OF(MODELS); model++) {
        Graph graph;
        Attributes columns;
        require_ok(run, generate_hierarchical(run, model, &graph, &columns));
        attributes_free(&columns);
        uint32_t leaves = 1, truth[VERTICES], found = 0;
        for (uint32_t level = 0; level < model->levels; level++) {
            leaves *= model->branching[level];
        }
        for (uint32_t v = 0; v < VERTICES; v++) {
            truth[v] = v * leaves / VERTICES;
        }
        Specimen specimen;
        specimen_adopt(*state, graph, &specimen);
        specimen_grow(*state, &specimen);
        for (uint32_t c = 0; c < specimen.tree.community_count; c++) {
            found += specimen.tree.communities[c].child_count == 0 && specimen.tree.communities[c].size > 1;
        }
        assert_int_equal(found, leaves);
        require(adjusted_rand_index(&specimen.tree, truth) > 0.95 && !specimen.tree.structureless);
        specimen_free(&specimen);
    }
}

// Vertices below `noisy` have no structure, and the rest are one community.
static Specimen community_beside_noise(Run *run, uint32_t noisy) {
    Sketch *sketch = sketch_new(run, noisy + noisy / 3, 0);
    scatter(sketch, 0, noisy, 5 * noisy, 1);
    scatter(sketch, noisy, noisy / 3, 3 * noisy, 1);
    scatter(sketch, 0, sketch->vertices, noisy / 4, 1);
    return finish(run, sketch);
}

static void a_real_community_does_not_vouch_for_noise(void **state) {
    Specimen specimen = community_beside_noise(*state, 900);
    specimen_grow(*state, &specimen);
    assert_int_equal(specimen.tree.community_count, 3);
    assert_int_equal(specimen.tree.communities[2].size, 300);
    specimen_free(&specimen);
}

// Shuffled without regard to their ends, such weights give a modularity that no community reaches.
static void weights_that_follow_their_ends_hide_no_communities(void **state) {
    enum { VERTICES = 120, BLOCKS = 3 };
    Sketch *sketch = sketch_new(*state, VERTICES, 0);
    link_pairs(sketch, 1);
    weigh(sketch, 0.4, 1.2);
    for (size_t i = 0; i < sketch->count; i++) {
        sketch->weights[i] *= sketch->arcs[i].source % BLOCKS == sketch->arcs[i].target % BLOCKS ? 2.5 : 1;
    }
    Specimen specimen = finish(*state, sketch);
    specimen.params.resolution = 1.001; // so that it is rewired
    specimen_grow(*state, &specimen);
    assert_int_equal(specimen.tree.community_count, 1 + BLOCKS);
    specimen_free(&specimen);
}

static void edges_vouch_for_communities_under_noisy_weights(void **state) {
    enum { BLOCK = 60, BLOCKS = 6 };
    Sketch *sketch = sketch_new(*state, BLOCK * BLOCKS, 0);
    for (uint32_t block = 0; block < BLOCKS; block++) {
        scatter(sketch, block * BLOCK, BLOCK, 6 * BLOCK, 1);
    }
    scatter(sketch, 0, sketch->vertices, 2 * sketch->vertices, 1);
    weigh(sketch, 1.8, 0);
    Specimen specimen = finish(*state, sketch);
    specimen_grow(*state, &specimen);
    require(specimen.tree.levels[0].communities >= BLOCKS && !specimen.tree.structureless);
    specimen_free(&specimen);
}

static void slight_cuts_and_tiny_graphs_need_no_proof(void **state) {
    Specimen path;
    specimen_init(*state, SPECIMEN_PATH, &path);
    specimen_grow(*state, &path);
    require(path.tree.levels[0].modularity > 0.9);
    specimen_free(&path);
    for (uint32_t vertices = 32; vertices <= 33; vertices++) {
        Sketch *sketch = sketch_new(*state, vertices, 0);
        link_pairs(sketch, 0.3);
        Specimen specimen = finish(*state, sketch);
        specimen_grow(*state, &specimen);
        assert_int_equal(specimen.tree.structureless, vertices > 32);
        specimen_free(&specimen);
    }
}

static bool build_and_free(Run *run, void *context) {
    const Specimen *specimen = context;
    Hierarchy tree;
    bool ok = hierarchy_build(run, &specimen->adjacency, &specimen->params, &tree);
    hierarchy_free(&tree);
    return ok;
}

// The tree is one level, below a given one, so that the search is quick and has few allocations.
static void each_allocation_of_the_test_may_fail(void **state) {
    enum { NOISY = 90, VERTICES = NOISY + NOISY / 3 };
    Specimen specimen = community_beside_noise(*state, NOISY);
    require(strings_from_numbers(*state, (uint32_t[VERTICES]){0}, VERTICES, &specimen.columns[0].values));
    specimen.params =
        (HierarchyParams){specimen.columns, 1, .refine = true, .leaf_size = 100, .resolution = 1.01, .eta = 0.1};
    specimen_grow(*state, &specimen);
    require(hierarchy_has_fragments(&specimen.tree, &specimen.tree.communities[2]));
    check_allocation_failures(build_and_free, &specimen);
    specimen_free(&specimen);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rewiring_keeps_degrees_and_little_else),
        cmocka_unit_test(the_formula_agrees_with_a_search_of_the_rewired_graph),
        cmocka_unit_test(noise_is_one_community),
        cmocka_unit_test(separate_components_do_not_vouch_for_noise),
        cmocka_unit_test(all_splits_are_kept_on_request_and_marked),
        cmocka_unit_test(planted_leaves_are_found_and_left_whole),
        cmocka_unit_test(a_real_community_does_not_vouch_for_noise),
        cmocka_unit_test(weights_that_follow_their_ends_hide_no_communities),
        cmocka_unit_test(edges_vouch_for_communities_under_noisy_weights),
        cmocka_unit_test(slight_cuts_and_tiny_graphs_need_no_proof),
        cmocka_unit_test(each_allocation_of_the_test_may_fail),
    };
    return cmocka_run_group_tests(tests, specimen_open_run, specimen_close_run);
}
