// The forms of a table, paging, and users' text in each.
#include "tests/support/samples.h"

#include <stdio.h>
#include <stdlib.h>

enum { VERTICES = 5000, DIMENSIONS = 64, NPY_HEAD = 128 };

// More than one stored chunk, and many pieces of a stream.
static int setup(void **state) {
    daemon_setup(state);
    generate(*state, "g", "{\"model\": \"hierarchical\", \"vertices\": 5000, \"degree\": 6}");
    run_job(*state, "g", "gne", "{}");
    return 0;
}

static void check_forms_agree(Daemon *daemon, const char *table, size_t value_bytes) {
    const json_t *items = get_items(daemon, "/v1/graphs/g/gne/%s", table);
    const Reply *npy = expect(200, http_get(daemon, "/v1/graphs/g/gne/%s.npy", table));
    char *csv = strchr(expect(200, http_get(daemon, "/v1/graphs/g/gne/%s.csv", table))->body, '\n');
    char *txt = expect(200, http_get(daemon, "/v1/graphs/g/gne/%s.txt", table))->body;
    assert_int_equal(npy->size, NPY_HEAD + (size_t)VERTICES * DIMENSIONS * value_bytes);
    assert_memory_equal(npy->body, "\x93NUMPY\1\0\x76\0", 10);
    require(strstr(npy->body + 10, "'shape': (5000, 64)") && strstr(npy->body + 10, value_bytes == 4 ? "<f4" : "<f8"));
    assert_int_equal(strtol(txt, &txt, 10), VERTICES);
    assert_int_equal(strtol(txt, &txt, 10), DIMENSIONS);
    for (long row = 0; row < VERTICES; row++) {
        const json_t *item = json_array_get(items, (size_t)row);
        require(strtol(json_get_string(item, "id"), NULL, 10) == row);
        require(strtol(csv, &csv, 10) == row && strtol(txt, &txt, 10) == row);
        for (long i = 0; i < DIMENSIONS; i++) {
            double printed = json_number_value(json_array_get(json_object_get(item, "vector"), (size_t)i));
            const void *stored = npy->body + NPY_HEAD + (size_t)(row * DIMENSIONS + i) * value_bytes;
            require(value_bytes == 4 ? (float)printed == *(const float *)stored : printed == *(const double *)stored);
            require(strtod(csv + 1, &csv) == printed && strtod(txt, &txt) == printed);
        }
    }
}

static void every_form_holds_the_same_numbers(void **state) {
    check_forms_agree(*state, "features", sizeof(float));
    check_forms_agree(*state, "embedding", sizeof(double));
}

static void pages_are_slices_of_the_whole(void **state) {
    Daemon *daemon = *state;
    const char *const tables[] = {"/gne/membership", "/edges", "/gne/map", "/vertices"};
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        const json_t *whole = get_items(daemon, "/v1/graphs/g%s", tables[i]);
        const json_t *page = get_json(daemon, "/v1/graphs/g%s?offset=4321&limit=2", tables[i]);
        assert_int_equal(json_get_integer(page, "total"), json_array_size(whole));
        assert_int_equal(json_array_size(json_object_get(page, "items")), 2);
        assert_true(json_equal(json_array_get(json_object_get(page, "items"), 1), json_array_get(whole, 4322)));
        assert_int_equal(json_array_size(get_items(daemon, "/v1/graphs/g%s?offset=99999999", tables[i])), 0);
    }
    expect(422, http_get(daemon, "/v1/graphs/g/edges?limit=-1"));
}

static void fields_and_attributes_choose_the_columns(void **state) {
    Daemon *daemon = *state;
    assert_string_equal(http_get(daemon, "/v1/graphs/g/gne/communities?fields=disc,id&limit=1&level=0")->body,
                        "{\"total\":1,\"items\":[\n{\"id\":0,\"disc\":{\"x\":0,\"y\":0,\"r\":1}}\n]}\n");
    assert_string_equal(http_get(daemon, "/v1/graphs/g/gne/map.csv?limit=0&attributes=level2,level1")->body,
                        "id,x,y,level2,level1\n");
    assert_string_equal(http_get(daemon, "/v1/graphs/g/gne/map.csv?limit=0&attributes=level1&fields=id")->body,
                        "id,level1\n");
    assert_non_null(strstr(http_get(daemon, "/v1/graphs/g/gne/membership.csv?limit=0&attributes=level1")->body,
                           ",attributes_level1\n"));
    expect_problem(422, "invalid_parameter", "id, vector", http_get(daemon, "/v1/graphs/g/gne/map?fields=name"));
    expect_problem(422, "invalid_parameter", "\"name\"", http_get(daemon, "/v1/graphs/g/gne/map?attributes=name"));
    expect(422, http_get(daemon, "/v1/graphs/g/gne/map.npy?fields=id"));
    expect(404, http_get(daemon, "/v1/graphs/g/gne/membership.npy"));
}

