#include "core/graph/id_table.h"
#include "tests/support/check.h"

enum { LONGEST = 13, TEXTS = (2 << LONGEST) - 1 };

// Every string of 'a' and NUL up to the longest. A slot packs overlapping pieces of a short one, which must not blur.
static Text text_numbered(uint32_t number, char space[LONGEST]) {
    size_t size = 0;
    for (number++; number > 1; number /= 2) {
        space[size++] = number % 2 ? 'a' : '\0';
    }
    return (Text){space, size};
}

static void texts_of_every_size_stay_apart(void **state) {
    (void)state;
    static char spaces[TEXTS][LONGEST];
    static IdQuery queries[TEXTS];
    Run *run = test_run_new(1);
    IdTable table = {.run = run};
    for (uint32_t i = 0; i < TEXTS; i++) {
        queries[i].text = text_numbered(i, spaces[i]);
        id_table_prepare(&table, &queries[i]); // must outlast the table's growth
        uint32_t number = 0;
        require(i % 3 == 2 || (id_table_add(&table, queries[i].text, &number) && number == i - i / 3));
    }
    id_table_find_all(&table, queries, TEXTS);
    for (uint32_t i = 0; i < TEXTS; i++) {
        assert_int_equal(queries[i].number, i % 3 == 2 ? ID_ABSENT : i - i / 3);
        assert_int_equal(id_table_find(&table, queries[i].text), queries[i].number);
    }
    require_ok(run, id_table_add_all(&table, queries, TEXTS));
    assert_int_equal(table.count, TEXTS);
    for (uint32_t i = 0; i < TEXTS; i++) {
        require(text_equal(id_table_text(&table, queries[i].number), queries[i].text));
    }
    id_table_free(&table);
    test_run_free(run);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(texts_of_every_size_stay_apart)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
