// What the results say, as served.
#include "tests/support/samples.h"

#include "tests/support/galaxy.h"

#include <math.h>

static double at(const json_t *vector, size_t i) {
    return json_number_value(json_array_get(vector, i));
}

static const json_t *member(const json_t *items, size_t row, const char *name) {
    return json_object_get(json_array_get(items, row), name);
}

static double dot(const json_t *a, const json_t *b) {
    double sum = 0;
    for (size_t i = 0; i < json_array_size(a); i++) {
        sum += at(a, i) * at(b, i);
    }
    return sum;
}

static double cosine(const json_t *a, const json_t *b) {
    return dot(a, b) / sqrt(dot(a, a) * dot(b, b));
}

static double distance(const json_t *a, const json_t *b) {
    double sum = 0;
    for (size_t i = 0; i < json_array_size(a); i++) {
        sum += pow(at(a, i) - at(b, i), 2);
    }
    return sqrt(sum);
}

static int setup(void **state) {
    daemon_setup(state);
    generate(*state, "tree", SMALL_HIERARCHY);
    generate(*state, "cycle", "{\"model\": \"roles\", \"roles\": 4, \"vertices\": 800}");
    run_job(*state, "tree", "gne", "{\"leaf_size\": 8}");
    run_job(*state, "cycle", "roles", "{}");
    return 0;
}

// One column of a table, its lists spread out, as doubles that last as long as the Scratch.
static double *numbers(Scratch *scratch, const json_t *items, const char *name) {
    size_t width = MAX(1, json_array_size(member(items, 0, name)));
    double *values = scratch_alloc(scratch, json_array_size(items) * width, sizeof *values);
    require(values);
    for (size_t cell = 0; cell < json_array_size(items) * width; cell++) {
        const json_t *value = member(items, cell / width, name);
        values[cell] = json_is_array(value) ? at(value, cell % width) : json_number_value(value);
    }
    return values;
}

static void the_embedding_and_the_map_keep_their_promises(void **state) {
    enum { VERTICES = 400, MOST_COMMUNITIES = 2 * VERTICES };
    Daemon *daemon = *state;
    const json_t *communities = get_items(daemon, "/v1/graphs/tree/gne/communities");
    const json_t *paths = get_items(daemon, "/v1/graphs/tree/gne/membership");
    uint32_t parents[MOST_COMMUNITIES];
    uint32_t leaves[VERTICES];
    Disc discs[MOST_COMMUNITIES];
    TreeView tree = {json_array_size(paths), json_array_size(communities), parents, leaves};
    require(tree.vertices == VERTICES && tree.communities <= MOST_COMMUNITIES);
    for (size_t i = 0; i < tree.communities; i++) {
        const json_t *disc = member(communities, i, "disc");
        parents[i] = i ? (uint32_t)json_integer_value(member(communities, i, "parent")) : NO_COMMUNITY;
        discs[i] = (Disc){json_get_number(disc, "x"), json_get_number(disc, "y"), json_get_number(disc, "r")};
    }
    for (size_t vertex = 0; vertex < VERTICES; vertex++) {
        const json_t *path = member(paths, vertex, "path");
        leaves[vertex] = (uint32_t)at(path, json_array_size(path) - 1);
    }
    Scratch scratch = {.run = test_run_new(1)};
    check_guarantee(tree,
                    (GalaxyView){64, numbers(&scratch, communities, "radius"), numbers(&scratch, communities, "center"),
                                 numbers(&scratch, get_items(daemon, "/v1/graphs/tree/gne/embedding"), "vector")});
    check_map(tree, discs, numbers(&scratch, get_items(daemon, "/v1/graphs/tree/gne/map"), "vector"));
    scratch_free(&scratch);
    test_run_free(scratch.run);
}

