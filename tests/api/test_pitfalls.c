// Inputs that users of other graph tools have reported trouble with.
#include "tests/support/samples.h"

#include <stdio.h>
#include <stdlib.h>

// Runs both jobs, and checks that each table has every vertex, with vectors that are not zero. JSON has no NaN.
static void check_both_jobs(Daemon *daemon, const char *name, size_t vertices) {
    long gne = run_job(daemon, name, "gne", "{}");
    long roles = run_job(daemon, name, "roles", "{\"directed\": false}");
    const char *const tables[] = {"embedding", "features", "map", "membership", "roles", "factors"};
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        const json_t *items = get_items(daemon, "/v1/jobs/%ld/%s", i < 4 ? gne : roles, tables[i]);
        assert_int_equal(json_array_size(items), vertices);
        for (size_t row = 0; i < 2 && row < vertices; row++) {
            const json_t *vector = json_object_get(json_array_get(items, row), "vector");
            bool zero = true;
            for (size_t j = 0; j < json_array_size(vector); j++) {
                zero &= json_number_value(json_array_get(vector, j)) == 0;
            }
            require(!zero && json_array_size(vector) == 64);
        }
    }
}

static void a_vertex_without_edges_is_in_every_result(void **state) {
    Daemon *daemon = *state;
    assert_int_equal(json_get_integer(upload(daemon, "lone", "*Vertices 4\n*Edges\n1 2\n2 3\n3 1\n"), "isolated"), 1);
    check_both_jobs(daemon, "lone", 4);
    const json_t *roles = json_object_get(get_json(daemon, "/v1/graphs/lone/roles/role-graph"), "roles");
    require(json_array_size(roles) == 2 && json_get_boolean(json_array_get(roles, 1), "isolated"));
    assert_string_equal(http_get(daemon, "/v1/graphs/lone/roles/roles.csv?role=1&fields=id")->body, "id\n4\n");
    assert_true(json_get_number(get_json(daemon, "/v1/graphs/lone/roles/similarity?a=4&b=1"), "score") == 0);

    upload(daemon, "loners",
           "{\"nodes\":[{\"id\":\"a\"},{\"id\":\"b\"},{\"id\":\"y\"},{\"id\":\"z\"}],"
           "\"links\":[{\"source\":\"a\",\"target\":\"b\"}]}");
    check_both_jobs(daemon, "loners", 4);
    assert_int_equal(json_array_size(get_items(daemon, "/v1/graphs/loners/gne/similar?id=z")), 0);

    upload(daemon, "nothing", "*Vertices 1\n");
    check_both_jobs(daemon, "nothing", 1);
}

static void components_are_separate_communities(void **state) {
    Daemon *daemon = *state;
    assert_int_equal(json_get_integer(upload(daemon, "two", TWO_TRIANGLES), "components"), 2);
    check_both_jobs(daemon, "two", 6);
    assert_string_equal(http_get(daemon, "/v1/graphs/two/gne/membership.csv")->body,
                        "id,level1\na,1\nb,1\nc,1\nx,2\ny,2\nz,2\n");
}

static void ids_come_back_unchanged(void **state) {
    Daemon *daemon = *state;
    upload(daemon, "trees", "source,target\noak,elm\nelm,red fir\nred fir,7\n7,007\n");
    check_both_jobs(daemon, "trees", 5);
    const char *const tables[] = {"gne/embedding", "gne/membership", "roles/roles"};
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        assert_string_equal(http_get(daemon, "/v1/graphs/trees/%s.csv?fields=id", tables[i])->body,
                            "id\n007\n7\nelm\noak\nred fir\n");
    }
}

static void zero_and_negative_weights_are_dealt_with(void **state) {
    Daemon *daemon = *state;
    const json_t *graph = upload(daemon, "zero", "source,target,weight\na,b,2\nb,c,1\nc,d,0\n");
    require(json_get_integer(graph, "edges") == 2 && json_get_integer(graph, "isolated") == 1);
    assert_int_equal(json_get_integer(json_object_get(graph, "reading"), "dropped_rows"), 1);
    check_both_jobs(daemon, "zero", 4);

    const char *file = "source,target,weight\na,b,3\na,c,-3\nb,c,1\n";
    const Reply *refusal = expect(422, http_put(daemon, file, "/v1/graphs/negative"));
    require(json_get_integer(refusal->json, "line") == 3 && strstr(refusal->body, "negative="));
    assert_int_equal(json_get_integer(upload(daemon, "dropped?negative=drop", file), "edges"), 2);
    upload(daemon, "absolute?negative=abs", file);
    assert_string_equal(http_get(daemon, "/v1/graphs/absolute/edges.csv?fields=weight")->body, "weight\n3\n3\n1\n");
}

static void the_smallest_graphs_work(void **state) {
    Daemon *daemon = *state;
    upload(daemon, "edge", "{\"edges\":[[\"a\",\"b\"]]}");
    upload(daemon, "triangle", "a b\nb c\nc a\n");
    check_both_jobs(daemon, "edge", 2);
    check_both_jobs(daemon, "triangle", 3);
    assert_int_equal(json_array_size(get_items(daemon, "/v1/graphs/edge/gne/similar?id=a&k=10")), 1);
    assert_int_equal(json_array_size(get_items(daemon, "/v1/graphs/triangle/roles/similar?id=a&k=10")), 2);
}

