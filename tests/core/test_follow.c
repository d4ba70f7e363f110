// Trees, embeddings and maps that follow earlier ones.
#include "core/base/random.h"
#include "core/community/chance.h"
#include "core/community/earlier.h"
#include "core/lineage/difference.h"
#include "tests/support/trees.h"

#include <math.h>

enum { WIDTH = 8, MAX_ARCS = 40000 };

// One day of a chain.
typedef struct {
    Specimen specimen;
    Embedding embedding;
    Map map;
} Day;

typedef struct {
    uint32_t vertices;
    size_t count;
    Arc arcs[MAX_ARCS];
} Edges;

static void day_free(Day *day) {
    specimen_free(&day->specimen);
    embedding_free(&day->embedding);
    map_free(&day->map);
}

static EmbeddingParams embedding_params(const Specimen *specimen, const EarlierEmbedding *earlier) {
    return (EmbeddingParams){WIDTH, .eta = specimen->params.eta, .mu = EMBEDDING_DEFAULT_MU,
                             .gamma = EMBEDDING_DEFAULT_GAMMA, .earlier = earlier};
}

static EarlierTree recall(Scratch *scratch, const Day *before, const Specimen *today) {
    Run *run = scratch->run;
    uint32_t vertices = today->adjacency.rows;
    uint32_t *rows = scratch_alloc(scratch, vertices, sizeof *rows);
    float *change = scratch_alloc(scratch, vertices, sizeof *change);
    VertexMatch match;
    require_ok(run, match_vertices(run, &today->graph.ids, &before->specimen.graph.ids, &match) &&
                        difference_shares(run, &today->graph, &before->specimen.graph, &match, true, change));
    memcpy(rows, match.earlier, vertices * sizeof *rows);
    match_free(&match);
    HierarchyParams a = before->specimen.params, b = today->params;
    EarlierTree earlier = {
        &before->specimen.tree, rows, change, .same_objective = a.resolution == b.resolution && !a.given_count,
        .same_rules = a.given_count == b.given_count && a.refine == b.refine && a.all_splits == b.all_splits &&
                      a.leaf_size == b.leaf_size && a.resolution == b.resolution};
    require_ok(run, earlier_prepare(scratch, vertices, &earlier));
    return earlier;
}

// Computes and checks everything for a day that has its graph. `before` may be NULL.
static void live(Run *run, const Day *before, Day *day) {
    Scratch scratch = {.run = run};
    Specimen *specimen = &day->specimen;
    EarlierTree earlier = before ? recall(&scratch, before, specimen) : (EarlierTree){0};
    EarlierEmbedding embedding = {&earlier, before ? before->embedding : (Embedding){0}, true};
    EarlierMap map = {&earlier, before ? before->map : (Map){0}};
    specimen->params.earlier = before ? &earlier : NULL;
    specimen_grow(run, specimen);
    specimen->params.earlier = NULL;
    EmbeddingParams params = embedding_params(specimen, before ? &embedding : NULL);
    require_ok(run, embedding_compute(run, &specimen->ordered, &specimen->tree, &params, &day->embedding) &&
                        map_compute(run, &specimen->ordered, &specimen->tree, 0, before ? &map : NULL, &day->map));
    check_tree(run, specimen);
    check_embedding(run, specimen, day->embedding, WIDTH);
    check_map(specimen->view, day->map.discs, day->map.points);
    scratch_free(&scratch);
}

static Day day_of(Run *run, const Edges *edges) {
    Day day = {0};
    specimen_adopt(run, test_graph(run, edges->vertices, edges->arcs, NULL, edges->count, DIRECTION_UNDIRECTED),
                   &day.specimen);
    return day;
}

// Replaces the day by the next, and returns how many of its vertices are no longer with most of their top community.
static uint32_t advance(Run *run, Day *day, const Edges *edges) {
    Day next = day_of(run, edges);
    next.specimen.params = day->specimen.params;
    live(run, day, &next);
    const Hierarchy *before = &day->specimen.tree, *now = &next.specimen.tree;
    uint32_t moved = 0;
    for (uint32_t v = 0; v < MIN(before->vertex_count, now->vertex_count); v++) {
        moved += now->precedents[ancestor(now, v, 1)] != ancestor(before, v, 1);
    }
    day_free(day);
    *day = next;
    return moved;
}

