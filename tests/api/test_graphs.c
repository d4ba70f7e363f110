#include "tests/support/samples.h"

#include <stdio.h>
#include <unistd.h>

static void an_upload_is_described_listed_and_deleted(void **state) {
    Daemon *daemon = *state;
    const Reply *made = expect(201, http_put(daemon, "source,target,weight\nb,a,2.5\na,a,1\nc,d,0\n", "/v1/graphs/g"));
    assert_string_equal(reply_header(made, "Location"), "/v1/graphs/g");
    require(json_get_integer(made->json, "vertices") == 4 && json_get_integer(made->json, "edges") == 2);
    require(json_get_integer(made->json, "components") == 3 && json_get_integer(made->json, "isolated") == 2);
    require(json_get_integer(made->json, "self_loops") == 1 && json_get_boolean(made->json, "weighted"));
    assert_false(json_has(made->json, "directed"));
    assert_true(json_equal(get_json(daemon, "/v1/graphs/g"), made->json));
    assert_true(json_equal(json_array_get(get_items(daemon, "/v1/graphs"), 0), made->json));
    assert_string_equal(http_get(daemon, "/v1/graphs/g/edges.csv")->body, "source,target,weight\na,a,1\nb,a,2.5\n");
    assert_string_equal(http_get(daemon, "/v1/graphs/g/neighbors.csv?id=a")->body, "id,out,in\na,1,1\nb,0,2.5\n");

    expect(204, http_delete(daemon, "/v1/graphs/g"));
    expect_problem(404, "not_found", "no graph named \"g\"", http_get(daemon, "/v1/graphs/g"));
    expect(404, http_delete(daemon, "/v1/graphs/g"));
}

static void a_name_keeps_its_graph(void **state) {
    Daemon *daemon = *state;
    upload(daemon, "same?directed=false", "a b\nb c\n");
    expect(200, http_put(daemon, "c,b\r\nb,a\r\n", "/v1/graphs/same?directed=false"));
    expect_problem(409, "conflict", "another graph", http_put(daemon, "a b\nb c\n", "/v1/graphs/same?directed=true"));
    expect(409, http_put(daemon, "a b\nb d\n", "/v1/graphs/same?directed=false"));
    assert_string_equal(http_get(daemon, "/v1/graphs/same/neighbors.csv?id=b")->body, "id,out,in\na,1,1\nc,1,1\n");
}

static void a_graph_with_jobs_goes_only_with_them(void **state) {
    Daemon *daemon = *state;
    upload(daemon, "used", TWO_TRIANGLES);
    long job = run_job(daemon, "used", "gne", "{}");
    expect_problem(409, "conflict", "cascade=true", http_delete(daemon, "/v1/graphs/used"));
    expect(204, http_delete(daemon, "/v1/graphs/used?cascade=true"));
    expect(404, http_get(daemon, "/v1/jobs/%ld", job));
    upload(daemon, "used", TWO_TRIANGLES);
    assert_true(run_job(daemon, "used", "gne", "{}") > job);
}

static void a_refused_upload_stores_nothing(void **state) {
    Daemon *daemon = *state;
    const Reply *bad = expect(422, http_put(daemon, "source,target,weight\na,b,1\nb,c,nan\n", "/v1/graphs/bad"));
    assert_int_equal(json_get_integer(bad->json, "line"), 3);
    expect(422, http_put(daemon, "", "/v1/graphs/bad"));
    expect_problem(400, "unknown_parameter", "\"direct\"", http_put(daemon, "a b\n", "/v1/graphs/bad?direct=true"));
    expect_problem(422, "invalid_parameter", "true or false", http_put(daemon, "a b\n", "/v1/graphs/bad?directed=si"));
    expect_problem(422, "invalid_parameter", "name", http_put(daemon, "a b\n", "/v1/graphs/a%%2Fb"));
    expect(400, http_put(daemon, "a b\n", "/v1/graphs/bad%%00"));

    int connection = raw_connect(daemon);
    raw_send(connection, "PUT /v1/graphs/bad HTTP/1.1\r\nHost: localhost\r\nContent-Length: 999\r\n\r\na b\nb c\n");
    close(connection);
    expect(404, http_get(daemon, "/v1/graphs/bad"));
}

#define PART(name) \
    "--cut\r\nContent-Disposition: form-data; name=\"" name "\"; filename=\"e.csv\"\r\n\r\na,b\nb,c\n\r\n"

static const Reply *put_form(Daemon *daemon, const char *form) {
    Call call = {"PUT", form, 0, LIST("Content-Type: multipart/form-data; boundary=cut; charset=utf-8")};
    return http(daemon, call, "/v1/graphs/form");
}

static void a_form_must_hold_one_whole_file(void **state) {
    Daemon *daemon = *state;
    expect_problem(400, "bad_request", "whole", put_form(daemon, PART("file")));
    expect_problem(400, "bad_request", "one part", put_form(daemon, PART("file") PART("file") "--cut--\r\n"));
    expect_problem(400, "unknown_parameter", "directed", put_form(daemon, PART("file") PART("directed") "--cut--\r\n"));
    assert_int_equal(json_get_integer(expect(201, put_form(daemon, PART("file") "--cut--\r\n"))->json, "edges"), 2);
}

