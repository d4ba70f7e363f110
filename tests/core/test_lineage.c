// Groups from one job to the next, and the vertices that changed.
#include "core/lineage/changes.h"
#include "tests/support/check.h"

#include <string.h>

enum { MOST = 32 };

// A character for each vertex: its smallest group, '.' for none, or ' ' if that graph lacks it.
typedef struct {
    const char *groups;
    uint32_t count;
    const uint32_t *parent;
} Drawing;

typedef struct {
    Drawing before, now;
    const uint32_t *numbers;
    uint32_t earlier[MOST], of_before[MOST], of_now[MOST];
    Lineage lineage;
    Changes changes;
} Step;

// Later vertices are clearer.
static float clarity_by_number(const void *context, uint32_t vertex, uint32_t from, uint32_t to) {
    (void)context;
    require(from != to);
    return (float)vertex / MOST;
}

static bool take(Run *run, Step *step) {
    VertexMatch match = {.earlier = step->earlier};
    for (size_t i = 0; step->now.groups[i]; i++) {
        char was = step->before.groups[i], is = step->now.groups[i];
        step->earlier[match.count] = was == ' ' ? NO_VERTEX : match.earlier_count;
        step->of_before[match.earlier_count] = was == '.' ? UNGROUPED : (uint32_t)(was - '0');
        step->of_now[match.count] = is == '.' ? UNGROUPED : (uint32_t)(is - '0');
        match.earlier_count += was != ' ';
        match.count += is != ' ';
        match.shared += was != ' ' && is != ' ';
    }
    return lineage_trace(run, &match, (Grouping){step->before.count, step->of_before, step->before.parent},
                         step->numbers, (Grouping){step->now.count, step->of_now, step->now.parent}, &step->lineage) &&
           changes_find(run, &match, &step->lineage, (Clarity){.of = clarity_by_number}, &step->changes);
}

static void step_free(Step *step) {
    lineage_free(&step->lineage);
    changes_free(&step->changes);
}

#define assert_numbers(step, ...) \
    assert_memory_equal((step).lineage.numbers, ((uint32_t[]){__VA_ARGS__}), sizeof((uint32_t[]){__VA_ARGS__}))

static void renumbering_is_no_change(void **state) {
    Step step = {{"0001112.", .count = 3}, {"2220001.", .count = 3}, .numbers = (uint32_t[]){7, 3, 5, 9}};
    require(take(*state, &step));
    assert_numbers(step, 3, 5, 7, 9);
    assert_int_equal(step.changes.count, 0);
    step_free(&step);
}

static void the_largest_part_keeps_the_lineage(void **state) {
    Step step = {{"000001112233", .count = 4}, {"221110000033", .count = 4}, .numbers = NULL};
    require(take(*state, &step));
    assert_numbers(step, 1, 0, 4, 3, 5);
    assert_int_equal(step.lineage.now.groups[2].kin, 0);
    assert_int_equal(step.lineage.before.groups[2].kin, 1);
    assert_int_equal(step.changes.count, 4);
    assert_int_equal(step.changes.rows[0].vertex, 9);
    assert_int_equal(step.changes.rows[3].vertex, 0);
    step_free(&step);
}

static void the_number_of_an_ended_group_is_not_used_again(void **state) {
    Step first = {{"00011", .count = 2}, {"000  ", .count = 1}, .numbers = NULL};
    require(take(*state, &first));
    assert_int_equal(first.lineage.before.groups[1].kin, UNGROUPED);
    assert_int_equal(first.changes.tally[CHANGE_GONE], 2);
    assert_int_equal(first.changes.gone[first.changes.rows[1].vertex], 4);
    Step second = {{"000   ", .count = 1}, {"001111", .count = 2}, .numbers = first.lineage.numbers};
    require(take(*state, &second));
    assert_numbers(second, 0, 2, 3);
    assert_int_equal(second.lineage.now.groups[1].kin, UNGROUPED); // born, with one old member
    assert_int_equal(second.changes.tally[CHANGE_NEW], 3);
    step_free(&first);
    step_free(&second);
}

static void losing_or_gaining_a_group_is_a_move(void **state) {
    Step step = {{"000.", .count = 1}, {".000", .count = 1}, .numbers = NULL};
    require(take(*state, &step));
    assert_int_equal(step.changes.tally[CHANGE_MOVED], 2);
    assert_int_equal(step.changes.rows[0].from, UNGROUPED);
    assert_int_equal(step.changes.rows[1].to, UNGROUPED);
    step_free(&step);
}

// Group 1 loses its children, group 2 gains two, and one vertex goes from the first to the second.
static Step tree_step(void) {
    static const uint32_t BEFORE[] = {UNGROUPED, 0, 0, 1, 1}, NOW[] = {UNGROUPED, 0, 0, 2, 2};
    return (Step){{"333442222", 5, BEFORE}, {"111133344", 5, NOW}, .numbers = NULL};
}

static void a_tree_is_followed_level_by_level(void **state) {
    Step step = tree_step();
    require(take(*state, &step));
    assert_numbers(step, 0, 1, 2, 4, 5, 6);
    assert_int_equal(step.lineage.before.groups[3].kin, 1);
    assert_int_equal(step.lineage.now.groups[4].kin, 2);
    assert_int_equal(step.changes.tally[CHANGE_MOVED], 1);
    step_free(&step);
}

static bool take_and_free(Run *run, void *context) {
    (void)context;
    Step step = tree_step();
    bool ok = take(run, &step);
    step_free(&step);
    return ok;
}

static void survives_failed_allocations(void **state) {
    (void)state;
    check_allocation_failures(take_and_free, NULL);
}

static int setup(void **state) {
    *state = test_run_new(1);
    return 0;
}

static int teardown(void **state) {
    test_run_free(*state);
    return 0;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(renumbering_is_no_change),
        cmocka_unit_test(the_largest_part_keeps_the_lineage),
        cmocka_unit_test(the_number_of_an_ended_group_is_not_used_again),
        cmocka_unit_test(losing_or_gaining_a_group_is_a_move),
        cmocka_unit_test(a_tree_is_followed_level_by_level),
        cmocka_unit_test(survives_failed_allocations),
    };
    return cmocka_run_group_tests(tests, setup, teardown);
}
