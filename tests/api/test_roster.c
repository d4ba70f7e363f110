// The table of vertices that sorts and filters, and the cross-table.
#include "tests/support/daemon.h"

#include <stdio.h>
#include <stdlib.h>

#define PEOPLE "/v1/graphs/people/"

static long galaxy, roles;

static int setup(void **state) {
    daemon_setup(state);
    Daemon *daemon = *state;
    upload(daemon, "people?directed=false", "source,target\na,b\na,c\na,d\nb,c\nd,e\ne,e\na,f\n");
    expect(200,
           http_put(daemon,
                    "id,name,age,x:y\na,zoe,9,\nb,Émile,10,\"p,q\"\nc,Fay,NA,\nd,,10.0,\ne,adam,-2,r\nf,Fay,1e2,\n",
                    PEOPLE "attributes"));
    run_job(daemon, "people", "roles", "{\"roles\":1}");
    generate(daemon, "tree", "{\"model\":\"hierarchical\",\"vertices\":300,\"branching\":[3,2]}");
    char table[8192] = "id,score,kind\n";
    for (int id = 0; id < 290; id++) {
        size_t size = strlen(table);
        snprintf(table + size, sizeof table - size, "%d,%d,k%d\n", id, id % 2 ? 0 : id * 7 % 101, id * id % 23);
    }
    expect(200, http_put(daemon, table, "/v1/graphs/tree/attributes"));
    galaxy = run_job(daemon, "tree", "gne", "{\"outputs\":[\"map\"]}");
    roles = run_job(daemon, "tree", "roles", "{\"roles\":3,\"clustering\":\"kmeans\"}");
    return 0;
}

static void expect_people(Daemon *daemon, const char *query, const char *expected) {
    const json_t *rows = get_items(daemon, PEOPLE "table?%s", query);
    char ids[8] = "";
    for (size_t i = 0; i < json_array_size(rows) && i + 1 < sizeof ids; i++) {
        ids[i] = json_get_string(json_array_get(rows, i), "id")[0];
    }
    assert_string_equal(ids, expected);
}

static void rows_sort_with_the_missing_last_and_equals_by_id(void **state) {
    expect_people(*state, "", "abcdef");
    expect_people(*state, "order=-id", "fedcba");
    expect_people(*state, "order=-degree", "aebcdf");
    expect_people(*state, "order=attribute:age", "eabdfc");
    expect_people(*state, "order=-attribute:age", "fbdaec");
    expect_people(*state, "order=attribute:name", "ebcfad");
    expect_people(*state, "order=-attribute:name&offset=1&limit=4", "cfbe");
    expect_people(*state, "order=-attribute:x:y", "ebacdf");
    assert_string_equal(expect(200, http_get(*state, PEOPLE "table.csv?limit=1"))->body,
                        "id,degree,name,age,x:y\na,4,zoe,9,\n");
}

static void filters_combine(void **state) {
    expect_people(*state, "where=name:Fay", "cf");
    expect_people(*state, "where=name:Fay,age:", "c");
    expect_people(*state, "where=name:", "d");
    expect_people(*state, "where=%5B%22x:y:p,q%22%5D", "b");
    expect_people(*state, "min=age:9&max=age:10", "abd");
    expect_people(*state, "min_degree=2&max_degree=2&order=-id", "dcb");
    expect_people(*state, "max_degree=0&order=degree", "");
    expect_people(*state, "ids=f,nobody,a,e&min_degree=2", "ae");
    expect_people(*state, "q=emi&min=age:0", "b");
}

static void bad_questions_are_refused(void **state) {
    Daemon *daemon = *state;
    expect_problem(422, "invalid_parameter", "id, degree or", http_get(daemon, PEOPLE "table?order=role"));
    expect_problem(422, "invalid_parameter", "needs a number", http_get(daemon, PEOPLE "table?min=age:nan"));
    expect_problem(422, "invalid_parameter", "max=year", http_get(daemon, PEOPLE "table?max=age"));
    expect_problem(422, "invalid_parameter", "\"by\"", http_get(daemon, "/v1/jobs/%ld/table?role=0", galaxy));
    expect_problem(422, "invalid_parameter", "\"by\"",
                   http_get(daemon, "/v1/jobs/%ld/crosstab?attribute=kind&rows=role", galaxy));
    const char *const unknown[] = {"table?where=size:1", "table?order=attribute:size", "roles/crosstab?attribute=size"};
    for (size_t i = 0; i < COUNT_OF(unknown); i++) {
        const Reply *reply = http_get(daemon, PEOPLE "%s", unknown[i]);
        assert_true(reply->status >= 400 && reply->status < 500 && strstr(reply->body, "size"));
    }
}

