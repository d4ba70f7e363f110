// The description as served. `make check` compares it with the declarations, and replies are checked against it
// wherever a test makes a call.
#include "tests/support/daemon.h"

#include "tests/support/contract.h"

static void the_daemon_serves_this_description(void **state) {
    assert_true(json_equal(get_json(*state, "/v1/openapi.json"), contract_document()));
    assert_string_equal(json_get_string(json_object_get(contract_document(), "info"), "version"), ORRERY_VERSION);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_daemon_serves_this_description),
    };
    return cmocka_run_group_tests(tests, daemon_setup, daemon_teardown);
}
