// The summaries for viewers, against a plain recomputation from the full tables.
#include "tests/support/town.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = TOWN_VERTICES, NOWHERE = -1 };

typedef struct {
    Daemon *daemon;
    long gne, roles;
    json_t *vertices, *edges, *paths, *role_rows;
    long degrees[N];
} Town;

static void load_town(Town *town, Daemon *daemon, const char *name, bool directed, const char *roles_params) {
    town_upload(daemon, name, directed);
    *town = (Town){daemon, run_job(daemon, name, "gne", "{\"outputs\":[\"map\"],\"leaf_size\":16}"),
                   .roles = run_job(daemon, name, "roles", roles_params)};
    town->vertices = get_items(daemon, "/v1/graphs/%s/vertices", name);
    town->edges = get_items(daemon, "/v1/graphs/%s/edges", name);
    town->paths = get_items(daemon, "/v1/jobs/%ld/membership", town->gne);
    town->role_rows = get_items(daemon, "/v1/jobs/%ld/roles", town->roles);
    for (size_t i = 0; i < json_array_size(town->edges); i++) {
        town->degrees[town_vertex(json_array_get(town->edges, i), "source")]++;
        town->degrees[town_vertex(json_array_get(town->edges, i), "target")]++;
    }
}

static int set_up(void **state) {
    static Town town;
    load_town(&town, daemon_start(NULL), "town", true, "{\"roles\":4}");
    *state = &town;
    return 0;
}

static int tear_down(void **state) {
    daemon_free(((Town *)*state)->daemon);
    return 0;
}

static long role_at(const Town *town, size_t vertex) {
    return json_get_integer(json_array_get(town->role_rows, vertex), "role");
}

// The child of `parent` that holds the vertex, the parent itself if it is a leaf, or NOWHERE.
static long place_in(const Town *town, size_t vertex, long parent) {
    const json_t *path = json_object_get(json_array_get(town->paths, vertex), "path");
    long above = 0;
    for (size_t i = 0; i < json_array_size(path); i++) {
        long community = json_integer_value(json_array_get(path, i));
        if (above == parent) {
            return community;
        }
        above = community;
    }
    return above == parent ? parent : NOWHERE;
}

static long community_count(const Town *town) {
    return json_get_integer(get_json(town->daemon, "/v1/jobs/%ld/communities?limit=0", town->gne), "total");
}

static void check_ties(const Town *town, long parent, long count) {
    double *sums = calloc(count * count, sizeof *sums);
    require(sums);
    size_t pairs = 0;
    for (size_t i = 0; i < json_array_size(town->edges); i++) {
        const json_t *edge = json_array_get(town->edges, i);
        long a = place_in(town, town_vertex(edge, "source"), parent);
        long b = place_in(town, town_vertex(edge, "target"), parent);
        if (a != NOWHERE && b != NOWHERE && a != b) {
            pairs += sums[MIN(a, b) * count + MAX(a, b)] == 0;
            sums[MIN(a, b) * count + MAX(a, b)] += json_get_number(edge, "weight");
        }
    }
    const json_t *ties = get_items(town->daemon, "/v1/jobs/%ld/ties?parent=%ld", town->gne, parent);
    assert_int_equal(json_array_size(ties), pairs);
    double previous = INFINITY;
    for (size_t i = 0; i < pairs; i++) {
        const json_t *tie = json_array_get(ties, i);
        double *sum = &sums[json_get_integer(tie, "from") * count + json_get_integer(tie, "to")];
        assert_near(json_get_number(tie, "weight"), *sum, 1e-9);
        assert_true(json_get_number(tie, "weight") <= previous);
        previous = json_get_number(tie, "weight");
        *sum = 0;
    }
    free(sums);
}

static void ties_sum_the_edges_between_children(void **state) {
    const Town *town = *state;
    long count = community_count(town);
    for (long parent = 0; parent < count; parent++) {
        check_ties(town, parent, count);
    }
    const json_t *top = get_items(town->daemon, "/v1/graphs/town/gne/ties");
    assert_true(json_array_size(top) > 1);
    assert_true(json_equal(top, get_items(town->daemon, "/v1/jobs/%ld/ties?parent=0", town->gne)));
}