static void pure_sources_and_sinks_are_roles(void **state) {
    Daemon *daemon = *state;
    upload(daemon, "hourglass?directed=true", "s1 m\ns2 m\nm t1\nm t2\n");
    long job = run_job(daemon, "hourglass", "roles", "{}");
    expect(200, http_get(daemon, "/v1/jobs/%ld/factors", job));
    const char *roles = http_get(daemon, "/v1/jobs/%ld/roles.csv?fields=role", job)->body; // of m, s1, s2, t1 and t2
    require(strcmp(roles, "role\n2\n0\n0\n1\n1\n") == 0 || strcmp(roles, "role\n2\n1\n1\n0\n0\n") == 0);
}

static void check_same_tables(Daemon *one, long first, Daemon *other, long second, const char *const *tables) {
    for (; *tables; tables++) {
        assert_string_equal(expect(200, http_get(one, "/v1/jobs/%ld/%s.csv", first, *tables))->body,
                            http_get(other, "/v1/jobs/%ld/%s.csv", second, *tables)->body);
    }
}

static char *ring_of_cliques(int cliques, int size) {
    char *text = NULL;
    size_t length = 0;
    FILE *file = open_memstream(&text, &length);
    for (int vertex = 0; vertex < cliques * size; vertex++) {
        for (int other = vertex + 1; other % size; other++) {
            fprintf(file, "%d %d\n", vertex, other);
        }
        if (vertex % size == size - 1) {
            fprintf(file, "%d %d\n", vertex, (vertex + 1) % (cliques * size));
        }
    }
    fclose(file);
    return text;
}

static void threads_do_not_change_a_byte(void **state) {
    (void)state;
    Daemon *daemons[] = {daemon_start(LIST("--threads", "1")), daemon_start(LIST("--threads", "4"))};
    char *file = ring_of_cliques(200, 10);
    for (int round = 0; round < 4; round++) {
        Daemon *daemon = daemons[round / 2];
        http_put(daemon, file, "/v1/graphs/ring?directed=false");
        check_same_tables(daemons[0], 1, daemon, run_job(daemon, "ring", "gne", "{\"seed\": 7}"),
                          LIST("embedding", "features", "map", "communities"));
        check_same_tables(daemons[0], 2, daemon, run_job(daemon, "ring", "roles", "{\"seed\": 7}"),
                          LIST("roles", "factors"));
    }
    free(file);
    daemon_free(daemons[0]);
    daemon_free(daemons[1]);
}

static void the_order_of_lines_does_not_matter(void **state) {
    Daemon *daemon = *state;
    char files[2][256] = {0};
    for (int i = 0; i < 30; i++) {
        sprintf(strchr(files[0], 0), "%d %d\n", i, (i + 1) % 30);
        sprintf(strchr(files[1], 0), "%d %d\n", i * 7 % 30, (i * 7 + 1) % 30);
    }
    upload(daemon, "ordered", files[0]);
    upload(daemon, "shuffled", files[1]);
    expect(200, http_put(daemon, files[1], "/v1/graphs/ordered"));
    check_same_tables(daemon, run_job(daemon, "ordered", "gne", "{}"), daemon, run_job(daemon, "shuffled", "gne", "{}"),
                      LIST("membership", "embedding"));
}

// Cancels a job once it is in `phase`. False if it never was seen there.
static bool cancel_in(Daemon *daemon, const char *type, const char *phase) {
    long id = submit(daemon, "long", type, "{}");
    for (bool open = true; open; sleep_milliseconds(1)) {
        const json_t *job = get_json(daemon, "/v1/jobs/%ld", id);
        const char *now = json_get_string(json_object_get(job, "progress"), "phase");
        open = !json_has(job, "finished_at");
        if (now && strcmp(now, phase) == 0) {
            expect(200, http_post(daemon, NULL, "/v1/jobs/%ld/cancel", id));
            const char *status =
                json_get_string(expect(200, http_post(daemon, NULL, "/v1/jobs/%ld/cancel", id))->json, "status");
            return strcmp(status, "cancelled") == 0;
        }
    }
    return false;
}

static void cancelling_in_any_phase_harms_nothing(void **state) {
    Daemon *daemon = *state;
    generate(daemon, "long", "{\"model\": \"hierarchical\", \"vertices\": 12000, \"degree\": 8}");
    const char *const phases[] = {"load",     "hierarchy", "embedding",  "store",
                                  "features", "map",       "similarity", "clustering"};
    size_t cancelled = 0;
    for (size_t i = 0; i < COUNT_OF(phases); i++) {
        cancelled += cancel_in(daemon, i < 6 ? "gne" : "roles", phases[i]);
    }
    assert_true(cancelled > 0);
    upload(daemon, "after", TWO_TRIANGLES);
    check_both_jobs(daemon, "after", 6);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_vertex_without_edges_is_in_every_result),
        cmocka_unit_test(components_are_separate_communities),
        cmocka_unit_test(ids_come_back_unchanged),
        cmocka_unit_test(zero_and_negative_weights_are_dealt_with),
        cmocka_unit_test(the_smallest_graphs_work),
        cmocka_unit_test(pure_sources_and_sinks_are_roles),
        cmocka_unit_test(threads_do_not_change_a_byte),
        cmocka_unit_test(the_order_of_lines_does_not_matter),
        cmocka_unit_test(cancelling_in_any_phase_harms_nothing),
    };
    return cmocka_run_group_tests(tests, daemon_setup, daemon_teardown);
}
