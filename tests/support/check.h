// What every test includes: cmocka, a Run to work in, and checks that hold for all of core/.
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "core/base/memory.h"
#include "core/base/parallel.h"
#include "core/base/util.h"
#include "core/graph/graph.h"

// cmocka prints a failure of the group's teardown, where leaks and a daemon's exit are checked, but does not count it.
int test_run_group(const struct CMUnitTest *tests, size_t count, CMFixtureFunction setup, CMFixtureFunction teardown);
#undef cmocka_run_group_tests
#define cmocka_run_group_tests(tests, setup, teardown) test_run_group(tests, COUNT_OF(tests), setup, teardown)

// A run with a pool and a budget of its own.
Run *test_run_new(unsigned threads);
// Fails the test if anything allocated in the run is still held.
void test_run_free(Run *run);

// cmocka's own checks return as far as the static analyser knows; these two tell it otherwise.
_Noreturn void test_fail(const char *file, int line, const char *format, ...) __attribute__((format(printf, 3, 4)));
#define require(condition) ((condition) ? (void)0 : test_fail(__FILE__, __LINE__, "%s", #condition))
#define require_ok(run, call) ((call) ? (void)0 : test_fail(__FILE__, __LINE__, "%s: %s", #call, (run)->error.message))

void check_near_at(double actual, double expected, double tolerance, const char *file, int line);
#define assert_near(actual, expected, tolerance) check_near_at(actual, expected, tolerance, __FILE__, __LINE__)

// Calls `work` again and again, failing its first allocation, then its second, until it gets through. Each failure
// must be ERROR_MEMORY and leak nothing. `work` frees what it makes.
void check_allocation_failures(bool (*work)(Run *run, void *context), void *context);

// A graph with vertices named 0 to n - 1; repeated arcs add. `weights` may be NULL.
Graph test_graph(Run *run, uint32_t vertices, const Arc *arcs, const double *weights, size_t count,
                 Direction direction);

static inline CsrShape shape_of(const Csr *a) {
    return (CsrShape){a->rows, csr_entries(a), a->weights != NULL};
}
