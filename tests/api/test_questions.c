// Ambiguous files, dry runs, two-mode graphs, and changes to attributes.
#include "tests/support/daemon.h"

#include <stdio.h>
#include <stdlib.h>

#define http_patch(daemon, text, ...) http(daemon, (Call){.method = "PATCH", .body = (text)}, __VA_ARGS__)
#define RATINGS "userId,movieId,rating\n1,1,5\n1,2,3\n2,1,4\n2,3,2\n3,2,1\n3,3,1\n"

static void expect_member(const json_t *object, const char *name, const char *expected) {
    char *text = json_dumps(json_object_get(object, name), JSON_COMPACT | JSON_ENCODE_ANY);
    require(text);
    assert_string_equal(text, expected);
    free(text);
}

static void expect_body(const Reply *reply, const char *expected) {
    assert_string_equal(expect(200, reply)->body, expected);
}

static void a_question_has_choices_and_a_preview(void **state) {
    Daemon *daemon = *state;
    const char *file = "from,to,km\na,b,2\nb,c,7\n";
    const Reply *asked =
        expect_problem(422, "ambiguous_file", "weight=km", http_put(daemon, file, "/v1/graphs/q?directed=true"));
    expect_member(asked->json, "choices",
                  "[{\"label\":\"The weights are in km\",\"options\":{\"weight\":\"km\",\"directed\":\"true\"}},"
                  "{\"label\":\"Every row counts 1\",\"options\":{\"weight\":\"none\",\"directed\":\"true\"}}]");
    expect_member(asked->json, "preview", "[[\"from\",\"to\",\"km\"],[\"a\",\"b\",\"2\"],[\"b\",\"c\",\"7\"]]");
    expect(404, http_get(daemon, "/v1/graphs/q"));
    const Reply *broken = expect_problem(422, "malformed_file", "no target",
                                         http_put(daemon, "from,to,km\na,b,2\nb,,7\n", "/v1/graphs/q"));
    assert_false(json_has(broken->json, "choices"));
}

static void run_prints_the_choices_as_flags(void **state) {
    Daemon *daemon = *state;
    const char *command =
        "cd %s && printf \"id,x\\n1,y\\n\" >t.csv && printf \"%s\" | %s run - --type gne --out out %s 2>&1";
    const Reply *ran = shell(daemon, command, daemon->folder, "from,to,it's\\na,b,2\\nb,c,7\\n", daemon_program(), "");
    require(ran->status == 1 && strstr(ran->body, "\n    --weight 'it'\\''s'\n") &&
            strstr(ran->body, "\n    --weight none\n"));
    ran =
        shell(daemon, command, daemon->folder, "1 1\\n2 1\\n", daemon_program(), "--two-mode true --attributes t.csv");
    require(ran->status == 1 && strstr(ran->body, "\n    --attributes-side b\n"));
    ran = shell(daemon, command, daemon->folder, "1 1\\n2 1\\n", daemon_program(),
                "--two-mode true --attributes t.csv --attributes-side b --show side,x");
    require(ran->status == 0 &&
            strstr(shell(daemon, "grep b:1 %s/out/membership.csv", daemon->folder)->body, ",b,y\n"));
}

static void a_dry_run_replies_as_the_upload_would(void **state) {
    Daemon *daemon = *state;
    json_t *tried = expect(200, http_put(daemon, RATINGS, "/v1/graphs/dry?dry_run=true"))->json;
    expect(404, http_get(daemon, "/v1/graphs/dry"));
    expect_member(json_array_get(json_object_get(tried, "first_edges"), 0), "target", "\"b:1\"");
    assert_int_equal(json_array_size(json_object_get(tried, "preview")), 7);
    const char *name = NULL;
    json_t *value = NULL, *stored = upload(daemon, "dry", RATINGS);
    json_object_foreach(stored, name, value) {
        assert_true(strstr(name, "ed_at") || json_equal(value, json_object_get(tried, name)));
    }
    expect_member(expect(200, http_put(daemon, RATINGS, "/v1/graphs/dry?dry_run=true"))->json, "attributes",
                  "[\"side\"]");
    expect(409, http_put(daemon, "a b\n", "/v1/graphs/dry?dry_run=true"));
}

