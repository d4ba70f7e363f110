// HTTP as its standards have it.
#include "tests/support/samples.h"

#include <stdio.h>
#include <stdlib.h>

#define WITH_HEADERS(verb, ...) ((Call){.method = (verb), .headers = LIST(__VA_ARGS__)})

// All that comes back for a request and a second one behind it.
static const char *followed_by_another(Daemon *daemon, const char *line, const char *header) {
    char text[512];
    snprintf(text, sizeof text, "%s HTTP/1.1\r\nHost: localhost\r\n%s\r\n\r\nGET /livez HTTP/1.0\r\n\r\n", line,
             header);
    int connection = raw_connect(daemon);
    raw_send(connection, text);
    return raw_receive(daemon, connection)->body;
}

static void a_reply_without_a_body_has_none_and_no_false_length(void **state) {
    Daemon *daemon = *state;
    char *path = path_file(20000);
    upload(daemon, "long", path);
    free(path);
    const Reply *page = http_get(daemon, "/v1/graphs/long/edges?limit=9");
    char held[128];
    snprintf(held, sizeof held, "If-None-Match: \"other\"\r\nIf-None-Match: W/%s", reply_header(page, "ETag"));
    const char *const lines[][2] = {{"HEAD /v1/graphs/long/edges", "Accept: */*"}, {"GET /v1/graphs/long/edges", held}};
    for (size_t i = 0; i < COUNT_OF(lines); i++) {
        const char *all = followed_by_another(daemon, lines[i][0], lines[i][1]);
        require(strstr(all, i ? " 304 " : " 200 ") && strstr(all, "Connection: close") &&
                !strstr(all, "Content-Length"));
        assert_string_equal(strstr(all, "\r\n\r\n"), "\r\n\r\n");
    }
    const char *all = followed_by_another(daemon, "GET /v1/graphs/long/edges?limit=9", held);
    require(strstr(all, " 304 ") && strstr(all, "\r\n\r\nHTTP/1.1 200"));
    assert_int_equal(strtol(strstr(all, "Content-Length:") + strlen("Content-Length:"), NULL, 10), page->size);
    assert_string_equal(reply_header(expect(405, http_delete(daemon, "/livez")), "Allow"), "GET, HEAD");
}

static void conditions_guard_reads_and_changes(void **state) {
    Daemon *daemon = *state;
    Call create = {"PUT", TWO_TRIANGLES, 0, LIST("If-None-Match: *")};
    expect(412, http(daemon, (Call){"PUT", TWO_TRIANGLES, 0, LIST("If-Match: *")}, "/v1/graphs/kept"));
    expect(201, http(daemon, create, "/v1/graphs/kept"));
    expect_problem(412, "precondition_failed", "exists", http(daemon, create, "/v1/graphs/kept"));
    long job = run_job(daemon, "kept", "gne", "{}");
    Call wrong = WITH_HEADERS("DELETE", "If-Match: \"no\"");
    expect_problem(412, "precondition_failed", "no ETag", http(daemon, wrong, "/v1/jobs/%ld", job));
    expect(412, http(daemon, wrong, "/v1/graphs/kept?cascade=true"));
    expect(404, http(daemon, wrong, "/v1/jobs/999"));

    const char *etag = reply_header(http_get(daemon, "/v1/jobs/%ld/map", job), "ETag");
    char strong[128];
    char weak[128];
    snprintf(strong, sizeof strong, "If-Match: \"no\", %s", etag);
    snprintf(weak, sizeof weak, "If-Match: W/%s", etag);
    expect(200, http(daemon, WITH_HEADERS("GET", strong), "/v1/jobs/%ld/map", job));
    expect(412, http(daemon, WITH_HEADERS("GET", weak), "/v1/jobs/%ld/map", job));
    expect(204, http(daemon, WITH_HEADERS("DELETE", "If-Match: *"), "/v1/graphs/kept?cascade=true"));
}

static void only_a_valid_preference_waits(void **state) {
    Daemon *daemon = *state;
    upload(daemon, "waited", TWO_TRIANGLES);
    const struct {
        const char *const *headers;
        long status;
    } cases[] = {
        {LIST("Prefer: wait=\"600\""), 200},
        {LIST("Prefer: respond-async, WAIT = 600 ; x=y"), 200},
        {LIST("Prefer: nowait=0", "Prefer: wait=600"), 200},
        {LIST("Prefer: wait=-1"), 202},
        {LIST("Prefer: nowait=600"), 202},
        {LIST("Prefer: wait=600s"), 202},
        {LIST("Prefer: wait=0, wait=600"), 202},
        {LIST("Prefer: note=\"a\\\", wait=600, b\"; wait=600"), 202},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Call call = {"POST", "{\"graph\": \"waited\", \"type\": \"gne\"}", 0, cases[i].headers};
        expect(cases[i].status, http(daemon, call, "/v1/jobs"));
    }
}

