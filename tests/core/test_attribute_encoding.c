#include "core/attributes/encode.h"
#include "core/attributes/words.h"
#include "core/base/random.h"
#include "tests/support/check.h"

#include <stdio.h>

enum { ROWS = 120, WIDTH = 64, CELL_SIZE = 64 };

typedef void Writer(uint32_t vertex, char *cell);

static Text written(void *context, uint32_t vertex) {
    static char cell[CELL_SIZE];
    (*(Writer **)context)(vertex, cell);
    return text_of(cell);
}

static Attribute column_of(Run *run, Writer *write, uint32_t rows) {
    Attribute column = {0};
    require_ok(run, strings_collect(run, rows, written, &write, &column.values));
    return column;
}

#define WRITER(name, ...)                           \
    static void name(uint32_t vertex, char *cell) { \
        snprintf(cell, CELL_SIZE, __VA_ARGS__);     \
    }

WRITER(grades, "%s", ((const char *[]){"A+", "A-", "B", ""})[vertex % 4])
WRITER(grades_from_r, "%s", ((const char *[]){"A+", "A-", "B", "NA"})[vertex % 4])
WRITER(sizes, "%.3f", vertex * 7 % ROWS / 8.0 - 3)
WRITER(skewed_sizes, "%.9g", exp(vertex * 7 % ROWS / 3.0) + 0.5)
WRITER(notes, "w%u w%u, W%u and w%u", vertex % 5, vertex % 7, vertex % 11, vertex % 3)
WRITER(row_numbers, "%u", vertex + 1000)
WRITER(keys, "%llx", (unsigned long long)random_hash(0, vertex))
WRITER(constant, "%s", vertex < UINT32_MAX ? "same" : "")

static size_t encode(Writer *const *writers, size_t count, unsigned threads, float out[ROWS * WIDTH]) {
    Run *run = test_run_new(threads);
    Scratch scratch = {.run = run};
    Attribute columns[4];
    for (size_t i = 0; i < count; i++) {
        columns[i] = column_of(run, writers[i], ROWS);
    }
    MatrixF rows = matrixf_of(out, ROWS, WIDTH);
    const Terms *terms = terms_read(&scratch, columns, count, ROWS);
    require_ok(run, terms && terms_encode(run, terms, NULL, count, 1, &rows));
    scratch_free(&scratch);
    for (size_t i = 0; i < count; i++) {
        strings_free(&columns[i].values);
    }
    test_run_free(run);
    return rows.columns;
}

static float first[ROWS * WIDTH], second[ROWS * WIDTH];

static double plain_distance(const Terms *columns, size_t count, uint32_t a, uint32_t b) {
    double sum = 0;
    for (const Terms *terms = columns; terms < columns + count; terms++) {
        double difference[WIDTH] = {0};
        require(terms->count <= WIDTH);
        for (unsigned side = 0; side < 2; side++) {
            for (TermRow row = terms_of_vertex(terms, side ? a : b); row.begin < row.end; row.begin++) {
                difference[row.begin->index] += side ? row.begin->weight : -row.begin->weight;
            }
        }
        for (size_t i = 0; i < WIDTH; i++) {
            sum += difference[i] * difference[i];
        }
    }
    return sum;
}

static void enough_components_keep_every_distance(void **state) {
    (void)state;
    Run *run = test_run_new(2);
    Scratch scratch = {.run = run};
    uint32_t listed[] = {3, 4, 50, 51, 52, 90, 119};
    Attribute columns[] = {column_of(run, sizes, ROWS), column_of(run, notes, ROWS),
                           column_of(run, grades, COUNT_OF(listed))};
    columns[2].vertices = listed;
    require_ok(run, attributes_encode(run, columns, 3, 0, matrixf_of(first, ROWS, WIDTH)));
    const Terms *terms = terms_read(&scratch, columns, 3, ROWS);
    for (size_t a = 0; a < ROWS; a++) {
        size_t b = (a * 13 + 1) % ROWS;
        double distance = 0;
        for (size_t j = 0; j < WIDTH; j++) {
            distance += pow(first[a * WIDTH + j] - first[b * WIDTH + j], 2);
        }
        assert_near(distance, plain_distance(terms, 3, a, b), 1e-3);
    }
    scratch_free(&scratch);
    for (size_t i = 0; i < COUNT_OF(columns); i++) {
        strings_free(&columns[i].values);
    }
    test_run_free(run);
}