// Gives each vertex from `first` on `degree` edges within its group of `size` consecutive ones.
static void plant(Edges *edges, Random *random, uint32_t first, uint32_t end, uint32_t size, uint32_t degree) {
    edges->vertices = MAX(edges->vertices, end);
    for (uint32_t v = first; v < end; v++) {
        for (uint32_t i = 0; i < degree; i++) {
            edges->arcs[edges->count++] = (Arc){v, first + (v - first) / size * size + random_below(random, size)};
        }
    }
}

// Drops the edges of the vertices from `first` to `end`.
static void isolate(Edges *edges, uint32_t first, uint32_t end) {
    size_t kept = 0;
    for (size_t i = 0; i < edges->count; i++) {
        Arc arc = edges->arcs[i];
        edges->arcs[kept] = arc;
        kept += arc.source - first >= end - first && arc.target - first >= end - first;
    }
    edges->count = kept;
}

static Edges *edges_new(Run *run) {
    Edges *edges = memory_zeroed(run, 1, sizeof *edges);
    require(edges);
    return edges;
}

static void nothing_moves_in_an_unchanged_graph(void **state) {
    static const SpecimenKind KINDS[] = {SPECIMEN_PLANTED, SPECIMEN_PAIRS,       SPECIMEN_ONE_VERTEX, SPECIMEN_NOISE,
                                         SPECIMEN_PATH,    SPECIMEN_TWIN_GROUPS, SPECIMEN_MANY_GROUPS};
    for (size_t k = 0; k < COUNT_OF(KINDS); k++) {
        SpecimenKind kind = KINDS[k];
        Day days[2] = {0};
        for (int i = 0; i < 2; i++) {
            specimen_init(*state, kind, &days[i].specimen);
            days[i].specimen.params.all_splits = kind == SPECIMEN_PATH;
            days[i].specimen.params.seed = days[i].specimen.params.given_count > 0 ? 0 : i;
            live(*state, i ? days : NULL, &days[i]);
        }
        const Hierarchy *a = &days[0].specimen.tree, *b = &days[1].specimen.tree;
        size_t vertices = a->vertex_count, count = a->community_count;
        require(b->community_count == count && a->structureless == b->structureless);
        assert_memory_equal(a->communities, b->communities, count * sizeof(Community));
        assert_memory_equal(a->kinds, b->kinds, count);
        assert_memory_equal(a->scores, b->scores, count * sizeof(SplitScore));
        assert_memory_equal(a->order, b->order, vertices * sizeof(uint32_t));
        assert_memory_equal(days[0].map.discs, days[1].map.discs, count * sizeof(Disc));
        assert_memory_equal(days[0].map.points, days[1].map.points, vertices * 2 * sizeof(double));
        assert_memory_equal(days[0].embedding.vertex_directions, days[1].embedding.vertex_directions,
                            vertices * WIDTH * sizeof(float));
        assert_memory_equal(days[0].embedding.radii, days[1].embedding.radii, count * sizeof(double));
        day_free(&days[0]);
        day_free(&days[1]);
    }
}

// The ids are shared, and nothing else: not the edges, the size, the given levels or the parameters.
static void any_shape_can_follow_any_other(void **state) {
    Day day = {0};
    specimen_init(*state, SPECIMEN_ONE_VERTEX, &day.specimen);
    live(*state, NULL, &day);
    for (uint32_t step = 0; step < SPECIMEN_COUNT; step++) {
        Day next = {0};
        specimen_init(*state, step * 5 % SPECIMEN_COUNT, &next.specimen);
        next.specimen.params.all_splits = step % 4 == 3;
        next.specimen.params.refine = step % 2 && next.specimen.params.given_count < 12;
        next.specimen.params.resolution = step % 5 == 4 ? 2 : 1;
        live(*state, &day, &next);
        day_free(&day);
        day = next;
    }
    day_free(&day);
}

static void scribble(Edges *edges, Random *random) {
    uint32_t first = random_below(random, edges->vertices), size = 2 + random_below(random, 6);
    for (uint32_t i = random_below(random, 6); i > 0 && edges->count > 0; i--) {
        size_t dropped = random_below(random, (uint32_t)edges->count);
        edges->arcs[dropped] = edges->arcs[--edges->count];
    }
    isolate(edges, first, first + random_below(random, 2));
    plant(edges, random, edges->vertices, edges->vertices + size, size, 1);
    for (uint32_t i = random_below(random, 3); i > 0; i--) {
        edges->arcs[edges->count++] = (Arc){edges->vertices - i, random_below(random, edges->vertices)};
    }
}