static const Reply *put_form(Daemon *daemon, const char *before, const char *file, const char *after) {
    char *form = NULL;
    require(asprintf(&form, "%s%s%s", before, file, after) > 0);
    Call call = {"PUT", form, 0, LIST("Content-Type: multipart/form-data; Boundary=\"a; b\"; charset=utf-8")};
    const Reply *reply = http(daemon, call, "/v1/graphs/form");
    free(form);
    return reply;
}

// A 200 says that the very same graph was read.
static void every_valid_form_gives_its_file(void **state) {
    Daemon *daemon = *state;
    const char *plain = "--a; b\r\nContent-Disposition: form-data; name=file\r\n\r\n";
    const char *rich = "preamble\r\n--a; b \r\nContent-Type: text/plain\r\n"
                       "content-disposition: form-data; filename=\"x; name=y\"; name=\"file\"\r\n\r\n";
    char *file = path_file(6768); // with `plain`, it ends just short of the parser's window
    upload(daemon, "form", file);
    expect(200, put_form(daemon, rich, file, "\r\n--a; b--\r\nan epilogue\r\n"));
    char end[64];
    for (int padding = 0; padding < 40; padding++) {
        snprintf(end, sizeof end, "%*s\r\n--a; b--", padding, "");
        expect(200, put_form(daemon, plain, file, end));
    }
    expect_problem(400, "bad_request", "whole", put_form(daemon, plain, file, "\r\n--a; b"));
    expect_problem(400, "bad_request", "whole", put_form(daemon, "--a; b\r\n", file, "\r\n--a; b--"));
    expect_problem(400, "bad_request", "one part", put_form(daemon, plain, "\r\n", plain));
    free(file);
}

static void a_piece_is_not_taken_for_the_whole(void **state) {
    Daemon *daemon = *state;
    Call piece = {"PUT", "a b\n", 0, LIST("Content-Range: bytes 0-3/8")};
    expect_problem(400, "bad_request", "Content-Range", http(daemon, piece, "/v1/graphs/piece"));
    upload(daemon, "piece", TWO_TRIANGLES);
    expect_problem(400, "bad_request", "Content-Range", http(daemon, piece, "/v1/graphs/piece/attributes"));
}

static void an_event_source_is_told_to_stop(void **state) {
    Daemon *daemon = *state;
    upload(daemon, "followed", TWO_TRIANGLES);
    long id = run_job(daemon, "followed", "gne", "{}");
    const Reply *last = expect(200, http(daemon, WITH_HEADERS("GET", "Last-Event-ID: 3"), "/v1/jobs/%ld/events", id));
    require(strstr(last->body, "id: end\ndata: {") == last->body);
    expect(204, http(daemon, WITH_HEADERS("GET", "Last-Event-ID: end"), "/v1/jobs/%ld/events", id));
    expect(404, http(daemon, WITH_HEADERS("GET", "Last-Event-ID: end"), "/v1/jobs/999/events"));
}

static void blanks_around_a_key_are_no_part_of_it(void **state) {
    (void)state;
    Daemon *daemon = daemon_start(LIST("--api-key", "secret"));
    expect(200, http(daemon, WITH_HEADERS("GET", "Authorization: Bearer  secret \t"), "/v1/jobs"));
    expect(401, http(daemon, WITH_HEADERS("GET", "Authorization: Bearer secret x"), "/v1/jobs"));
    expect(401, http(daemon, WITH_HEADERS("GET", "Authorization: Bearer secretsecret"), "/v1/jobs"));
    daemon_free(daemon);
}

static void json_bodies_obey_the_budget(void **state) {
    (void)state;
    Daemon *daemon = daemon_start(LIST("--memory", "64M"));
    const Reply *objects = shell(daemon, "printf '['; yes '{},' | head -n 340000 | tr -d '\\n'; printf '{}]'");
    expect_problem(413, "out_of_memory", "64 MiB", http_post(daemon, objects->body, "/v1/jobs"));
    const Reply *ids = shell(daemon, "printf '{\"x\": ['; seq -s, 100000; printf ']}'");
    expect_problem(422, "invalid_parameter", "\"x\"", http_post(daemon, ids->body, "/v1/jobs"));
    assert_true(metric(daemon, "orrery_memory_used_bytes") == 0);
    daemon_free(daemon);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_reply_without_a_body_has_none_and_no_false_length),
        cmocka_unit_test(conditions_guard_reads_and_changes),
        cmocka_unit_test(only_a_valid_preference_waits),
        cmocka_unit_test(every_valid_form_gives_its_file),
        cmocka_unit_test(a_piece_is_not_taken_for_the_whole),
        cmocka_unit_test(an_event_source_is_told_to_stop),
        cmocka_unit_test(blanks_around_a_key_are_no_part_of_it),
        cmocka_unit_test(json_bodies_obey_the_budget),
    };
    return cmocka_run_group_tests(tests, daemon_setup, daemon_teardown);
}