static void a_community_lists_the_edges_inside_it(void **state) {
    const Town *town = *state;
    for (long community = 0, count = community_count(town); community < count; community++) {
        const json_t *inner = get_items(town->daemon, "/v1/jobs/%ld/edges?community=%ld", town->gne, community);
        size_t found = 0;
        for (size_t i = 0; i < json_array_size(town->edges); i++) {
            const json_t *edge = json_array_get(town->edges, i);
            if (place_in(town, town_vertex(edge, "source"), community) != NOWHERE &&
                place_in(town, town_vertex(edge, "target"), community) != NOWHERE) {
                assert_true(json_equal(edge, json_array_get(inner, found++)));
            }
        }
        assert_int_equal(found, json_array_size(inner));
    }
}

static void check_hubs(const Town *town, const json_t *hubs, const bool *member) {
    bool listed[N] = {0};
    for (size_t place = 0; place < 3; place++) {
        size_t best = N;
        for (size_t v = 0; v < N; v++) {
            best = member[v] && !listed[v] && (best == N || town->degrees[v] > town->degrees[best]) ? v : best;
        }
        const json_t *hub = json_array_get(hubs, place);
        assert_int_equal(hub != NULL, best < N);
        if (best < N) {
            listed[best] = true;
            assert_int_equal(town_vertex(hub, "id"), best);
            assert_int_equal(json_get_integer(hub, "degree"), town->degrees[best]);
            assert_string_equal(json_get_string(hub, "label"), town_value(town->vertices, best, "name"));
        }
    }
}

static void count_value(json_t *counts, const char *value) {
    json_object_set_new(counts, value, json_integer(json_get_integer(counts, value) + 1));
}

static const char *number_text(long number) {
    static char text[24];
    snprintf(text, sizeof text, "%ld", number);
    return text;
}

// With no attribute, of the roles.
static void check_census(const Town *town, const json_t *census, const char *attribute, const bool *member) {
    json_t *counts = json_object();
    long missing = 0;
    for (size_t v = 0; v < N; v++) {
        const char *value = attribute ? town_value(town->vertices, v, attribute) : number_text(role_at(town, v));
        missing += member[v] && !value;
        if (member[v] && value) {
            count_value(counts, value);
        }
    }
    const json_t *top = json_object_get(census, "top");
    assert_int_equal(json_get_integer(census, "missing"), missing);
    assert_int_equal(json_get_integer(census, "distinct"), json_object_size(counts));
    assert_int_equal(json_array_size(top), MIN(json_object_size(counts), 8));
    long least = N;
    for (size_t i = 0; i < json_array_size(top); i++) {
        const json_t *entry = json_array_get(top, i);
        const char *value = attribute ? json_get_string(entry, "value") : number_text(json_get_integer(entry, "value"));
        assert_int_equal(json_get_integer(entry, "count"), json_get_integer(counts, value));
        assert_true(json_get_integer(entry, "count") <= least);
        least = json_get_integer(entry, "count");
        json_object_del(counts, value);
    }
    const char *value = NULL;
    json_t *count = NULL;
    json_object_foreach(counts, value, count) {
        assert_true(json_integer_value(count) <= least);
    }
    json_decref(counts);
}

static void check_row(const Town *town, const json_t *row, const bool *member) {
    long size = 0;
    double least = INFINITY, most = -INFINITY, sum = 0;
    for (size_t v = 0; v < N; v++) {
        if (member[v]) {
            double height = strtod(town_value(town->vertices, v, "height"), NULL);
            least = fmin(least, height);
            most = fmax(most, height);
            sum += height;
            size++;
        }
    }
    assert_int_equal(json_get_integer(row, "size"), size);
    assert_string_equal(json_get_string(row, "label"), "name");
    check_hubs(town, json_object_get(row, "hubs"), member);
    const json_t *attributes = json_object_get(row, "attributes");
    for (const char *const *name = LIST("name", "trade", "height"); *name; name++) {
        check_census(town, json_object_get(attributes, *name), *name, member);
    }
    const json_t *numbers = json_object_get(json_object_get(attributes, "height"), "numbers");
    assert_near(json_get_number(numbers, "min"), least, 0);
    assert_near(json_get_number(numbers, "max"), most, 0);
    assert_near(json_get_number(numbers, "mean"), sum / size, 1e-12);
    assert_false(json_has(json_object_get(attributes, "trade"), "numbers"));
}