// Sparse graphs, in which a lost edge often cuts a community in two. The last ones cross the limit for bundles.
static void small_changes_keep_the_tree_sound(void **state) {
    for (uint32_t seed = 0; seed < 4; seed++) {
        Random random = {seed};
        Edges *edges = edges_new(*state);
        plant(edges, &random, 0, 300, 20, 2);
        plant(edges, &random, 0, 300, 100, seed == 0);
        plant(edges, &random, 300, seed < 2 ? 300 : 538, 1, 0);
        Day day = day_of(*state, edges);
        day.specimen.params.all_splits = seed % 2;
        day.specimen.params.leaf_size = 8;
        live(*state, NULL, &day);
        uint32_t moved = 0;
        for (int step = 0; step < 4; step++) {
            scribble(edges, &random);
            moved += advance(*state, &day, edges);
        }
        require(moved < 4 * edges->vertices / 20);
        day_free(&day);
        memory_free(edges);
    }
}

static void components_stay_in_their_bundles(void **state) {
    Edges *edges = edges_new(*state);
    Day day = {0};
    for (uint32_t pairs = 0; pairs < 403; pairs++) {
        edges->arcs[edges->count++] = (Arc){2 * pairs, 2 * pairs + 1};
        edges->vertices += 2;
        if (pairs == 400) {
            day = day_of(*state, edges);
            live(*state, NULL, &day);
        } else if (pairs > 400) {
            assert_int_equal(advance(*state, &day, edges), 0);
        }
    }
    assert_int_equal(day.specimen.tree.kinds[1], COMMUNITY_BUNDLE);
    day_free(&day);
    memory_free(edges);
}

static bool together(const Day *day, uint32_t u, uint32_t v) {
    return ancestor(&day->specimen.tree, u, 1) == ancestor(&day->specimen.tree, v, 1);
}

// Each change is too slight for the whole graph to be searched again.
static void a_move_a_split_and_a_merge_are_each_found(void **state) {
    enum { GROUP = 16, VERTICES = 70 * GROUP };
    Random random = {3};
    Edges *edges = edges_new(*state);
    plant(edges, &random, 0, VERTICES, GROUP, 5);
    Day day = day_of(*state, edges);
    live(*state, NULL, &day);

    isolate(edges, 100, 101);
    for (uint32_t v = 0; v < 5; v++) {
        edges->arcs[edges->count++] = (Arc){100, 10 * GROUP + v};
    }
    require(advance(*state, &day, edges) == 1 && together(&day, 100, 10 * GROUP) && day.specimen.tree.steady[0]);

    isolate(edges, 0, 2 * GROUP);
    plant(edges, &random, 0, 2 * GROUP, 2 * GROUP, 5);
    require(advance(*state, &day, edges) == GROUP && together(&day, 0, GROUP) && day.specimen.tree.steady[0]);

    for (Arc *arc = edges->arcs; arc < edges->arcs + edges->count; arc++) {
        arc->target = arc->source < 2 * GROUP ? arc->target % GROUP + arc->source / GROUP * GROUP : arc->target;
    }
    advance(*state, &day, edges);
    require(!together(&day, 0, GROUP) && day.specimen.tree.levels[0].communities == VERTICES / GROUP);
    day_free(&day);
    memory_free(edges);
}

// A path has many optima that are nearly as good, so any search would move some vertices.
static void only_a_new_objective_moves_vertices_without_new_edges(void **state) {
    Day day = {0};
    specimen_init(*state, SPECIMEN_PATH, &day.specimen);
    live(*state, NULL, &day);
    for (int step = 1; step <= 2; step++) {
        Day next = {0};
        specimen_init(*state, SPECIMEN_PATH, &next.specimen);
        next.specimen.params.seed = step;
        next.specimen.params.leaf_size = 8;
        next.specimen.params.resolution = step == 1 ? 1 : 6;
        live(*state, &day, &next);
        uint32_t cuts_moved = 0;
        for (uint32_t v = 1; v < next.specimen.tree.vertex_count; v++) {
            cuts_moved += together(&day, v - 1, v) != together(&next, v - 1, v);
        }
        require(step == 1 ? cuts_moved == 0 : cuts_moved > 10);
        day_free(&day);
        day = next;
    }
    day_free(&day);
}