static void a_missing_value_alone_in_its_row_is_not_a_blank_line(void **state) {
    assert_string_equal(http_get(*state, "/v1/graphs/g/gne/communities.csv?fields=parent&limit=2")->body,
                        "parent\n\"\"\n0\n");
    assert_string_equal(http_get(*state, "/v1/graphs/g/gne/communities.csv?fields=parent,label&limit=1")->body,
                        "parent,label\n,\n");
}

static const Reply *revalidate(Daemon *daemon, const Reply *earlier, const char *path) {
    char header[256];
    snprintf(header, sizeof header, "If-None-Match: %s", reply_header(earlier, "ETag"));
    return http(daemon, (Call){"GET", .headers = LIST(header)}, "%s", path);
}

static void an_etag_changes_only_with_what_is_shown(void **state) {
    Daemon *daemon = *state;
    const char *plain = "/v1/graphs/g/gne/map";
    const char *labelled = "/v1/graphs/g/gne/map?attributes=level1";
    const Reply *first_plain = http_get(daemon, "%s", plain);
    const Reply *first_labelled = http_get(daemon, "%s", labelled);
    expect(304, revalidate(daemon, first_labelled, labelled));
    expect(200, http_put(daemon, "id,level1\n0,x\n", "/v1/graphs/g/attributes"));
    expect(200, revalidate(daemon, first_labelled, labelled));
    expect(304, revalidate(daemon, first_plain, plain));
    run_job(daemon, "g", "gne", "{\"outputs\": [\"map\"], \"seed\": 1}");
    expect(200, revalidate(daemon, first_plain, plain));
    expect_problem(404, "not_found", "outputs", http_get(daemon, "/v1/graphs/g/gne/features"));
}

static void users_text_stays_text(void **state) {
    Daemon *daemon = *state;
    upload(daemon, "text",
           "{\"edges\": [[\"=1+1\", \"-2.5e3\"], [\"@ann\", \"@SUM(A1)\"], [\"+x\", \"a,\\\"b\\\"\"],"
           " [\"c\\nd\", \"e f%20\"], [\"g;=1\", \"\\u00e9\"]]}");
    assert_string_equal(
        http_get(daemon, "/v1/graphs/text/vertices.csv")->body,
        "id\n'+x\n-2.5e3\n'=1+1\n'@SUM(A1)\n@ann\n\"a,\"\"b\"\"\"\n\"c\nd\"\ne f%20\n\"g;=1\"\n\xc3\xa9\n");
    assert_string_equal(http_get(daemon, "/v1/graphs/text/vertices.csv?raw=true&limit=3")->body,
                        "id\n+x\n-2.5e3\n=1+1\n");
    item_with_id(get_items(daemon, "/v1/graphs/text/vertices"), "c\nd");
    expect(200, http_put(daemon, "id,=cmd\n@ann,-x\n", "/v1/graphs/text/attributes"));
    assert_string_equal(http_get(daemon, "/v1/graphs/text/vertices.csv?offset=4&limit=1")->body,
                        "id,'=cmd\n@ann,'-x\n");

    long job = run_job(daemon, "text", "gne", "{\"dimensions\": 2}");
    const char *words = http_get(daemon, "/v1/jobs/%ld/features.txt", job)->body;
    require(strstr(words, "\nc%0Ad ") && strstr(words, "\ne%20f%2520 "));
    assert_string_equal(json_get_string(get_json(daemon, "/v1/jobs/%ld/vertex?id=%%3D1%%2B1", job), "id"), "=1+1");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_form_holds_the_same_numbers),
        cmocka_unit_test(pages_are_slices_of_the_whole),
        cmocka_unit_test(fields_and_attributes_choose_the_columns),
        cmocka_unit_test(a_missing_value_alone_in_its_row_is_not_a_blank_line),
        cmocka_unit_test(an_etag_changes_only_with_what_is_shown),
        cmocka_unit_test(users_text_stays_text),
    };
    return cmocka_run_group_tests(tests, setup, daemon_teardown);
}
