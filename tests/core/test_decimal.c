#include "tests/support/check.h"

#include "core/base/decimal.h"
#include "core/base/random.h"

#include <float.h>
#include <stdio.h>
#include <stdlib.h>

static const char *printed(double value) {
    static char text[DECIMAL_SIZE + 1];
    *decimal_double(text, value) = 0;
    return text;
}

static void check_round_trip(double value) {
    if (isfinite(value) && strtod(printed(value), NULL) != value) {
        test_fail(__FILE__, __LINE__, "%.17g printed as %s", value, printed(value));
    }
    char text[DECIMAL_SIZE + 1];
    float narrow = fabs(value) <= FLT_MAX ? (float)value : FLT_MAX;
    *decimal_float(text, narrow) = 0;
    if (strtof(text, NULL) != narrow) {
        test_fail(__FILE__, __LINE__, "%.9g printed as %s", narrow, text);
    }
}

static void numbers_read_back_exactly(void **state) {
    (void)state;
    Random random = {1};
    for (int i = 0; i < 200000; i++) {
        uint64_t bits = random_next(&random);
        double value = 0;
        memcpy(&value, &bits, sizeof value);
        check_round_trip(value);
        check_round_trip(ldexp(random_normal(&random), (int)random_below(&random, 290) - 160));
    }
    for (int power = -1074; power < 1024; power++) {
        const double edges[] = {ldexp(1, power), pow(10, power % 324)};
        for (size_t i = 0; i < COUNT_OF(edges); i++) {
            check_round_trip(edges[i]);
            check_round_trip(nextafter(edges[i], 0));
            check_round_trip(nextafter(edges[i], INFINITY));
        }
    }
}

static void typed_numbers_come_back_as_typed(void **state) {
    (void)state;
    const char *const typed[] = {"0", "1", "-2.5", "0.1", "0.0001", "1e-5", "1e30", "1e-30", "73.88673", "1200000"};
    for (size_t i = 0; i < COUNT_OF(typed); i++) {
        assert_string_equal(printed(strtod(typed[i], NULL)), typed[i]);
    }
}

static void integers_of_every_length_read_back(void **state) {
    (void)state;
    uint64_t power = 1;
    for (int digits = 1; digits <= 20; digits++, power *= 10) {
        const uint64_t values[] = {power - 1, power, power + 7, UINT64_MAX / power};
        for (size_t i = 0; i < COUNT_OF(values); i++) {
            char text[DECIMAL_SIZE], expected[DECIMAL_SIZE];
            *decimal_unsigned(text, values[i]) = 0;
            snprintf(expected, sizeof expected, "%llu", (unsigned long long)values[i]);
            assert_string_equal(text, expected);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_read_back_exactly),
        cmocka_unit_test(typed_numbers_come_back_as_typed),
        cmocka_unit_test(integers_of_every_length_read_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
