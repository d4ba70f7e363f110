#include "server/data/verify.h"

#include <math.h>

static const double SQUARED_LENGTH_TOLERANCE = 1e-3;

size_t verify_rows(const Verifier *verifier, const char *name) {
    const Array *array = bundle_find(verifier->bundle, name);
    return array ? array->rows : 0;
}

bool verify_shape(Verifier *verifier, const char *name, size_t rows, size_t row_bytes) {
    const Array *array = bundle_find(verifier->bundle, name);
    if (!array || array->rows != rows || array->row_bytes != row_bytes) {
        return run_fail(verifier->bundle->run, ERROR_MALFORMED, "the result lacks %s as %zu rows of %zu bytes", name,
                        rows, row_bytes);
    }
    verifier->checked |= 1U << (array - verifier->bundle->directory.arrays);
    return true;
}

typedef struct {
    size_t width;
    double low, high;
    size_t zero_rows;
} Rule;

typedef bool RowCheck(const Rule *rule, const void *values, size_t row);

static bool floats_in_range(const Rule *rule, const void *values, size_t row) {
    (void)row;
    bool ok = true;
    for (const float *value = values, *end = value + rule->width; value < end; value++) {
        ok &= *value >= rule->low && *value <= rule->high;
    }
    return ok;
}

static bool doubles_in_range(const Rule *rule, const void *values, size_t row) {
    (void)row;
    bool ok = true;
    for (const double *value = values, *end = value + rule->width; value < end; value++) {
        ok &= *value >= rule->low && *value <= rule->high;
    }
    return ok;
}

static bool is_direction(const Rule *rule, const void *values, size_t row) {
    const float *direction = values;
    float squared = 0;
#pragma omp simd reduction(+ : squared)
    for (size_t i = 0; i < rule->width; i++) {
        squared += direction[i] * direction[i];
    }
    return row < rule->zero_rows ? squared == 0 : fabsf(squared - 1) <= SQUARED_LENGTH_TOLERANCE;
}

// Holds one chunk at a time, so a small daemon can check a large worker's result.
static bool check_rows(Verifier *verifier, const char *name, size_t rows, size_t size, RowCheck *check, Rule rule) {
    bool ok = verify_shape(verifier, name, rows, rule.width * size);
    Cursor cursor = {.bundle = verifier->bundle, .array = bundle_find(verifier->bundle, name)};
    for (size_t row = 0; ok && row < rows; row++) {
        const void *values = cursor_row(&cursor, row);
        ok = values && run_ok(verifier->bundle->run) && verify_that(verifier, check(&rule, values, row), name);
    }
    cursor_close(&cursor);
    return ok;
}

bool verify_floats(Verifier *verifier, const char *name, size_t rows, size_t width, double low, double high) {
    return check_rows(verifier, name, rows, sizeof(float), floats_in_range, (Rule){width, low, high, 0});
}

bool verify_doubles(Verifier *verifier, const char *name, size_t rows, size_t width, double low, double high) {
    return check_rows(verifier, name, rows, sizeof(double), doubles_in_range, (Rule){width, low, high, 0});
}

bool verify_directions(Verifier *verifier, const char *name, size_t rows, size_t width, size_t zero_rows) {
    return check_rows(verifier, name, rows, sizeof(float), is_direction, (Rule){width, .zero_rows = zero_rows});
}

bool verify_nothing_else(const Verifier *verifier) {
    return (size_t)__builtin_popcount(verifier->checked) == verifier->bundle->directory.count ||
           run_fail(verifier->bundle->run, ERROR_MALFORMED, "the result has an array that this job does not make");
}
