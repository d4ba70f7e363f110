#include "tests/support/samples.h"

#include "server/api/routes.h"

#include <stdio.h>
#include <sys/stat.h>

#define DASHBOARD "https://dashboard.example"

static const Reply *get_with(Daemon *daemon, const char *header, const char *path) {
    return http(daemon, (Call){"GET", .headers = LIST(header)}, "%s", path);
}

static void without_a_key_only_loopback_names_work(void **state) {
    const char *const own[] = {"Host: localhost:7447", "Host: 127.0.0.2", "Host: [::1]:80", "Host: orrery.LOCALHOST"};
    const char *const foreign[] = {"Host: example.org", "Host: localhost.example.org", "Host: 127.0.0.1.example.org",
                                   "Host: notlocalhost"};
    for (size_t i = 0; i < COUNT_OF(own); i++) {
        expect(200, get_with(*state, own[i], "/v1/graphs"));
        expect_problem(403, "host_not_allowed", "--api-key", get_with(*state, foreign[i], "/v1/graphs"));
    }
}

static void a_foreign_origin_is_refused_whatever_the_method(void **state) {
    Daemon *daemon = *state;
    const char *const methods[] = {"GET", "PUT", "POST", "DELETE", "OPTIONS"};
    for (size_t i = 0; i < COUNT_OF(methods); i++) {
        Call call = {methods[i], "a b\n", 0, LIST(i % 2 ? "Origin: null" : "Origin: http://127.0.0.1:1")};
        const Reply *reply =
            expect_problem(403, "origin_not_allowed", "--allow-origin", http(daemon, call, "/v1/graphs/g"));
        assert_string_equal(reply_header(reply, "Access-Control-Allow-Origin"), "");
    }
    char own[160];
    snprintf(own, sizeof own, "Origin: %s", daemon->url);
    expect(404, get_with(daemon, own, "/v1/graphs/g"));
}

static void an_allowed_origin_gets_cors_headers_on_everything(void **state) {
    (void)state;
    Daemon *daemon =
        daemon_start(LIST("--api-key", "full", "--allow-origin", "https://a.example", "--allow-origin", DASHBOARD));
    Call preflight = {"OPTIONS",
                      .headers = LIST("Origin: https://dashboard.example", "Access-Control-Request-Method: PUT")};
    const Reply *allowed = expect(204, http(daemon, preflight, "/v1/graphs/g"));
    require(strstr(reply_header(allowed, "Access-Control-Allow-Methods"), "PUT"));
    require(strstr(reply_header(allowed, "Access-Control-Allow-Headers"), "Authorization"));
    const Reply *refused = expect(401, get_with(daemon, "Origin: " DASHBOARD, "/v1/graphs"));
    assert_string_equal(reply_header(refused, "Access-Control-Allow-Origin"), DASHBOARD);
    require(strstr(reply_header(refused, "Access-Control-Expose-Headers"), "Location, ETag"));
    expect(403, get_with(daemon, "Origin: " DASHBOARD ".org", "/livez"));
    daemon_free(daemon);
}

static const Reply *call_route(Daemon *daemon, const Route *route) {
    char path[256] = {0};
    for (const char *from = route->pattern; *from; from = *from == '{' ? strchr(from, '}') + 1 : from + 1) {
        *strchr(path, 0) = (char)(*from == '{' ? '1' : *from);
    }
    return http(daemon, (Call){route->method, .body = route->body == BODY_NONE ? NULL : "{}"}, "%s", path);
}

static bool changes_nothing(const Route *route) {
    const char *last = strrchr(route->pattern, '/');
    return strcmp(route->method, "GET") == 0 || strcmp(last, "/infer") == 0 || strcmp(last, "/estimate") == 0;
}

static void every_route_asks_for_its_key(void **state) {
    (void)state;
    Daemon *daemon = daemon_new();
    char file[PATH_MAX];
    snprintf(file, sizeof file, "%s/key", daemon->folder);
    shell(daemon, "echo secret-read >%s", file);
    daemon_launch(daemon, LIST("--api-key", "secret-full", "--read-key-file", file));
    Run *run = test_run_new(1);
    Owner owner = {.run = run};
    for (const Route *route = routes_make(&owner); route->method; route++) {
        bool data = strncmp(route->pattern, "/v1/", 4) == 0 && !strstr(route->pattern, "openapi");
        require(route->access != ACCESS_OPEN || !data);
        require(route->access == ACCESS_FULL || (changes_nothing(route) && !strstr(route->pattern, "backup")));
        const char *const keys[] = {NULL, "secret-ful", "secret-fulll", "secret-read", "secret-full"};
        for (size_t i = 0; i < COUNT_OF(keys); i++) {
            daemon->key = keys[i];
            long status = call_route(daemon, route)->status;
            require((status == 401) == (i < 3 && route->access != ACCESS_OPEN));
            require((status == 403) == (i == 3 && route->access == ACCESS_FULL));
        }
    }
    owner_free(&owner);
    test_run_free(run);
    expect(200, get_with(daemon, "Host: example.org", "/v1/graphs"));
    expect(400, http_get(daemon, "/v1/graphs?key=secret-full"));
    daemon_stop(daemon);
    assert_null(strstr(daemon_log(daemon), "secret"));
    daemon_free(daemon);
}

static void a_public_address_gets_a_lasting_key(void **state) {
    (void)state;
    Daemon *daemon = daemon_start(LIST("--listen", "0.0.0.0:0"));
    expect_problem(401, "unauthorized", "Bearer", http_get(daemon, "/v1/graphs"));
    expect(200, http_get(daemon, "/readyz"));
    char file[PATH_MAX];
    struct stat status;
    snprintf(file, sizeof file, "%s/api-key", daemon->data);
    require(stat(file, &status) == 0 && (status.st_mode & 0777) == 0600);
    daemon->key = shell(daemon, "tr -d '\\n' <%s", file)->body;
    require(strlen(daemon->key) >= 32 && strstr(daemon_log(daemon), file) && !strstr(daemon_log(daemon), daemon->key));
    daemon_stop(daemon);
    daemon_launch(daemon, LIST("--listen", "0.0.0.0:0"));
    expect(200, http_get(daemon, "/v1/graphs"));
    daemon_free(daemon);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(without_a_key_only_loopback_names_work),
        cmocka_unit_test(a_foreign_origin_is_refused_whatever_the_method),
        cmocka_unit_test(an_allowed_origin_gets_cors_headers_on_everything),
        cmocka_unit_test(every_route_asks_for_its_key),
        cmocka_unit_test(a_public_address_gets_a_lasting_key),
    };
    return cmocka_run_group_tests(tests, daemon_setup, daemon_teardown);
}
