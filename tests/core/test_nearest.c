// The nearest rows against a plain sort, whatever the order in which the threads meet them.
#include "tests/support/check.h"

#include "core/base/random.h"
#include "core/search/nearest.h"

#include <stdlib.h>

enum { ROWS = 600, WIDTH = 5, STRETCH = 50, STRETCHES = ROWS / STRETCH, DISTINCT = 7, THREADS = 4 };

static const void *read_row(void *rows, size_t row) {
    return (const float *)rows + row * WIDTH;
}

static int best_first(const void *left, const void *right) {
    const Match *a = left;
    const Match *b = right;
    return a->score > b->score ? -1 : a->score < b->score ? 1 : (int)a->row - (int)b->row;
}

static void sort_plainly(const Vectors *vectors, uint32_t query, Members excluded, Match *out) {
    double wanted[WIDTH], row[WIDTH];
    vectors_widen(vectors, query, wanted);
    for (uint32_t i = 0; i < ROWS; i++) {
        vectors_widen(vectors, i, row);
        out[i] = (Match){i == query ? -2 : vectors_compare(wanted, row, WIDTH).cosine, i};
    }
    for (uint32_t i = 0; i < excluded.count; i++) {
        out[excluded.vertices[i]].score = -2;
    }
    qsort(out, ROWS, sizeof *out, best_first);
}

// With odd seeds there are only a few distinct rows, so nearly all scores tie.
static void the_lowest_of_equal_rows_win(void **state) {
    (void)state;
    Run *run = test_run_new(THREADS);
    for (uint64_t seed = 0; seed < 40; seed++) {
        float rows[ROWS * WIDTH];
        for (size_t i = 0; i < COUNT_OF(rows); i++) {
            uint64_t kind = seed % 2 ? random_hash(seed, i / WIDTH) % DISTINCT : i / WIDTH;
            rows[i] = (float)(random_hash(seed + 100, kind * WIDTH + i % WIDTH) % 201) - 100;
        }
        Vectors vectors = {WIDTH, false, read_row, rows};
        Members excluded = {(const uint32_t[]){3, 4, 590}, 3};
        uint32_t query = random_hash(seed, ROWS) % ROWS;
        size_t k = 1 + seed, count = 0;
        Scratch scratch = {.run = run};
        Nearest *nearest = nearest_start(&scratch, &vectors, query, k, excluded);
        require(nearest);
        for (size_t i = STRETCHES; i-- > 0;) {
            Stretch stretch = {nearest, random_hash(seed, i) % THREADS, vectors, (i + seed) % STRETCHES * STRETCH,
                               STRETCH};
            int16_t sketch[STRETCH * WIDTH];
            require(nearest_sketch(&stretch, sketch));
            nearest_scan(&stretch, sketch);
        }
        const Match *found = nearest_finish(nearest, &count);
        Match expected[ROWS];
        sort_plainly(&vectors, query, excluded, expected);
        assert_int_equal(count, k);
        for (size_t i = 0; i < k; i++) {
            require(found[i].row == expected[i].row && found[i].score == expected[i].score);
        }
        scratch_free(&scratch);
    }
    test_run_free(run);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_lowest_of_equal_rows_win)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
