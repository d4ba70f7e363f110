// The narrower questions that the explorer asks: by text, by place on the map, and at another count of roles.
#include "tests/support/town.h"

#include <stdio.h>

static void search_ignores_accents(void **state) {
    Daemon *daemon = *state;
    upload(daemon, "places", "source,target\nJosé,São Paulo\nŁódź,Troms\u00F8\nकिला,कला\n");
    const char *const cases[][2] = {
        {"jose", "José"},          {"SAO", "São Paulo"},          {"lodz", "Łódź"},
        {"tr%C3%B6mso", "Tromsø"}, {"%E0%A4%95%E0%A4%B2", "कला"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const json_t *rows = get_items(daemon, "/v1/graphs/places/search?q=%s", cases[i][0]);
        assert_int_equal(json_array_size(rows), 1);
        assert_string_equal(json_get_string(json_array_get(rows, 0), "id"), cases[i][1]);
    }
}

static void a_vertex_and_a_search_agree_with_the_roles_at_any_count(void **state) {
    Daemon *daemon = *state;
    town_upload(daemon, "town", true);
    long job = run_job(daemon, "town", "roles", "{}");
    const json_t *all = get_items(daemon, "/v1/jobs/%ld/roles?count=2&role=1", job);
    json_auto_t *expected = json_array();
    const json_t *matches = get_items(daemon, "/v1/graphs/town/search?q=7");
    for (size_t i = 0; i < json_array_size(all); i++) {
        for (size_t j = 0; j < json_array_size(matches); j++) {
            if (town_vertex(json_array_get(all, i), "id") == town_vertex(json_array_get(matches, j), "id")) {
                json_array_append(expected, json_array_get(all, i));
            }
        }
    }
    assert_in_range(json_array_size(expected), 1, json_array_size(all) - 1);
    assert_true(json_equal(expected, get_items(daemon, "/v1/jobs/%ld/roles?count=2&role=1&q=7", job)));
    const char *id = json_get_string(json_array_get(all, 0), "id");
    const json_t *vertex = get_json(daemon, "/v1/jobs/%ld/vertex?id=%s&count=2", job, id);
    assert_int_equal(json_get_integer(vertex, "role"), 1);
    assert_true(json_is_null(json_object_get(vertex, "confidence")));
}

static void boxes_divide_the_map(void **state) {
    Daemon *daemon = *state;
    town_upload(daemon, "mapped", false);
    long job = run_job(daemon, "mapped", "gne", "{\"outputs\":[\"map\"]}");
    for (int community = 0; community < 2; community++) {
        const json_t *all = get_items(daemon, "/v1/jobs/%ld/map?community=%d", job, community);
        double border = json_number_value(json_array_get(json_object_get(json_array_get(all, 0), "vector"), 0));
        json_auto_t *left = json_array(), *right = json_array();
        for (size_t i = 0; i < json_array_size(all); i++) {
            json_t *point = json_array_get(all, i);
            json_array_append(
                json_number_value(json_array_get(json_object_get(point, "vector"), 0)) < border ? left : right, point);
        }
        assert_true(json_equal(
            left, get_items(daemon, "/v1/jobs/%ld/map?community=%d&box=-1,-1,%.17g,1", job, community, border)));
        assert_true(json_equal(
            right, get_items(daemon, "/v1/jobs/%ld/map?community=%d&box=%.17g,-1,1,1", job, community, border)));
    }
    expect_problem(422, "invalid_parameter", "four numbers", http_get(daemon, "/v1/jobs/%ld/map?box=0,0,1", job));
}

static void marks_of_missing_numbers_leave_a_column_numeric(void **state) {
    Daemon *daemon = *state;
    upload(daemon, "path", "source,target\na,b\nb,c\nc,d\nd,e\n");
    expect(200, http_put(daemon, "id,age,none\na,10,NA\nb,NA,NA\nc,20,NA\nd,90,NA\ne,nan,NA\n",
                         "/v1/graphs/path/attributes"));
    long job = run_job(daemon, "path", "gne", "{}");
    const json_t *tallies =
        json_object_get(json_array_get(get_items(daemon, "/v1/jobs/%ld/makeup?community=0", job), 0), "attributes");
    const json_t *numbers = json_object_get(json_object_get(tallies, "age"), "numbers");
    assert_int_equal(json_get_integer(numbers, "count"), 3);
    assert_near(json_get_number(numbers, "mean"), 40, 1e-12);
    json_auto_t *quantiles = json_pack("[fff]", 10.0, 20.0, 90.0);
    assert_true(json_equal(json_object_get(numbers, "quantiles"), quantiles));
    assert_false(json_has(json_object_get(tallies, "none"), "numbers"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(search_ignores_accents),
        cmocka_unit_test(a_vertex_and_a_search_agree_with_the_roles_at_any_count),
        cmocka_unit_test(boxes_divide_the_map),
        cmocka_unit_test(marks_of_missing_numbers_leave_a_column_numeric),
    };
    return cmocka_run_group_tests(tests, daemon_setup, daemon_teardown);
}