static void groups_are_those_of_the_jobs(void **state) {
    Daemon *daemon = *state;
    const json_t *paths = get_items(daemon, "/v1/jobs/%ld/membership", galaxy);
    const json_t *cast = get_items(daemon, "/v1/jobs/%ld/roles?count=2", roles);
    for (int community = 0; community < 2; community++) {
        const json_t *rows =
            get_items(daemon, "/v1/jobs/%ld/table?by=latest&count=2&community=%d&order=-community", galaxy, community);
        assert_int_equal(json_array_size(rows),
                         json_array_size(get_items(daemon, "/v1/jobs/%ld/membership?community=%d", galaxy, community)));
        json_int_t before = INT_MAX;
        for (size_t i = 0; i < json_array_size(rows); i++) {
            const json_t *row = json_array_get(rows, i);
            size_t vertex = strtoul(json_get_string(row, "id"), NULL, 10);
            const json_t *path = json_object_get(json_array_get(paths, vertex), "path");
            assert_in_range(json_get_integer(row, "community"), 1, before);
            before = json_integer_value(json_array_get(path, MIN((size_t)community, json_array_size(path) - 1)));
            assert_int_equal(json_get_integer(row, "community"), before);
            assert_int_equal(json_get_integer(row, "role"), json_get_integer(json_array_get(cast, vertex), "role"));
        }
    }
    assert_true(json_equal(get_json(daemon, "/v1/jobs/%ld/table?role=1&fields=id,role", roles),
                           get_json(daemon, "/v1/jobs/%ld/roles?role=1&fields=id,role", roles)));
}

// The filter that leads from a column to its vertices. The column of other values has none.
static bool filter_of(const json_t *column, const char *attribute, char *out, size_t room) {
    const char *value = json_get_string(column, "value");
    if (json_has(column, "min")) {
        snprintf(out, room, "min=%s:%g&max=%s:%g", attribute, json_get_number(column, "min"), attribute,
                 json_get_number(column, "max"));
    } else {
        snprintf(out, room, "where=%s:%s", attribute, value ? value : "");
    }
    return strcmp(json_get_string(column, "kind"), "other") != 0;
}

static void expect_cells(Daemon *daemon, const char *attribute, const char *group, const char *kinds) {
    const json_t *cross =
        get_json(daemon, "/v1/jobs/%ld/crosstab?attribute=%s&rows=%s&by=%ld&values=3&groups=2&min_degree=3", galaxy,
                 attribute, group, roles);
    const json_t *columns = json_object_get(cross, "columns"), *rows = json_object_get(cross, "rows");
    assert_int_equal(json_array_size(rows), 2);
    assert_int_equal(json_array_size(columns), strlen(kinds));
    assert_true(json_get_integer(json_array_get(rows, 0), "size") >= json_get_integer(json_array_get(rows, 1), "size"));
    json_int_t vertices = 0;
    for (size_t i = 0; kinds[i]; i++) {
        const json_t *column = json_array_get(columns, i), *row = json_array_get(rows, i % 2);
        char filter[64];
        assert_int_equal(json_get_string(column, "kind")[0], kinds[i]);
        vertices += json_get_integer(column, "count");
        if (filter_of(column, attribute, filter, sizeof filter)) {
            const json_t *table = get_json(daemon, "/v1/jobs/%ld/table?by=%ld&min_degree=3&limit=0&%s&%s=%ld", galaxy,
                                           roles, filter, group, json_get_integer(row, "group"));
            assert_int_equal(json_integer_value(json_array_get(json_object_get(row, "counts"), i)),
                             json_get_integer(table, "total"));
        }
    }
    assert_int_equal(vertices, json_get_integer(cross, "vertices"));
    assert_int_equal(vertices,
                     json_get_integer(get_json(daemon, "/v1/graphs/tree/table?min_degree=3&limit=0"), "total"));
}

static void each_cell_counts_what_its_filters_keep(void **state) {
    expect_cells(*state, "kind", "community", "vvvom");
    expect_cells(*state, "score", "role", "vrrm"); // half of the scores are 0
}

static void numbers_come_in_order(void **state) {
    assert_string_equal(
        expect(200, http_get(*state, PEOPLE "roles/crosstab?attribute=age&values=2&ranges=false"))->body,
        "{\"vertices\":6,\"groups\":1,\"distinct\":4,\"columns\":["
        "{\"kind\":\"value\",\"value\":\"-2\",\"min\":-2.0,\"max\":-2.0,\"count\":1},"
        "{\"kind\":\"value\",\"value\":\"10\",\"min\":10.0,\"max\":10.0,\"count\":2},"
        "{\"kind\":\"other\",\"count\":2},{\"kind\":\"missing\",\"count\":1}],"
        "\"rows\":[{\"group\":0,\"size\":6,\"counts\":[1,2,2,1]}]}\n");
    assert_string_equal(expect(200, http_get(*state, PEOPLE "roles/crosstab?attribute=age&q=nobody"))->body,
                        "{\"vertices\":0,\"groups\":0,\"distinct\":0,\"columns\":[],\"rows\":[]}\n");
}

static void a_graph_needs_no_job_to_describe_itself(void **state) {
    Daemon *daemon = *state;
    assert_true(json_equal(json_array_get(get_items(daemon, PEOPLE "vertices?offset=1"), 0),
                           get_json(daemon, PEOPLE "vertex?id=b")));
    assert_true(json_equal(get_json(daemon, "/v1/graphs/tree/makeup?attributes=kind"),
                           get_json(daemon, "/v1/jobs/%ld/makeup?community=0&attributes=kind", galaxy)));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rows_sort_with_the_missing_last_and_equals_by_id),
        cmocka_unit_test(filters_combine),
        cmocka_unit_test(bad_questions_are_refused),
        cmocka_unit_test(groups_are_those_of_the_jobs),
        cmocka_unit_test(each_cell_counts_what_its_filters_keep),
        cmocka_unit_test(numbers_come_in_order),
        cmocka_unit_test(a_graph_needs_no_job_to_describe_itself),
    };
    return cmocka_run_group_tests(tests, setup, daemon_teardown);
}