static void attributes_add_and_replace_by_name(void **state) {
    Daemon *daemon = *state;
    upload(daemon, "people", "10 9\n9 100\n");
    assert_string_equal(http_get(daemon, "/v1/graphs/people/vertices?limit=1")->body,
                        "{\"total\":3,\"items\":[\n{\"id\":\"9\",\"attributes\":{}}\n]}\n");
    const json_t *added =
        expect(200, http_put(daemon, "id,team,age\n9,red,007\n10,blue,\n5,green,1\n", "/v1/graphs/people/attributes"))
            ->json;
    require(json_get_integer(added, "matched") == 2 && json_get_integer(added, "unknown_ids") == 1);
    expect(200, http_put(daemon, "id,town,team\n100,Oslo,gold\n", "/v1/graphs/people/attributes"));
    assert_string_equal(http_get(daemon, "/v1/graphs/people/vertices.csv")->body,
                        "id,team,age,town\n9,,007,\n10,,,\n100,gold,,Oslo\n");
    expect(404, http_put(daemon, "id,x\n1,2\n", "/v1/graphs/nobody/attributes"));
}

static void generators_fill_in_what_is_implied(void **state) {
    Daemon *daemon = *state;
    const json_t *graph = generate(daemon, "paper",
                                   "{\"model\": \"roles\", \"role_graph\": [[0, 1], [0, 0]], \"sizes\": [3, 4],"
                                   " \"p_in\": 1, \"p_out\": 0}");
    require(json_get_integer(graph, "vertices") == 7 && json_get_integer(graph, "edges") == 12);
    assert_string_equal(json_string_value(json_array_get(json_object_get(graph, "attributes"), 0)), "role");
    const char *const refused[][2] = {
        {"{\"model\": \"tree\"}", "hierarchical"},
        {"{\"model\": \"roles\", \"p_in\": 0.5}", "p_out"},
        {"{\"model\": \"roles\", \"sizes\": [1, 2], \"roles\": 3}", "sizes"},
        {"{\"model\": \"roles\", \"role_graph\": [[1, 0]]}", "square"},
        {"{\"model\": \"hierarchical\", \"depth\": 2}", "branching"},
    };
    for (size_t i = 0; i < COUNT_OF(refused); i++) {
        expect_problem(422, "invalid_parameter", refused[i][1],
                       http_post(daemon, refused[i][0], "/v1/graphs/no/generate"));
    }
    expect(404, http_get(daemon, "/v1/graphs/no"));
}

static void wrong_addresses_and_methods_are_explained(void **state) {
    Daemon *daemon = *state;
    expect_problem(404, "not_found", "/docs", http_get(daemon, "/v1/nothing"));
    const Reply *wrong = expect(405, http_post(daemon, "a b", "/v1/graphs/g"));
    assert_string_equal(reply_header(wrong, "Allow"), "GET, HEAD, PUT, DELETE");
    expect_problem(400, "bad_request", "twice", http_get(daemon, "/v1/graphs?limit=1&limit=2"));
    expect_problem(404, "not_found", "??", http_get(daemon, "/v1/graphs/%%ff%%fe"));
    assert_int_equal(expect(200, http(daemon, (Call){.method = "HEAD"}, "/livez"))->size, 0);
}

// The body is gathered into large writes, and must lose nothing at or beside their borders.
static void a_large_body_arrives_whole(void **state) {
    enum { ROW_BYTES = 16, ROWS_TO_A_WRITE = (256 << 10) / ROW_BYTES, MOST_ROWS = 2 * ROWS_TO_A_WRITE + 1 };
    static char file[MOST_ROWS * ROW_BYTES + 1];
    Daemon *daemon = *state;
    for (int rows = MOST_ROWS - 2; rows <= MOST_ROWS; rows++) {
        for (int row = 0; row < rows; row++) {
            snprintf(file + (size_t)row * ROW_BYTES, ROW_BYTES + 1, "%d,%d\n", 1000000 + row, 1000001 + row);
        }
        upload(daemon, "large?directed=true", file);
        const Reply *edges = http_get(daemon, "/v1/graphs/large/edges.csv?fields=source,target");
        require(strcmp(edges->body + strlen("source,target\n"), file) == 0);
        expect(204, http_delete(daemon, "/v1/graphs/large"));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_upload_is_described_listed_and_deleted),
        cmocka_unit_test(a_large_body_arrives_whole),
        cmocka_unit_test(a_name_keeps_its_graph),
        cmocka_unit_test(a_graph_with_jobs_goes_only_with_them),
        cmocka_unit_test(a_refused_upload_stores_nothing),
        cmocka_unit_test(a_form_must_hold_one_whole_file),
        cmocka_unit_test(attributes_add_and_replace_by_name),
        cmocka_unit_test(generators_fill_in_what_is_implied),
        cmocka_unit_test(wrong_addresses_and_methods_are_explained),
    };
    return cmocka_run_group_tests(tests, daemon_setup, daemon_teardown);
}
