// How the explorer's files are served. What they do is tested in tests/browser.
#include "tests/support/daemon.h"

#include "server/base/assets.h"

#include <stdio.h>

#define WEB "server/web/"

static int start_with_key(void **state) {
    *state = daemon_start(LIST("--api-key", "a-key-that-no-call-here-sends"));
    return 0;
}

static void pages_need_no_key_and_allow_only_their_own_scripts(void **state) {
    for (const char *const *path = LIST("/", "/docs"); *path; path++) {
        const Reply *page = expect(200, http_get(*state, "%s", *path));
        assert_string_equal(reply_header(page, "Content-Type"), "text/html; charset=utf-8");
        const char *policy = reply_header(page, "Content-Security-Policy");
        assert_non_null(strstr(policy, "default-src 'none'; script-src 'self';"));
        assert_non_null(strstr(policy, "require-trusted-types-for 'script'"));
        assert_null(strstr(policy, "unsafe"));
    }
}

static void every_file_is_served_whole_and_revalidated(void **state) {
    size_t served = 0;
    for (const Asset *asset = ASSETS; asset->path; asset++) {
        if (strncmp(asset->path, WEB, strlen(WEB)) != 0 || strstr(asset->path, ".html")) {
            continue;
        }
        const char *path = asset->path + strlen(WEB);
        const Reply *reply = expect(200, http_get(*state, "/assets/%s", path));
        assert_int_equal(reply->size, asset->size);
        assert_memory_equal(reply->body, asset->data, asset->size);
        char held[128];
        snprintf(held, sizeof held, "If-None-Match: %s", reply_header(reply, "ETag"));
        expect(304, http(*state, (Call){.method = "GET", .headers = LIST(held)}, "/assets/%s", path));
        expect(200, http(*state, (Call){.method = "GET", .headers = LIST(held)}, "/"));
        served++;
    }
    assert_true(served > 0);
}

static void nothing_else_is_an_asset(void **state) {
    expect_problem(404, "not_found", "no such file", http_get(*state, "/assets/lib/absent.js"));
    expect(404, http_get(*state, "/assets/..%%2F..%%2Fmigrations/001_initial.sql"));
    expect(404, http_get(*state, "/assets/lib/%0500d", 0));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pages_need_no_key_and_allow_only_their_own_scripts),
        cmocka_unit_test(every_file_is_served_whole_and_revalidated),
        cmocka_unit_test(nothing_else_is_an_asset),
    };
    return cmocka_run_group_tests(tests, start_with_key, daemon_teardown);
}