static void ids_and_constants_vanish(void **state) {
    (void)state;
    assert_int_equal(encode((Writer *[]){row_numbers, keys, constant}, 3, 1, first), 0);
    assert_memory_equal(first, (float[ROWS * WIDTH]){0}, sizeof first);
}

static void a_gap_is_a_gap_however_written(void **state) {
    (void)state;
    assert_int_equal(encode((Writer *[]){grades}, 1, 1, first), 3);
    encode((Writer *[]){grades_from_r}, 1, 1, second);
    assert_memory_equal(first, second, sizeof first);
    assert_memory_equal(first + (size_t)3 * WIDTH, (float[WIDTH]){0}, WIDTH * sizeof(float));
}

static void only_the_order_of_numbers_counts_on_any_thread_count(void **state) {
    (void)state;
    encode((Writer *[]){sizes, notes}, 2, 1, first);
    encode((Writer *[]){skewed_sizes, notes}, 2, 3, second);
    assert_memory_equal(first, second, sizeof first);
}

static size_t shared_words(const char *a, const char *b) {
    Term left[CELL_SIZE], right[CELL_SIZE];
    size_t left_count = words_hash(text_of(a), left), right_count = words_hash(text_of(b), right), shared = 0;
    assert_true(left_count <= words_at_most((ColumnShape){1, strlen(a)}));
    for (size_t pair = 0; pair < left_count * right_count; pair++) {
        shared += left[pair / right_count].index == right[pair % right_count].index;
    }
    return shared;
}

static void finds_words_in_any_script(void **state) {
    (void)state;
    assert_int_equal(shared_words("Graph-theory, 2nd ed.", "THEORY of the graph"), 2);
    assert_int_equal(shared_words("Теория «графов»", "теория чисел"), 1);
    assert_int_equal(shared_words("Größe", "Grö e"), 0);
    assert_int_equal(shared_words("我们研究网络。", "社交网络。"), 3);
    assert_int_equal(shared_words("bad \xff byte", "byte"), 1);
}

static bool encode_columns(Run *run, void *columns) {
    return attributes_encode(run, columns, 2, 0, matrixf_of(first, ROWS, 8));
}

static void fits_its_rehearsal_and_survives_failed_allocations(void **state) {
    (void)state;
    Run *owner = test_run_new(1), *run = test_run_new(2);
    Attribute columns[] = {column_of(owner, sizes, ROWS), column_of(owner, notes, ROWS)};
    ColumnShape shapes[] = {{ROWS, columns[0].values.offsets[ROWS]}, {ROWS, columns[1].values.offsets[ROWS]}};
    require_ok(run, encode_columns(run, columns));
    Run dry = rehearsal_of(run);
    attributes_rehearse_encode(&dry, shapes, 2, matrixf_of(NULL, ROWS, 8));
    assert_in_range(dry.peak, run->budget->peak, 4 * run->budget->peak);
    check_allocation_failures(encode_columns, columns);
    strings_free(&columns[0].values);
    strings_free(&columns[1].values);
    test_run_free(run);
    test_run_free(owner);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(enough_components_keep_every_distance),
        cmocka_unit_test(ids_and_constants_vanish),
        cmocka_unit_test(a_gap_is_a_gap_however_written),
        cmocka_unit_test(only_the_order_of_numbers_counts_on_any_thread_count),
        cmocka_unit_test(finds_words_in_any_script),
        cmocka_unit_test(fits_its_rehearsal_and_survives_failed_allocations),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