static void makeup_counts_each_community(void **state) {
    const Town *town = *state;
    const json_t *communities = get_items(town->daemon, "/v1/jobs/%ld/communities", town->gne);
    for (long id = 0; id < (long)json_array_size(communities); id++) {
        const char *format = "/v1/jobs/%ld/makeup?%s=%ld&by=%ld";
        const json_t *row = json_array_get(get_items(town->daemon, format, town->gne, "community", id, town->roles), 0);
        bool member[N];
        for (size_t v = 0; v < N; v++) {
            member[v] = place_in(town, v, id) != NOWHERE;
        }
        assert_int_equal(json_get_integer(row, "id"), id);
        check_row(town, row, member);
        check_census(town, json_object_get(row, "roles"), NULL, member);
        const json_t *children = get_items(town->daemon, format, town->gne, "parent", id, town->roles);
        assert_int_equal(json_array_size(children), json_get_integer(json_array_get(communities, id), "children"));
        if (json_array_size(children)) {
            const json_t *last = json_array_get(children, json_array_size(children) - 1);
            long child = json_get_integer(last, "id");
            assert_int_equal(json_get_integer(json_array_get(communities, child), "parent"), id);
            const json_t *alone = get_items(town->daemon, format, town->gne, "community", child, town->roles);
            assert_true(json_equal(last, json_array_get(alone, 0)));
        }
    }
}

static void makeup_counts_each_role(void **state) {
    const Town *town = *state;
    const json_t *rows = get_items(town->daemon, "/v1/jobs/%ld/makeup", town->roles);
    assert_int_equal(json_array_size(rows), 5);
    assert_int_equal(json_get_integer(json_array_get(rows, 4), "size"), TOWN_ISOLATED);
    for (long role = 0; role < 5; role++) {
        bool member[N];
        for (size_t v = 0; v < N; v++) {
            member[v] = role_at(town, v) == role;
        }
        check_row(town, json_array_get(rows, role), member);
        const json_t *alone = get_items(town->daemon, "/v1/jobs/%ld/makeup?role=%ld", town->roles, role);
        assert_true(json_equal(json_array_get(rows, role), json_array_get(alone, 0)));
    }
    rows = get_items(town->daemon, "/v1/jobs/%ld/makeup?count=1&attributes=trade&label=height", town->roles);
    const json_t *hub = json_array_get(json_object_get(json_array_get(rows, 0), "hubs"), 0);
    assert_int_equal(json_get_integer(json_array_get(rows, 0), "size"), N - TOWN_ISOLATED);
    assert_int_equal(json_object_size(json_object_get(json_array_get(rows, 0), "attributes")), 1);
    assert_string_equal(json_get_string(hub, "label"), town_value(town->vertices, town_vertex(hub, "id"), "height"));
}

static void makeup_follows_a_replaced_attribute(void **state) {
    Daemon *daemon = ((Town *)*state)->daemon;
    upload(daemon, "pair", "a b\n");
    run_job(daemon, "pair", "gne", "{}");
    const char *address = "/v1/graphs/pair/gne/makeup?community=0";
    char etag[256] = "";
    for (int distinct = 1; distinct <= 2; distinct++) {
        expect(200, http_put(daemon, distinct == 1 ? "id,label\na,x\nb,x\n" : "id,label\na,x\nb,y\n",
                             "/v1/graphs/pair/attributes"));
        const Reply *reply = expect(200, http_get(daemon, "%s", address));
        const json_t *row = json_array_get(json_object_get(reply->json, "items"), 0);
        const json_t *census = json_object_get(json_object_get(row, "attributes"), "label");
        assert_int_equal(json_get_integer(census, "distinct"), distinct);
        assert_int_equal(json_has(row, "label"), distinct == 2);
        assert_string_not_equal(reply_header(reply, "ETag"), etag);
        snprintf(etag, sizeof etag, "%s", reply_header(reply, "ETag"));
    }
}