// Beside such a weight the other communities are too light to stay apart, yet only two vertices have changed.
static void one_heavy_edge_brings_a_search_and_so_does_its_loss(void **state) {
    Random random = {4};
    Edges *edges = edges_new(*state);
    plant(edges, &random, 0, 400, 20, 4);
    plant(edges, &random, 0, 400, 400, 1);
    Day day = day_of(*state, edges);
    live(*state, NULL, &day);
    uint32_t communities = day.specimen.tree.levels[0].communities;
    size_t light = edges->count;
    while (edges->count < MAX_ARCS) {
        edges->arcs[edges->count++] = (Arc){0, 1};
    }
    advance(*state, &day, edges);
    require(day.specimen.tree.levels[0].communities < communities);
    edges->count = light;
    advance(*state, &day, edges);
    assert_int_equal(day.specimen.tree.levels[0].communities, communities);
    day_free(&day);
    memory_free(edges);
}

// Planted groups fade by degrees. Being an incumbent keeps them a little longer, but not to the end.
static void an_incumbent_needs_a_smaller_lead_over_chance(void **state) {
    enum { VERTICES = 120, GROUP = 30, STEPS = 40 };
    Random random = {6};
    Edges *edges = edges_new(*state);
    uint32_t order[VERTICES], part[VERTICES], stood[2] = {0};
    plant(edges, &random, 0, VERTICES, GROUP, 5);
    for (uint32_t v = 0; v < VERTICES; v++) {
        order[v] = v;
        part[v] = v / GROUP;
    }
    for (size_t step = 0; step < STEPS; step++) {
        for (size_t i = step; i < edges->count; i += STEPS) {
            edges->arcs[i].target = random_below(&random, VERTICES);
        }
        Day day = day_of(*state, edges);
        for (int incumbent = 0; incumbent <= 1; incumbent++) {
            Scratch scratch = {.run = *state};
            Network network;
            Verdict verdict;
            PartitionParams search = {1, .seed = step, .incumbent = incumbent};
            require(
                network_extract(&scratch, &(Subgraph){&day.specimen.adjacency, order, order, 0, VERTICES}, &network) &&
                chance_judge(*state, &network, part, VERTICES / GROUP, &search, CHANCE_VERDICT, &verdict));
            require(!verdict.stands || verdict.modularity > verdict.chance);
            stood[incumbent] += verdict.stands;
            scratch_free(&scratch);
        }
        day_free(&day);
    }
    require(stood[0] > 0 && stood[1] > stood[0] && stood[1] < stood[0] + STEPS / 8);
    memory_free(edges);
}

static void structure_comes_and_goes(void **state) {
    enum { VERTICES = 200, GROUP = 40, STEPS = 4 };
    Random random = {5};
    Edges *edges = edges_new(*state);
    plant(edges, &random, 0, VERTICES, VERTICES, 6);
    Day day = day_of(*state, edges);
    live(*state, NULL, &day);
    for (uint32_t size = GROUP; size <= VERTICES; size += VERTICES - GROUP) {
        for (size_t step = 0; step < STEPS; step++) {
            for (size_t i = step; i < edges->count; i += STEPS) {
                edges->arcs[i].target = edges->arcs[i].source / size * size + random_below(&random, size);
            }
            advance(*state, &day, edges);
        }
        assert_int_equal(day.specimen.tree.community_count, 1 + VERTICES / size);
        assert_int_equal(day.specimen.tree.structureless, size == VERTICES);
    }
    day_free(&day);
    memory_free(edges);
}

// A tenth more edges, and some new vertices: every family is solved and packed again.
static void grow_planted(Run *run, Day days[2]) {
    Random random = {7};
    Edges *edges = edges_new(run);
    plant(edges, &random, 0, 320, 20, 5);
    plant(edges, &random, 0, 320, 80, 5);
    plant(edges, &random, 0, 320, 320, 1);
    days[0] = day_of(run, edges);
    plant(edges, &random, 0, 320, 20, 1);
    for (; edges->vertices < 330; edges->vertices++) {
        edges->arcs[edges->count++] = (Arc){edges->vertices, random_below(&random, 320)};
    }
    days[1] = day_of(run, edges);
    live(run, NULL, &days[0]);
    live(run, &days[0], &days[1]);
    memory_free(edges);
}

