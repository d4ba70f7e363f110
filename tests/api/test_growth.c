// What a further type of job could outgrow: parameters, cursors and derived arrays.
#include "tests/support/check.h"

#include "server/tables/table.h"

#include <stdio.h>

enum { MANY = 100 };

static void a_list_may_have_any_number_of_fields(void **state) {
    (void)state;
    Run *run = test_run_new(1);
    static Field fields[MANY + 1];
    static char names[MANY][16];
    for (int i = 0; i < MANY; i++) {
        snprintf(names[i], sizeof names[i], "p%d", i);
        fields[i] = (Field){names[i], FIELD_INTEGER, .fallback = "7"};
    }
    json_t *texts = json_pack("{ss}", names[MANY - 1], "8");
    json_t *values = fields_from_text(run, fields, texts);
    assert_int_equal(json_object_size(values), MANY);
    assert_int_equal(json_get_integer(values, names[0]), 7);
    assert_int_equal(json_get_integer(values, names[MANY - 1]), 8);
    json_decref(values);
    json_decref(texts);
    test_run_free(run);
}

static bool read_number(const Bundle *bundle, const Array *array, size_t chunk, void *out) {
    (void)array;
    (void)chunk;
    *(int64_t *)out = bundle->id;
    return true;
}

static void a_table_may_have_any_number_of_cursors(void **state) {
    (void)state;
    Run *run = test_run_new(1);
    Bundle bundle = {run, 42, {.count = 1, .arrays = {{"number", 1, sizeof(int64_t)}}}, .read_chunk = read_number};
    Table table = table_new(run);
    for (size_t i = 0; i < MANY; i++) {
        assert_int_equal(*(const int64_t *)cursor_row(table_cursor(&table, &bundle, "number"), 0), 42);
    }
    table_free(&table);
    test_run_free(run);
}

static bool derive_one(void *context, void *data) {
    *(int *)data = 1;
    ++*(int *)context;
    return true;
}

static bool derive_two(void *context, void *data) {
    *(int *)data = 2;
    ++*(int *)context;
    return true;
}

static void each_array_derived_from_a_bundle_is_cached_apart(void **state) {
    (void)state;
    Run *run = test_run_new(1);
    Bundle bundle = {run, 42, .cache = cache_new(run->budget)};
    int calls = 0;
    for (int i = 0; i < 4; i++) {
        Loaded derived = bundle_derive(&bundle, 0, sizeof(int), i % 2 ? derive_two : derive_one, &calls);
        assert_int_equal(*(const int *)derived.data, 1 + i % 2);
        bundle_release(&bundle, &derived);
    }
    assert_int_equal(calls, 2);
    cache_free(bundle.cache);
    test_run_free(run);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_list_may_have_any_number_of_fields),
        cmocka_unit_test(a_table_may_have_any_number_of_cursors),
        cmocka_unit_test(each_array_derived_from_a_bundle_is_cached_apart),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
