#include "core/base/random.h"
#include "core/linalg/kmeans.h"
#include "tests/support/check.h"

enum { ROWS = 9001, COLUMNS = 7, BLOBS = 6 };
static float values[ROWS * COLUMNS];
static uint32_t labels[ROWS];
static const KmeansParams SAMPLED = {.clusters = BLOBS, .starts = 3, .iterations = 20, .sample = 500};

// Row i lies near the unit vector i % BLOBS.
static MatrixF blobs(double spread) {
    Random random = random_stream(1, 0);
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        values[i] = (i % COLUMNS == i / COLUMNS % BLOBS) + spread * random_normal(&random);
    }
    return matrixf_of(values, ROWS, COLUMNS);
}

static void finds_separate_blobs(void **state) {
    (void)state;
    Run *run = test_run_new(2);
    uint32_t count;
    require_ok(run, kmeans(run, blobs(0.05), &SAMPLED, labels, &count));
    assert_int_equal(count, BLOBS);
    for (size_t i = 0; i < ROWS; i++) {
        assert_int_equal(labels[i], i % BLOBS);
    }
    test_run_free(run);
}

static void finds_a_rare_row_and_no_more_clusters_than_distinct_rows(void **state) {
    (void)state;
    Run *run = test_run_new(2);
    MatrixF points = blobs(1e-7);
    matrixf_row(points, 4000)[COLUMNS - 1] = 1;
    KmeansParams params = SAMPLED;
    params.clusters = 40;
    uint32_t count;
    require_ok(run, kmeans(run, points, &params, labels, &count));
    assert_int_equal(count, BLOBS + 1);
    assert_int_equal(labels[4000], BLOBS);
    Run dry = rehearsal_of(run);
    kmeans(&dry, matrixf_of(NULL, ROWS, COLUMNS), &params, NULL, &count);
    assert_int_equal(run->budget->peak, dry.peak);
    test_run_free(run);
}

static void ignores_the_thread_count(void **state) {
    (void)state;
    static uint32_t others[ROWS];
    KmeansParams params = {.clusters = 70, .starts = 1, .iterations = 5, .sample = ROWS};
    Run *one = test_run_new(1), *four = test_run_new(4);
    uint32_t count;
    require_ok(one, kmeans(one, blobs(0.5), &params, labels, &count));
    require_ok(four, kmeans(four, blobs(0.5), &params, others, &count));
    assert_memory_equal(labels, others, sizeof labels);
    test_run_free(one);
    test_run_free(four);
}

static bool cluster(Run *run, void *points) {
    uint32_t count;
    return kmeans(run, *(MatrixF *)points, &SAMPLED, labels, &count);
}

static void survives_failed_allocations(void **state) {
    (void)state;
    MatrixF points = blobs(0.1);
    check_allocation_failures(cluster, &points);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(finds_separate_blobs),
        cmocka_unit_test(finds_a_rare_row_and_no_more_clusters_than_distinct_rows),
        cmocka_unit_test(ignores_the_thread_count),
        cmocka_unit_test(survives_failed_allocations),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