static void expect_similar(Daemon *daemon, long job, const char *query, const char *ids) {
    expect(200, http_get(daemon, "/v1/jobs/%ld/similar?id=a:1&%s", job, query));
    assert_string_equal(
        shell(daemon,
              "curl -s --noproxy '*' '%s/v1/jobs/%ld/similar.csv?id=a:1&fields=id&%s' | sed 1d | LC_ALL=C sort | xargs",
              daemon->url, job, query)
            ->body,
        ids);
}

static void sides_are_kept_apart(void **state) {
    Daemon *daemon = *state;
    upload(daemon, "two", RATINGS);
    const char *titles = "id,side,dc:kind\n1,left,x:y\n3,right,x:y\n";
    const Reply *asked =
        expect_problem(422, "ambiguous_file", "side=", http_put(daemon, titles, "/v1/graphs/two/attributes"));
    assert_int_equal(json_array_size(json_object_get(asked->json, "choices")), 2);
    expect(200, http_put(daemon, titles, "/v1/graphs/two/attributes?side=b"));
    expect_body(http_get(daemon, "/v1/graphs/two/vertices.csv?offset=2&limit=2"),
                "id,side,side_2,dc:kind\na:3,a,,\nb:1,b,left,x:y\n");
    expect(409, http_delete(daemon, "/v1/graphs/two/attributes/side"));

    long job = run_job(daemon, "two", "gne", "{}");
    expect_similar(daemon, job, "k=9", "a:2 a:3\n");
    expect_similar(daemon, job, "both_sides=true", "a:2 a:3 b:1 b:2 b:3\n");
    expect_similar(daemon, job, "where=side:b&exclude=neighbors", "b:3\n");
    expect_similar(daemon, job, "where=dc:kind:x:y", "b:1 b:3\n");
    expect_similar(daemon, job, "where=side_2:", "a:2 a:3 b:2\n");
    expect_problem(422, "invalid_parameter", "no attribute",
                   http_get(daemon, "/v1/jobs/%ld/similar?id=a:1&where=hue:red", job));
    expect_problem(422, "invalid_parameter", "where=", http_get(daemon, "/v1/jobs/%ld/similar?id=a:1&where=side", job));
}

static void attributes_lose_nothing(void **state) {
    Daemon *daemon = *state;
    upload(daemon, "kept", "a b\nb c\n");
    expect(200, http_put(daemon, "id,x,y/z\na,1,p\nb,2,q\n", "/v1/graphs/kept/attributes"));
    expect_problem(422, "malformed_file", "such as 'A', and the graph has ids such as 'a'",
                   http_put(daemon, "id,x\nA,9\n", "/v1/graphs/kept/attributes"));
    expect(200, http_patch(daemon, "id,x,w\nb,,u\nc,3,\n", "/v1/graphs/kept/attributes"));
    expect_body(http_get(daemon, "/v1/graphs/kept/vertices.csv"), "id,x,y/z,w\na,1,p,\nb,,q,u\nc,3,,\n");
    expect(204, http_delete(daemon, "/v1/graphs/kept/attributes/y%%2Fz"));
    expect(404, http_delete(daemon, "/v1/graphs/kept/attributes/y%%2Fz"));
    expect_body(http_get(daemon, "/v1/graphs/kept/vertices.csv?limit=1"), "id,x,w\na,1,\n");
}

static void patches_at_once_all_count(void **state) {
    Daemon *daemon = *state;
    upload(daemon, "raced", "1 2\n3 4\n5 6\n7 8\n");
    shell(daemon,
          "for i in 1 2 3 4 5 6 7 8; do printf 'id,x\\n%%s,v\\n' $i | curl -s --noproxy '*' -X PATCH --data-binary @- "
          "%s/v1/graphs/raced/attributes & done; wait",
          daemon->url);
    expect_body(http_get(daemon, "/v1/graphs/raced/vertices.csv?fields=x"), "x\nv\nv\nv\nv\nv\nv\nv\nv\n");
}