static void the_embedding_and_the_map_keep_their_bearings(void **state) {
    Day days[2];
    grow_planted(*state, days);
    const Hierarchy *tree = &days[1].specimen.tree;
    double distance = 0, cosine = 0;
    for (size_t v = 0; v < 320; v++) {
        const double *from = days[0].map.points + 2 * v, *to = days[1].map.points + 2 * v;
        distance += hypot(from[0] - to[0], from[1] - to[1]) / 320;
        size_t before = ancestor(&days[0].specimen.tree, v, 1), now = ancestor(tree, v, 1);
        for (size_t k = 0; k < WIDTH; k++) {
            cosine += days[0].embedding.community_directions[before * WIDTH + k] *
                      days[1].embedding.community_directions[now * WIDTH + k] / 320;
        }
    }
    require(!tree->steady[0] && distance < 0.05 && cosine > 0.98);
    day_free(&days[0]);
    day_free(&days[1]);
}

typedef struct {
    Day days[2];
    EarlierTree earlier;
} Pair;

// Also checks that the results are those of the first run, which had one thread.
static bool repeat_second_day(Run *run, void *context) {
    const Pair *pair = context;
    const Day *day = &pair->days[1];
    const Specimen *specimen = &day->specimen;
    HierarchyParams params = specimen->params;
    params.earlier = &pair->earlier;
    EarlierEmbedding before = {&pair->earlier, pair->days[0].embedding, true};
    EmbeddingParams placing = embedding_params(specimen, &before);
    Hierarchy tree;
    Embedding embedding = {0};
    Map map = {0};
    bool ok = hierarchy_build(run, &specimen->adjacency, &params, &tree);
    Run dry = rehearsal_of(run);
    hierarchy_rehearse(&dry, shape_of(&specimen->adjacency), specimen->tree.community_count, &params);
    require(run->budget->peak <= rehearsal_peak(&dry));
    ok = ok && embedding_compute(run, &specimen->ordered, &tree, &placing, &embedding) &&
         map_compute(run, &specimen->ordered, &tree, 0, &(EarlierMap){&pair->earlier, pair->days[0].map}, &map);
    if (ok) {
        assert_memory_equal(tree.leaf, specimen->tree.leaf, tree.vertex_count * sizeof(uint32_t));
        assert_memory_equal(map.points, day->map.points, sizeof(double) * 2 * tree.vertex_count);
        assert_memory_equal(embedding.vertex_directions, day->embedding.vertex_directions,
                            sizeof(float) * WIDTH * tree.vertex_count);
    }
    hierarchy_free(&tree);
    embedding_free(&embedding);
    map_free(&map);
    return ok;
}

static void threads_and_failed_allocations_change_nothing(void **state) {
    Pair pair;
    Scratch scratch = {.run = *state};
    Random random = {9};
    Edges *edges = edges_new(*state);
    plant(edges, &random, 0, 160, 8, 2);
    pair.days[0] = day_of(*state, edges);
    edges->arcs[edges->count++] = (Arc){edges->vertices++, 0};
    pair.days[1] = day_of(*state, edges);
    live(*state, NULL, &pair.days[0]);
    live(*state, &pair.days[0], &pair.days[1]);
    for (int larger = 0; larger <= 1; larger++) {
        pair.earlier = recall(&scratch, &pair.days[0], &pair.days[1].specimen);
        Run *threaded = test_run_new(4);
        require_ok(threaded, repeat_second_day(threaded, &pair));
        test_run_free(threaded);
        if (!larger) {
            check_allocation_failures(repeat_second_day, &pair);
        }
        day_free(&pair.days[0]);
        day_free(&pair.days[1]);
        if (!larger) {
            grow_planted(*state, pair.days);
        }
    }
    scratch_free(&scratch);
    memory_free(edges);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nothing_moves_in_an_unchanged_graph),
        cmocka_unit_test(any_shape_can_follow_any_other),
        cmocka_unit_test(small_changes_keep_the_tree_sound),
        cmocka_unit_test(components_stay_in_their_bundles),
        cmocka_unit_test(a_move_a_split_and_a_merge_are_each_found),
        cmocka_unit_test(only_a_new_objective_moves_vertices_without_new_edges),
        cmocka_unit_test(one_heavy_edge_brings_a_search_and_so_does_its_loss),
        cmocka_unit_test(an_incumbent_needs_a_smaller_lead_over_chance),
        cmocka_unit_test(structure_comes_and_goes),
        cmocka_unit_test(the_embedding_and_the_map_keep_their_bearings),
        cmocka_unit_test(threads_and_failed_allocations_change_nothing),
    };
    return cmocka_run_group_tests(tests, specimen_open_run, specimen_close_run);
}
