// What a roles result says of itself: its counts, each role's profile, and who is similar.
#include "tests/support/samples.h"

static const char WEB[] = "source,target,weight\n"
                          "grass,rabbit,3\ngrass,vole,3\nclover,rabbit,3\nclover,vole,3\nreed,rabbit,3\nreed,vole,3\n"
                          "grass,fox,1\nclover,fox,1\nreed,fox,1\nrabbit,fox,4.5\nvole,fox,4.5\n";

static double number_at(const json_t *object, const char *list, size_t index) {
    return json_number_value(json_array_get(json_object_get(object, list), index));
}

static void a_role_explains_itself(void **state) {
    Daemon *daemon = *state;
    upload(daemon, "web?directed=true", WEB);
    long job = run_job(daemon, "web", "roles", "{}");
    const json_t *roles = json_object_get(get_json(daemon, "/v1/jobs/%ld/role-graph", job), "roles");
    assert_int_equal(json_array_size(roles), 3);
    const json_t *plants = json_array_get(roles, 0), *fox = json_array_get(roles, 2);
    assert_near(json_get_number(plants, "degree_out"), 3, 0);
    assert_near(json_get_number(plants, "degree_in"), 0, 0);
    assert_near(number_at(plants, "shares_out", 1), 18. / 21, 1e-12);
    assert_near(number_at(fox, "shares_in", 0), 0.25, 1e-12);
    assert_string_equal(json_get_string(plants, "description"),
                        "Members average 3 edges out (86% of the weight to role 1) and no edges in.");
    assert_string_equal(json_get_string(json_array_get(roles, 1), "description"),
                        "Members average 1 edge out (100% of the weight to role 2) and 3 edges in (100% of the weight "
                        "from role 0).");

    job = run_job(daemon, "web", "roles", "{\"directed\": false}");
    roles = json_object_get(get_json(daemon, "/v1/jobs/%ld/role-graph?count=1", job), "roles");
    assert_near(json_get_number(json_array_get(roles, 0), "degree_in"), 22. / 6, 1e-12);
    assert_string_equal(json_get_string(json_array_get(roles, 0), "description"),
                        "Members average 3.7 edges (100% of the weight to each other).");
}

static void counts_show_where_the_structure_ends(void **state) {
    Daemon *daemon = *state;
    generate(daemon, "cycle", "{\"model\": \"roles\", \"roles\": 4, \"vertices\": 400}");
    long job = run_job(daemon, "cycle", "roles", "{}");
    const json_t *rows = get_items(daemon, "/v1/jobs/%ld/role-counts", job);
    assert_int_equal(json_array_size(rows),
                     json_get_integer(json_object_get(await_job(daemon, job), "summary"), "max_count"));
    double fit[9] = {0};
    for (size_t count = 1; count <= 8; count++) {
        const json_t *row = json_array_get(rows, count - 1);
        assert_int_equal(json_get_integer(row, "count"), count);
        assert_int_equal(json_get_boolean(row, "chosen"), count == 4);
        fit[count] = json_get_number(row, "fit");
        require(fit[count] >= fit[count - 1]);
    }
    require(fit[1] == 0 && fit[4] - fit[3] > 5 * (fit[5] - fit[4]));
    require(json_get_number(json_array_get(rows, 3), "stability") > 0.99);
    require(json_get_number(json_array_get(rows, 15), "stability") < 0.7);
}

static void an_isolated_vertex_is_like_no_other(void **state) {
    Daemon *daemon = *state;
    upload(daemon, "apart", "%%MatrixMarket matrix coordinate pattern general\n5 5 3\n1 2\n2 3\n1 5\n");
    const long jobs[] = {run_job(daemon, "apart", "roles", "{\"directed\": true}"),
                         run_job(daemon, "apart", "gne", "{}")};
    for (size_t i = 0; i < 2; i++) {
        for (int id = 1; id <= 5; id++) {
            const json_t *similar = get_items(daemon, "/v1/jobs/%ld/similar?k=2&id=%d", jobs[i], id);
            assert_int_equal(json_array_size(similar), id == 4 ? 0 : 2);
        }
        assert_string_equal(expect(200, http_get(daemon, "/v1/jobs/%ld/similar.csv?id=4", jobs[i]))->body,
                            "id,score\n");
    }
}

static void a_result_of_format_1_has_counts_without_figures(void **state) {
    (void)state;
    Daemon *daemon = start_on_format_1();
    const json_t *row = json_array_get(get_items(daemon, "/v1/jobs/2/role-counts"), 1);
    require(json_get_boolean(row, "chosen"));
    require(json_is_null(json_object_get(row, "fit")) && json_is_null(json_object_get(row, "stability")));
    const json_t *roles = json_object_get(get_json(daemon, "/v1/jobs/2/role-graph"), "roles");
    require(json_get_number(json_array_get(roles, 0), "degree_out") > 0);
    assert_string_equal(json_get_string(json_array_get(roles, 2), "description"), "Members have no edges.");
    daemon_free(daemon);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_role_explains_itself),
        cmocka_unit_test(counts_show_where_the_structure_ends),
        cmocka_unit_test(an_isolated_vertex_is_like_no_other),
        cmocka_unit_test(a_result_of_format_1_has_counts_without_figures),
    };
    return cmocka_run_group_tests(tests, daemon_setup, daemon_teardown);
}
