#include "tests/support/check.h"

#include "core/base/random.h"
#include "core/base/sort.h"

#include <stdlib.h>

enum { OUTER = 7, INNER = 500 };

typedef struct {
    Run *run;
    int visits[OUTER][INNER];
    atomic_int slot_clashes;
} Nest;

typedef struct {
    Nest *nest;
    size_t row;
    atomic_int in_slot[POOL_MAX_THREADS];
} Inner;

static void visit_inner(void *context, size_t begin, size_t end, unsigned slot) {
    Inner *inner = context;
    inner->nest->slot_clashes += inner->in_slot[slot]++ != 0 || slot >= parallel_slots(inner->nest->run);
    for (size_t i = begin; i < end; i++) {
        inner->nest->visits[inner->row][i]++;
    }
    inner->in_slot[slot]--;
}

static void visit_outer(void *context, size_t begin, size_t end, unsigned slot) {
    (void)end;
    (void)slot;
    Nest *nest = context;
    parallel_for(nest->run, INNER, 3, visit_inner, &(Inner){.nest = nest, .row = begin});
}

enum { REPEATS = 50 };

static void *visit_often(void *argument) {
    Nest *nest = argument;
    for (int i = 0; i < REPEATS; i++) {
        parallel_for(nest->run, OUTER, 1, visit_outer, nest);
    }
    return NULL;
}

static void nested_and_concurrent_loops_visit_each_item_once(void **state) {
    (void)state;
    Run *run = test_run_new(4);
    static Nest nests[3];
    pthread_t callers[COUNT_OF(nests)];
    for (size_t i = 0; i < COUNT_OF(nests); i++) {
        nests[i].run = run;
        pthread_create(&callers[i], NULL, visit_often, &nests[i]);
    }
    for (size_t i = 0; i < COUNT_OF(nests); i++) {
        pthread_join(callers[i], NULL);
        assert_int_equal(nests[i].slot_clashes, 0);
        for (int cell = 0; cell < OUTER * INNER; cell++) {
            assert_int_equal(nests[i].visits[cell / INNER][cell % INNER], REPEATS);
        }
    }
    test_run_free(run);
}

typedef struct {
    Run *run;
    atomic_int blocks;
} Counted;

static void cancel_at_once(void *context, size_t begin, size_t end, unsigned slot) {
    (void)begin;
    (void)end;
    (void)slot;
    Counted *counted = context;
    run_cancel(counted->run);
    counted->blocks++;
}

static void a_cancelled_loop_skips_its_other_blocks(void **state) {
    (void)state;
    Counted counted = {.run = test_run_new(4)};
    assert_false(parallel_for(counted.run, 100000, 1, cancel_at_once, &counted));
    assert_in_range(counted.blocks, 1, 4);
    assert_int_equal(counted.run->error.kind, ERROR_CANCELLED);
    test_run_free(counted.run);
}

static void a_child_budget_holds_the_larger_of_use_and_reservation(void **state) {
    (void)state;
    Budget root;
    Budget child;
    budget_init(&root, 1000);
    budget_init_child(&child, &root);
    assert_false(budget_reserve(&child, 1001));
    assert_true(budget_reserve(&child, 600));
    assert_true(budget_charge(&child, 500));
    assert_int_equal(root.used, 600);
    assert_false(budget_charge(&root, 401));
    assert_true(budget_charge(&child, 300));
    assert_false(budget_charge(&child, 201));
    assert_int_equal(root.used, 800);
    budget_refund(&child, 700);
    budget_lower(&child, 900);
    assert_int_equal(root.used, 600);
    budget_lower(&child, 50);
    assert_int_equal(root.used, 100);
    budget_refund(&child, 100);
    budget_destroy(&child);
    assert_int_equal(root.used, 0);
}

static void blocks_from_the_stack_are_aligned_zeroed_and_apart(void **state) {
    (void)state;
    enum { BLOCKS = 12, STEP = 37 };
    Run *run = test_run_new(1);
    SCRATCH_WITH_ROOM(scratch, run, 1024);
    for (int round = 0; round < 2; round++) {
        unsigned char *blocks[BLOCKS];
        for (size_t b = 0; b < BLOCKS; b++) { // the later ones do not fit
            blocks[b] = scratch_zeroed(&scratch, b, STEP);
            require(blocks[b] && (uintptr_t)blocks[b] % 64 == 0);
            for (size_t i = 0; i < b * STEP; i++) {
                require(blocks[b][i] == 0);
                blocks[b][i] = (unsigned char)b;
            }
        }
        for (size_t b = 1; b < BLOCKS; b++) {
            require(blocks[b][0] == b && blocks[b][b * STEP - 1] == b);
        }
        scratch_free(&scratch);
    }
    test_run_free(run);
}

static void resizing_keeps_the_bytes_and_the_alignment(void **state) {
    (void)state;
    Run *run = test_run_new(1);
    uint32_t *block = NULL;
    for (uint32_t count = 1; count < 1 << 22; count *= 3) {
        block = memory_resize(run, block, count, sizeof *block);
        require(block && (uintptr_t)block % 64 == 0);
        for (uint32_t i = 0; i < count; i++) {
            require(i >= count / 3 || block[i] == i);
            block[i] = i;
        }
    }
    assert_null(memory_resize(run, block, SIZE_MAX / 2, 8));
    assert_int_equal(run->error.kind, ERROR_MEMORY);
    memory_free(block);
    test_run_free(run);
}

static int compare_u64(const void *a, const void *b) {
    return (*(const uint64_t *)a > *(const uint64_t *)b) - (*(const uint64_t *)a < *(const uint64_t *)b);
}

static void sorting_agrees_with_qsort(void **state) {
    (void)state;
    enum { LONGEST = 3000 };
    static uint32_t keys[LONGEST], alone[LONGEST], stable[LONGEST], places[LONGEST];
    static double values[LONGEST];
    static uint64_t expected[LONGEST];
    Run *run = test_run_new(1);
    Random random = {1};
    for (int round = 0; round < 400; round++) {
        size_t count = random_below(&random, round % 2 ? 80 : LONGEST);
        uint32_t range = UINT32_MAX >> random_below(&random, 32);
        for (size_t i = 0; i < count; i++) {
            places[i] = i;
            stable[i] = alone[i] = keys[i] = random_below(&random, range);
            values[i] = random_below(&random, 5);
            expected[i] = (uint64_t)keys[i] << 32 | (uint64_t)values[i];
        }
        qsort(expected, count, sizeof *expected, compare_u64);
        require_ok(run, order_by_keys(run, stable, places, count));
        for (size_t i = 0; i < count; i++) {
            require(stable[i] == expected[i] >> 32 && stable[i] == keys[places[i]]);
            require(i == 0 || stable[i - 1] < stable[i] || places[i - 1] < places[i]);
        }
        sort_u32(alone, count);
        sort_weighted(keys, values, count);
        for (size_t i = 0; i < count; i++) {
            require(alone[i] == keys[i] && ((uint64_t)keys[i] << 32 | (uint64_t)values[i]) == expected[i]);
        }
    }
    test_run_free(run);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nested_and_concurrent_loops_visit_each_item_once),
        cmocka_unit_test(a_cancelled_loop_skips_its_other_blocks),
        cmocka_unit_test(a_child_budget_holds_the_larger_of_use_and_reservation),
        cmocka_unit_test(blocks_from_the_stack_are_aligned_zeroed_and_apart),
        cmocka_unit_test(resizing_keeps_the_bytes_and_the_alignment),
        cmocka_unit_test(sorting_agrees_with_qsort),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