// Columns c<first> and on, with a value for vertices 7 and 9 only.
static const Reply *put_columns(Daemon *daemon, const char *graph, int first, int count) {
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    for (int row = 0; row < 3; row++) {
        fputs(row == 0 ? "id" : row == 1 ? "\n7" : "\n9", out);
        for (int column = first; column < first + count; column++) {
            fprintf(out, row == 0 ? ",c%d" : row == 1 ? ",%d" : ",nine%d", column);
        }
    }
    fclose(out);
    const Reply *reply = http_put(daemon, text, "/v1/graphs/%s/attributes", graph);
    free(text);
    return reply;
}

static void sparse_columns_cost_what_they_hold(void **state) {
    (void)state;
    enum { COLUMNS = 200 }; // of 50,000 vertices each, their offsets alone would not fit
    Daemon *daemon = daemon_start(LIST("--memory", "64M"));
    generate(daemon, "wide", "{\"model\": \"hierarchical\", \"vertices\": 50000, \"branching\": [2], \"degree\": 2}");
    expect(200, put_columns(daemon, "wide", 0, COLUMNS));
    expect_member(json_object_get(json_array_get(get_items(daemon, "/v1/graphs/wide/vertices?offset=9&limit=1"), 0),
                                  "attributes"),
                  "c199", "\"nine199\"");
    expect_body(http_get(daemon, "/v1/graphs/wide/search.csv?q=NINE199"), "id,attribute,value\n9,c199,nine199\n");
    daemon_free(daemon);
}

static void sparse_columns_serve_like_any(void **state) {
    Daemon *daemon = *state;
    upload(daemon, "few", "0 1\n1 2\n2 3\n3 4\n4 5\n5 6\n6 7\n7 8\n8 9\n9 10\n10 11\n11 12\n");
    expect(200, put_columns(daemon, "few", 0, 20));
    long job = run_job(daemon, "few", "gne", "{\"hierarchy\": [\"c3\"]}");
    const json_t *counted =
        json_object_get(json_array_get(get_items(daemon, "/v1/jobs/%ld/makeup?community=0", job), 0), "attributes");
    assert_int_equal(json_object_size(counted), 16);
    expect_member(
        counted, "c3",
        "{\"distinct\":2,\"missing\":11,\"top\":[{\"value\":\"3\",\"count\":1},{\"value\":\"nine3\",\"count\":1}]}");
    require(strstr(expect(200, http_get(daemon, "/v1/jobs/%ld/communities.csv", job))->body, "nine3"));
    require(strstr(expect(200, http_get(daemon, "/v1/jobs/%ld/graph.gexf", job))->body, "value=\"nine19\""));
    require(strstr(expect(200, http_get(daemon, "/v1/jobs/%ld/plot.svg?label=c5", job))->body, "nine5"));
    expect(200, http_patch(daemon, "id,c0\n7,\n9,\n", "/v1/graphs/few/attributes"));
    expect_body(http_get(daemon, "/v1/graphs/few/vertices.csv?attributes=c0,c1&offset=7&limit=1"), "id,c0,c1\n7,,1\n");
    expect_problem(422, "limit_exceeded", "4097 attributes", put_columns(daemon, "few", 20, 4077));
    assert_int_equal(json_array_size(json_object_get(get_json(daemon, "/v1/graphs/few"), "attributes")), 20);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_question_has_choices_and_a_preview),
        cmocka_unit_test(run_prints_the_choices_as_flags),
        cmocka_unit_test(a_dry_run_replies_as_the_upload_would),
        cmocka_unit_test(sides_are_kept_apart),
        cmocka_unit_test(attributes_lose_nothing),
        cmocka_unit_test(patches_at_once_all_count),
        cmocka_unit_test(sparse_columns_cost_what_they_hold),
        cmocka_unit_test(sparse_columns_serve_like_any),
    };
    return cmocka_run_group_tests(tests, daemon_setup, daemon_teardown);
}