static void filters_agree_with_the_tree(void **state) {
    Daemon *daemon = *state;
    const json_t *first = json_array_get(get_items(daemon, "/v1/graphs/tree/gne/communities?level=1"), 0);
    const json_t *members = get_items(daemon, "/v1/graphs/tree/gne/membership?community=1");
    assert_int_equal(json_array_size(members), json_get_integer(first, "size"));
    for (size_t i = 0; i < json_array_size(members); i++) {
        require(at(member(members, i, "path"), 0) == 1);
    }
    assert_int_equal(json_array_size(get_items(daemon, "/v1/graphs/tree/gne/communities?parent=1")),
                     json_get_integer(first, "children"));
    expect_problem(404, "not_found", "community", http_get(daemon, "/v1/graphs/tree/gne/map?community=99999"));
    expect_problem(404, "not_found", "only a roles job", http_get(daemon, "/v1/graphs/tree/gne/factors"));
    expect_problem(404, "not_found", "no successful roles job", http_get(daemon, "/v1/graphs/tree/roles/roles"));
}

static void check_similar(Daemon *daemon, const char *graph, const char *type, const char *table) {
    const json_t *rows = get_items(daemon, "/v1/graphs/%s/%s/%s", graph, type, table);
    const json_t *own = member(rows, 7, "vector");
    assert_true(json_equal(json_object_get(get_json(daemon, "/v1/graphs/%s/%s/vertex?id=7", graph, type), table), own));
    const json_t *best = get_items(daemon, "/v1/graphs/%s/%s/similar?id=7", graph, type);
    assert_int_equal(json_array_size(best), 10);
    for (size_t rank = 0; rank < 10; rank++) {
        const char *id = json_string_value(member(best, rank, "id"));
        double score = cosine(own, json_object_get(item_with_id(rows, id), "vector"));
        size_t better = 0;
        for (size_t row = 0; row < json_array_size(rows); row++) {
            better += row != 7 && cosine(own, member(rows, row, "vector")) > score;
        }
        assert_int_equal(better, rank);
        assert_near(json_number_value(member(best, rank, "score")), score, 1e-7);
        assert_near(json_get_number(get_json(daemon, "/v1/graphs/%s/%s/similarity?a=7&b=%s", graph, type, id), "score"),
                    score, 1e-7);
    }
    size_t neighbors = json_array_size(get_items(daemon, "/v1/graphs/%s/neighbors?id=7", graph));
    const json_t *others = get_items(daemon, "/v1/graphs/%s/%s/similar?id=7&k=9999&exclude=neighbors", graph, type);
    require(neighbors > 0 && json_array_size(others) == json_array_size(rows) - 1 - neighbors);
    expect_problem(404, "not_found", "\"07\"", http_get(daemon, "/v1/graphs/%s/%s/similar?id=07", graph, type));
}

static void similar_vertices_are_exactly_the_nearest(void **state) {
    check_similar(*state, "tree", "gne", "features");
    check_similar(*state, "cycle", "roles", "factors");
    generate(*state, "wide", "{\"model\": \"hierarchical\", \"vertices\": 1500, \"degree\": 6}");
    run_job(*state, "wide", "gne", "{\"dimensions\": 200, \"outputs\": [\"features\"]}"); // more than one chunk
    check_similar(*state, "wide", "gne", "features");
    const json_t *rows = get_items(*state, "/v1/graphs/cycle/roles/factors?limit=2");
    assert_near(json_get_number(get_json(*state, "/v1/graphs/cycle/roles/similarity?a=0&b=1"), "s"),
                dot(member(rows, 0, "vector"), member(rows, 1, "vector")), 1e-15);
}

static void a_new_vertex_lands_among_its_neighbours(void **state) {
    Daemon *daemon = *state;
    const json_t *three = get_json(daemon, "/v1/graphs/tree/gne/vertex?id=3");
    const json_t *four = get_json(daemon, "/v1/graphs/tree/gne/vertex?id=4");
    const json_t *alone = expect(200, http_post(daemon, "{\"neighbors\": [\"3\"]}", "/v1/graphs/tree/gne/infer"))->json;
    assert_true(json_equal(json_object_get(alone, "path"), json_object_get(three, "path")));
    assert_near(distance(json_object_get(alone, "features"), json_object_get(three, "features")), 0, 1e-6);
    const json_t *between = json_object_get(
        expect(200, http_post(daemon, "{\"neighbors\": [4, \"3\", \"3\"]}", "/v1/graphs/tree/gne/infer"))->json,
        "features");
    assert_near(cosine(between, json_object_get(three, "features")), cosine(between, json_object_get(four, "features")),
                1e-6);
    expect_problem(422, "invalid_parameter", "\"x\"",
                   http_post(daemon, "{\"neighbors\": [\"x\"]}", "/v1/graphs/tree/gne/infer"));
    expect(422, http_post(daemon, "{\"neighbors\": []}", "/v1/graphs/tree/gne/infer"));
}