static void check_density(const Town *town, size_t asked, bool symmetric) {
    const json_t *reply = get_json(town->daemon, "/v1/jobs/%ld/density?size=%zu", town->roles, asked);
    size_t size = MIN(asked, N);
    assert_int_equal(json_get_integer(reply, "size"), size);
    const json_t *bounds = json_object_get(reply, "bounds");
    size_t band[N];
    double width[N] = {0};
    for (size_t v = 0; v < N; v++) {
        long position = 0;
        for (size_t u = 0; u < N; u++) {
            long ahead = role_at(town, v) - role_at(town, u);
            ahead = ahead ? ahead : town->degrees[u] - town->degrees[v];
            position += ahead > 0 || (ahead == 0 && u < v);
        }
        assert_true(position >= json_integer_value(json_array_get(bounds, role_at(town, v))));
        assert_true(position < json_integer_value(json_array_get(bounds, role_at(town, v) + 1)));
        width[band[v] = position * size / N]++;
    }
    static bool linked[N][N];
    static double counts[N][N];
    memset(linked, 0, sizeof linked);
    memset(counts, 0, sizeof counts);
    for (size_t i = 0; i < json_array_size(town->edges); i++) {
        size_t source = town_vertex(json_array_get(town->edges, i), "source");
        size_t target = town_vertex(json_array_get(town->edges, i), "target");
        linked[source][target] = true;
        linked[target][source] |= symmetric;
    }
    for (size_t u = 0; u < N; u++) {
        for (size_t v = 0; v < N; v++) {
            counts[band[u]][band[v]] += linked[u][v];
        }
    }
    for (size_t row = 0; row < size; row++) {
        const json_t *cells = json_array_get(json_object_get(reply, "cells"), row);
        assert_int_equal(json_array_size(cells), size);
        for (size_t column = 0; column < size; column++) {
            assert_near(json_number_value(json_array_get(cells, column)),
                        counts[row][column] / width[row] / width[column], 1e-12);
        }
    }
}

static void density_shrinks_the_ordered_matrix(void **state) {
    const Town *town = *state;
    check_density(town, 1, false);
    check_density(town, 37, false);
    check_density(town, 512, false);
    Town other;
    load_town(&other, town->daemon, "undirected", false, "{\"roles\":3}");
    check_density(&other, 37, true);
    load_town(&other, town->daemon, "ignored", true, "{\"roles\":3,\"directed\":false}");
    check_density(&other, 37, true);
}

static void the_map_takes_roles_from_another_job(void **state) {
    const Town *town = *state;
    const json_t *points = get_items(town->daemon, "/v1/jobs/%ld/map?community=1&by=%ld", town->gne, town->roles);
    assert_true(json_array_size(points) > 0);
    for (size_t i = 0; i < json_array_size(points); i++) {
        const json_t *point = json_array_get(points, i);
        assert_true(json_has(point, "role"));
        assert_int_equal(json_get_integer(point, "role"), role_at(town, town_vertex(point, "id")));
    }
}

static void the_least_certain_come_first(void **state) {
    const Town *town = *state;
    for (const char *const *filter = LIST("", "&role=1"); *filter; filter++) {
        const json_t *rows = get_items(town->daemon, "/v1/jobs/%ld/roles?order=confidence%s", town->roles, *filter);
        const json_t *plain = get_items(town->daemon, "/v1/jobs/%ld/roles?%s", town->roles, *filter);
        assert_int_equal(json_array_size(rows), json_array_size(plain));
        for (size_t i = 1; i < json_array_size(rows); i++) {
            const json_t *before = json_array_get(rows, i - 1);
            const json_t *row = json_array_get(rows, i);
            double rise = json_get_number(row, "confidence") - json_get_number(before, "confidence");
            assert_true(rise > 0 || (rise == 0 && town_vertex(before, "id") < town_vertex(row, "id")));
            assert_true(json_equal(row, json_array_get(town->role_rows, town_vertex(row, "id"))));
            assert_true(!**filter || json_get_integer(row, "role") == 1);
        }
    }
}

