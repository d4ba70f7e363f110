#include "core/io/number.h"

#include "core/base/excerpt.h"
#include "core/base/util.h"
#include "core/io/words.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

enum { MAX_DIGITS = 19, EXACT_POWERS = 22, LONGEST_NUMBER = 511, EXPONENT_CAP = 100000 };

static const double POWERS[EXACT_POWERS + 1] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
                                                1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

// One operation on exact operands is correctly rounded. In long double it is rounded twice, which errs only when
// the first result lies midway between two doubles.
static bool scale_exactly(uint64_t digits, int exponent, double *value) {
    if (abs(exponent) > EXACT_POWERS) {
        return false;
    }
    double power = POWERS[abs(exponent)];
    if (digits <= (uint64_t)1 << DBL_MANT_DIG) {
        *value = exponent < 0 ? (double)digits / power : (double)digits * power;
        return true;
    }
    long double wide = exponent < 0 ? (long double)digits / power : (long double)digits * power;
    *value = (double)wide;
    long double beyond = wide + (wide - *value);
    return LDBL_MANT_DIG >= 64 && (wide == *value || beyond != (double)beyond);
}

static double parse_slowly(Text text) {
    char copy[LONGEST_NUMBER + 1];
    for (size_t i = 0; i < text.size; i++) {
        copy[i] = text.data[i] == ',' ? '.' : text.data[i];
    }
    copy[text.size] = '\0';
    return strtod(copy, NULL);
}

static inline const char *take_digits(const char *at, const char *end, uint64_t *digits) {
    for (; at < end && is_digit(*at); at++) {
        *digits = *digits * 10 + (*at - '0');
    }
    return at;
}

static bool parse_exponent(Text text, int *exponent) {
    if (text.size < 2 || lower_case(text.data[0]) != 'e') {
        return false;
    }
    bool negative = text.data[1] == '-';
    uint64_t size = 0;
    if (!count_parse(text_from(text, negative || text.data[1] == '+' ? 2 : 1), &size)) {
        return false;
    }
    *exponent = (negative ? -1 : 1) * (int)MIN(size, EXPONENT_CAP);
    return true;
}

static bool parse_unsigned(Text text, DecimalMark mark, double *value) {
    const char *end = text.data + text.size;
    uint64_t digits = 0;
    const char *at = take_digits(text.data, end, &digits);
    int whole = (int)(at - text.data), fraction = 0, exponent = 0;
    if (at < end && ((*at == '.' && mark & DECIMAL_POINT) || (*at == ',' && mark & DECIMAL_COMMA))) {
        const char *first = at + 1;
        at = take_digits(first, end, &digits);
        fraction = (int)(at - first);
    }
    if (whole + fraction == 0) {
        unsigned special = word_in(text, "nan inf infinity");
        *value = special == 1 ? NAN : INFINITY;
        return special != 0;
    }
    if (at < end && !parse_exponent((Text){at, end - at}, &exponent)) {
        return false;
    }
    if (whole + fraction > MAX_DIGITS || !scale_exactly(digits, exponent - fraction, value)) {
        *value = parse_slowly(text);
    }
    return true;
}

bool number_parse(Text text, DecimalMark mark, double *value) {
    if (text.size == 0 || text.size > LONGEST_NUMBER) {
        return false;
    }
    bool negative = text.data[0] == '-';
    if (!parse_unsigned(text_from(text, negative || text.data[0] == '+'), mark, value)) {
        return false;
    }
    *value = negative ? -*value : *value;
    return true;
}

bool count_parse(Text text, uint64_t *value) {
    *value = 0;
    return text.size && text.size < MAX_DIGITS &&
           take_digits(text.data, text.data + text.size, value) == text.data + text.size;
}

bool weight_parse(Run *run, Text text, DecimalMark mark, uint64_t line, double *value) {
    if (number_parse(text, mark, value) || number_parse(text = text_trim(text), mark, value)) {
        return true;
    }
    if (text.size == 0) {
        return run_fail_at(run, ERROR_MALFORMED, line,
                           "a weight is blank; fill it in, or ignore all weights with weight=none");
    }
    if (number_parse(text, DECIMAL_EITHER, value)) {
        return run_fail_at(run, ERROR_AMBIGUOUS, line,
                           "the '%c' in the weight '%s' may mark decimals or thousands; write all weights with one "
                           "decimal mark and no thousands marks, or use weight=none",
                           mark == DECIMAL_POINT ? ',' : '.', excerpt(text).text);
    }
    return run_fail_at(run, ERROR_MALFORMED, line,
                       "the weight '%s' is not a plain number; correct it, pick other weights with weight=, or ignore "
                       "them with weight=none",
                       excerpt(text).text);
}

// The size of the thousands mark that begins `text`, if a group of three digits follows it.
static size_t thousands_mark(Text text) {
    static const char *const marks[] = {".", "\u00a0", "\u202f"};
    for (size_t i = 0; i < COUNT_OF(marks); i++) {
        if (text_starts_with(text, marks[i])) {
            Text rest = text_from(text, strlen(marks[i]));
            uint64_t group = 0;
            return take_digits(rest.data, rest.data + rest.size, &group) - rest.data == 3 ? strlen(marks[i]) : 0;
        }
    }
    return 0;
}

// Copies the number to `out`, which may be where it stands, without its thousands marks and with a decimal point.
static size_t without_grouping(Text text, char *out, bool *stray_point) {
    size_t size = 0;
    for (size_t i = 0; i < text.size; i++) {
        i += size && is_digit(out[size - 1]) ? thousands_mark(text_from(text, i)) : 0;
        *stray_point |= text.data[i] == '.';
        out[size++] = text.data[i] == ',' ? '.' : text.data[i];
    }
    return size;
}

void convert_decimal_commas(Strings *values) {
    bool stray_point = false;
    if (!memchr(values->bytes, ',', values->offsets[values->count])) {
        return;
    }
    for (uint32_t i = 0; i < values->count; i++) {
        Text text = strings_at(values, i);
        char plain[LONGEST_NUMBER];
        double value;
        if (text.size && !word_in(text, "NA n/a") &&
            (text.size > sizeof plain ||
             !number_parse((Text){plain, without_grouping(text, plain, &stray_point)}, DECIMAL_POINT, &value) ||
             stray_point)) {
            return;
        }
    }
    uint64_t start = 0;
    for (uint32_t i = 0; i < values->count; i++) {
        Text text = {values->bytes + start, values->offsets[i + 1] - start};
        start = values->offsets[i + 1];
        values->offsets[i + 1] =
            values->offsets[i] + without_grouping(text, values->bytes + values->offsets[i], &stray_point);
    }
}
