// The builder's short cuts for large, regular files, each beside a plain computation.
#include "core/base/random.h"
#include "core/graph/builder.h"
#include "core/graph/id_numbers.h"
#include "tests/support/check.h"

#include <stdio.h>

static void names_of_every_length_are_in_place(void **state) {
    (void)state;
    enum { STRETCH = 1500 };
    static uint32_t values[10 * STRETCH];
    uint32_t count = 0;
    for (uint64_t power = 1000, next = 0; power < KEY_TEXT; power *= 10) {
        for (next = MAX(next, power - STRETCH / 2) * (power > 1000); next < power + STRETCH / 2; next++) {
            values[count++] = (uint32_t)next;
        }
    }
    Run *run = test_run_new(3);
    Strings names;
    require_ok(run, id_numbers_name(run, values, count, &names));
    for (uint32_t i = 0; i < count; i++) {
        char expected[16];
        snprintf(expected, sizeof expected, "%u", values[i]);
        require(text_equal(strings_at(&names, i), text_of(expected)));
    }
    strings_free(&names);
    test_run_free(run);
}

static void keys_are_ranked_with_or_without_gaps(void **state) {
    (void)state;
    enum { COUNT = 200 };
    for (unsigned variant = 0; variant < 12; variant++) {
        Run *run = test_run_new(1 + variant % 5);
        Key least = (Key[]){0, 1, 700}[variant % 3], gap = variant / 3 % 2, keys[COUNT];
        for (Key i = 0; i < COUNT; i++) {
            keys[i] = least + i + (i >= COUNT / 2) * gap;
        }
        keys[COUNT - 1] = variant >= 6 ? KEY_TEXT : keys[COUNT - 1];
        KeySpan spans[] = {{keys + 7, COUNT - 7}, {NULL, 0}, {keys, 7}};
        KeyRanks ranks;
        require_ok(run, key_ranks_build(run, spans, 3, &ranks) && key_ranks_apply(run, &ranks, spans, 3));
        for (Key i = 0; i < COUNT; i++) {
            assert_int_equal(keys[i], i);
        }
        key_ranks_free(&ranks);
        test_run_free(run);
    }
}

enum { VERTICES = 70001, HUB = VERTICES };

static bool runs_backwards(uint32_t vertex) {
    return random_next(&(Random){vertex}) & 1;
}

// A star, so that each row ends with the target that the next begins with. One edge may be listed twice.
static BaseGraph star(Run *run, uint32_t repeated) {
    Builder builder;
    BaseGraph made = {0};
    Attributes attributes = {0};
    builder_init(&builder, run, DIRECTION_UNDIRECTED, NEGATIVE_REFUSE);
    for (uint32_t vertex = 0; vertex < VERTICES; vertex++) {
        Arc arc = runs_backwards(vertex) ? (Arc){HUB, vertex} : (Arc){vertex, HUB};
        for (unsigned copy = 0; copy <= (vertex == repeated); copy++) {
            builder_edge(&builder, arc, 1, EDGE_AS_LISTED, 0);
        }
    }
    require_ok(run, builder_settle_vertices(&builder, &made.graph.ids) &&
                        builder_finish(&builder, &made.graph, &attributes, &made.ledger));
    builder_free(&builder);
    attributes_free(&attributes);
    return made;
}

static void a_lone_repeat_is_found_anywhere(void **state) {
    (void)state;
    const uint32_t places[] = {NO_VERTEX, 0, 63, (1 << 15) - 1, 1 << 15, VERTICES - 1};
    Run *run = test_run_new(3);
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        BaseGraph made = star(run, places[i]);
        assert_int_equal(csr_entries(&made.graph.edges), VERTICES);
        for (uint32_t edge = 0; edge < VERTICES; edge++) {
            require(made.graph.edges.columns[edge] == HUB);
            require(csr_weight(&made.graph.edges, edge) == 1 + (edge == places[i]));
            require(base_ways(&made, edge) == (runs_backwards(edge) ? WAY_REVERSED : WAY_AS_HELD));
        }
        graph_free(&made.graph);
        ledger_free(&made.ledger);
    }
    test_run_free(run);
}

static void a_splice_keeps_the_ways_at_every_shift(void **state) {
    (void)state;
    static bool dropped[VERTICES];
    for (uint32_t edge = 5, step = 1; edge < VERTICES; edge += step++) {
        dropped[edge] = true;
    }
    Run *run = test_run_new(1);
    BaseGraph base = star(run, NO_VERTEX), left = {0};
    require_ok(run, ledger_splice(run, &(Splice){&base, .dropped = dropped}, &left.graph.edges, &left.ledger));
    for (uint32_t edge = 0, kept = 0; edge < VERTICES; kept += !dropped[edge++]) {
        require(left.graph.edges.offsets[edge] == kept && csr_degree(&left.graph.edges, edge) == !dropped[edge]);
        require(dropped[edge] ||
                (left.graph.edges.columns[kept] == HUB && base_ways(&left, kept) == base_ways(&base, edge)));
    }
    graph_free(&base.graph);
    graph_free(&left.graph);
    ledger_free(&base.ledger);
    ledger_free(&left.ledger);
    test_run_free(run);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_of_every_length_are_in_place),
        cmocka_unit_test(keys_are_ranked_with_or_without_gaps),
        cmocka_unit_test(a_lone_repeat_is_found_anywhere),
        cmocka_unit_test(a_splice_keeps_the_ways_at_every_shift),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