static void expect_matches(Daemon *daemon, const char *query, const char *rows) {
    const char *body = expect(200, http_get(daemon, "/v1/graphs/places/search.csv?q=%s", query))->body;
    assert_string_equal(strchr(body, '\n') + 1, rows);
}

static void search_ranks_matches_in_any_case(void **state) {
    Daemon *daemon = ((Town *)*state)->daemon;
    upload(daemon, "places", "source,target\nNew York,York\nYorkshire,b\nc,ΟΔΟΣ\n");
    expect(200, http_put(daemon, "id,near,street\nb,Old York,YORK\nc,,Große Straße\nYork,york,\n",
                         "/v1/graphs/places/attributes"));
    expect_matches(daemon, "yORk", "York,,York\nb,street,YORK\nYorkshire,,Yorkshire\nNew York,,New York\n");
    expect_matches(daemon, "STRASSE", "c,street,Große Straße\n");
    expect_matches(daemon, "%CE%BF%CF%82", "ΟΔΟΣ,,ΟΔΟΣ\n");
    expect_matches(daemon, "old&attributes=street", "b,near,Old York,YORK\n");
    expect_matches(daemon, "YorkYork", "");
    expect_matches(daemon, "%FF%C3", "");
    generate(daemon, "many", "{\"model\":\"hierarchical\",\"vertices\":9000,\"degree\":2}");
    const json_t *reply = get_json(daemon, "/v1/graphs/many/search?q=89&limit=1");
    assert_string_equal(json_get_string(json_array_get(json_object_get(reply, "items"), 0), "id"), "89");
    assert_int_equal(json_get_integer(get_json(daemon, "/v1/graphs/many/search?q=1&limit=0"), "total"), 1000);
}

static void wrong_questions_are_refused(void **state) {
    const Town *town = *state;
    Daemon *daemon = town->daemon;
    upload(daemon, "elsewhere?directed=true", "a b\nb c\n");
    long elsewhere = run_job(daemon, "elsewhere", "roles", "{}");
    const char *const refusals[][2] = {
        {"search", "is needed"},
        {"search?q=", "is empty"},
        {"gne/makeup?community=1&parent=0", "one row"},
        {"gne/makeup?role=0", "is for a roles job"},
        {"gne/makeup?count=2", "name a roles job"},
        {"gne/makeup?label=age", "no attribute"},
        {"gne/makeup?attributes=trade,age", "no attribute"},
        {"roles/makeup?parent=0", "is for a gne job"},
        {"roles/roles?order=id", "can only be"},
        {"roles/roles?order=confidence&count=2", "leave out"},
        {"roles/density?size=513", "512"},
    };
    for (size_t i = 0; i < COUNT_OF(refusals); i++) {
        expect_problem(422, "invalid_parameter", refusals[i][1],
                       http_get(daemon, "/v1/graphs/town/%s", refusals[i][0]));
    }
    expect_problem(422, "invalid_parameter", "same graph",
                   http_get(daemon, "/v1/graphs/town/gne/map?by=%ld", elsewhere));
    expect_problem(422, "invalid_parameter", "a roles or labels job",
                   http_get(daemon, "/v1/graphs/town/gne/map?by=%ld", town->gne));
    for (const char *const *path = LIST("gne/map?by=999", "gne/ties?parent=9999", "gne/edges?community=9999",
                                        "roles/makeup?role=5", "roles/ties", "gne/density");
         *path; path++) {
        expect(404, http_get(daemon, "/v1/graphs/town/%s", *path));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ties_sum_the_edges_between_children),  cmocka_unit_test(a_community_lists_the_edges_inside_it),
        cmocka_unit_test(makeup_counts_each_community),         cmocka_unit_test(makeup_counts_each_role),
        cmocka_unit_test(makeup_follows_a_replaced_attribute),  cmocka_unit_test(density_shrinks_the_ordered_matrix),
        cmocka_unit_test(the_map_takes_roles_from_another_job), cmocka_unit_test(the_least_certain_come_first),
        cmocka_unit_test(search_ranks_matches_in_any_case),     cmocka_unit_test(wrong_questions_are_refused),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