static void aligned_features_share_the_earlier_axes(void **state) {
    Daemon *daemon = *state;
    generate(daemon, "grown", SMALL_HIERARCHY);
    long id = run_job(daemon, "grown", "gne", "{\"align_to\": 1, \"seed\": 5}");
    const json_t *alignment = json_object_get(json_object_get(await_job(daemon, id), "summary"), "alignment");
    const json_t *before = get_items(daemon, "/v1/jobs/1/features");
    const json_t *after = get_items(daemon, "/v1/jobs/%ld/features", id);
    double mean = 0;
    for (size_t row = 0; row < 400; row++) {
        mean += cosine(member(before, row, "vector"), member(after, row, "vector")) / 400;
    }
    require(json_get_integer(alignment, "vertices") == 400 && mean > 0.85);
    assert_near(json_get_number(alignment, "mean_cosine"), mean, 1e-4);

    const char *narrow = "{\"graph\": \"grown\", \"type\": \"gne\", \"params\": {\"align_to\": 1, \"dimensions\": 8}}";
    expect_problem(422, "invalid_parameter", "64 dimensions", http_post(daemon, narrow, "/v1/jobs"));
}

static void a_planted_cycle_comes_out_at_every_count(void **state) {
    Daemon *daemon = *state;
    const json_t *graph = get_json(daemon, "/v1/graphs/cycle/roles/role-graph");
    const json_t *links = json_object_get(graph, "links");
    assert_true(json_equal(links, get_items(daemon, "/v1/graphs/cycle/roles/role-links")));
    assert_int_equal(json_array_size(json_object_get(graph, "roles")), 4);
    double weight = 0;
    size_t present = 0;
    for (size_t i = 0; i < json_array_size(links); i++) {
        weight += json_number_value(member(links, i, "weight"));
        present += json_is_true(member(links, i, "present"));
    }
    require(present == 4 && weight == json_get_number(get_json(daemon, "/v1/graphs/cycle"), "edges"));
    for (int role = 0; role < 4; role++) {
        const json_t *members = get_items(daemon, "/v1/graphs/cycle/roles/roles?role=%d&attributes=role", role);
        size_t alike = 0;
        for (size_t i = 0; i < json_array_size(members); i++) {
            alike += json_equal(member(members, i, "attributes"), member(members, 0, "attributes"));
        }
        require(alike >= 198 && alike + 2 >= json_array_size(members));
    }
    const json_t *coarse = get_items(daemon, "/v1/graphs/cycle/roles/roles?count=2&role=1");
    require(json_array_size(coarse) > 0 && json_is_null(member(coarse, 0, "confidence")));
    expect(404, http_get(daemon, "/v1/graphs/cycle/roles/roles?count=2&role=2"));
    expect_problem(422, "invalid_parameter", "max_count",
                   http_get(daemon, "/v1/graphs/cycle/roles/role-graph?count=900"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_embedding_and_the_map_keep_their_promises),
        cmocka_unit_test(filters_agree_with_the_tree),
        cmocka_unit_test(similar_vertices_are_exactly_the_nearest),
        cmocka_unit_test(a_new_vertex_lands_among_its_neighbours),
        cmocka_unit_test(aligned_features_share_the_earlier_axes),
        cmocka_unit_test(a_planted_cycle_comes_out_at_every_count),
    };
    return cmocka_run_group_tests(tests, setup, daemon_teardown);
}
