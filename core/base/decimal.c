// A real is scaled by a power of ten in a wider type and rounded to 9 or 17 digits. That many always read back, with
// room to spare for the scaling's error.
#include "core/base/decimal.h"

#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <string.h>

_Static_assert(LDBL_MANT_DIG >= 64, "doubles are scaled in long double");
_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "digits are assembled in integers");

enum { LOWEST_POWER = -330, HIGHEST_POWER = 345, POWERS = HIGHEST_POWER - LOWEST_POWER + 1 };
enum { FLOAT_DIGITS = 9, DOUBLE_DIGITS = 17, LOWEST_PLAIN_EXPONENT = -4, EIGHT_DIGITS = 100000000 };

static const uint64_t ZEROS = 0x3030303030303030U;
static long double long_powers[POWERS];
static double powers[POWERS];

__attribute__((constructor)) static void tabulate_powers(void) {
    for (int i = 0; i < POWERS; i++) {
        long_powers[i] = powl(10, i + LOWEST_POWER);
        powers[i] = (double)fminl(long_powers[i], DBL_MAX);
    }
}

// The eight digits of `value`, one to a byte, the first lowest. Each step halves every lane at once.
static inline uint64_t spread_digits(uint32_t value) {
    uint64_t fours = value / 10000 | (uint64_t)(value % 10000) << 32;
    uint64_t high_twos = (fours * 10486 >> 20) & 0x0000007f0000007fU;
    uint64_t twos = high_twos | (fours - 100 * high_twos) << 16;
    uint64_t tens = (twos * 103 >> 10) & 0x000f000f000f000fU;
    return tens | (twos - 10 * tens) << 8;
}

char *decimal_unsigned(char *out, uint64_t value) {
    uint32_t groups[3];
    size_t count = 0;
    do {
        groups[count++] = (uint32_t)(value % EIGHT_DIGITS);
        value /= EIGHT_DIGITS;
    } while (value);
    for (size_t i = count; i-- > 0;) {
        uint64_t digits = spread_digits(groups[i]);
        int leading_zeros = i + 1 < count ? 0 : __builtin_ctzll(digits | (uint64_t)1 << 56) / 8;
        digits = (digits + ZEROS) >> (8 * leading_zeros);
        memcpy(out, &digits, sizeof digits);
        out += sizeof digits - leading_zeros;
    }
    return out;
}

// A leading digit, then 16 more.
typedef struct {
    uint32_t lead;
    uint64_t first, second;
} Digits;

static inline int significant(Digits digits) {
    uint64_t last = digits.second ? digits.second : digits.first;
    return last ? (digits.second ? 17 : 9) - __builtin_clzll(last) / 8 : 1;
}

static inline void put_tail(char *out, Digits digits) {
    uint64_t text[2] = {digits.first + ZEROS, digits.second + ZEROS};
    memcpy(out, text, sizeof text);
}

// Writes d.ddd × 10^exponent.
static inline char *lay_out(char *out, Digits digits, int exponent) {
    int count = significant(digits);
    if (exponent < 0 && exponent >= LOWEST_PLAIN_EXPONENT) {
        memcpy(out, &ZEROS, sizeof ZEROS);
        out[1] = '.';
        out += 1 - exponent;
        *out = (char)('0' + digits.lead);
        put_tail(out + 1, digits);
        return out + count;
    }
    bool plain = exponent >= 0 && exponent < DOUBLE_DIGITS - 1;
    int whole = plain ? exponent + 1 : 1;
    *out = (char)('0' + digits.lead);
    put_tail(out + 1, digits);
    if (count > whole) {
        memmove(out + whole + 1, out + whole, DOUBLE_DIGITS - 1);
        out[whole] = '.';
    }
    out += count > whole ? count + 1 : whole;
    if (plain) {
        return out;
    }
    *out++ = 'e';
    *out = '-';
    return decimal_unsigned(out + (exponent < 0), (uint64_t)(exponent < 0 ? -exponent : exponent));
}

// The decimal exponent of a positive value, or one less.
static inline int exponent_estimate(double value) {
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    int binary = bits >> 52 ? (int)(bits >> 52) - 1023 : -1011 - __builtin_clzll(bits);
    return (binary * 315653) >> 20; // log₁₀ 2
}

char *decimal_float(char *out, float value) {
    *out = '-';
    out += signbit(value) != 0;
    if (value == 0) {
        return decimal_unsigned(out, 0);
    }
    double size = fabsf(value);
    int exponent = exponent_estimate(size);
    exponent += size * powers[FLOAT_DIGITS - 1 - exponent - LOWEST_POWER] >= 1e9 - 0.5;
    uint32_t scaled = (uint32_t)lrint(size * powers[FLOAT_DIGITS - 1 - exponent - LOWEST_POWER]);
    return lay_out(out, (Digits){scaled / EIGHT_DIGITS, spread_digits(scaled % EIGHT_DIGITS), 0}, exponent);
}

char *decimal_double(char *out, double value) {
    *out = '-';
    out += signbit(value) != 0;
    if (value == 0) {
        return decimal_unsigned(out, 0);
    }
    double size = fabs(value);
    int exponent = exponent_estimate(size);
    exponent += size * long_powers[DOUBLE_DIGITS - 1 - exponent - LOWEST_POWER] >= 1e17L - 0.5L;
    long double power = long_powers[DOUBLE_DIGITS - 1 - exponent - LOWEST_POWER];
    long double exact = size * power;
    int64_t scaled = llrintl(exact);

    // What people typed has at most 15 digits. Use those if they are well within half the gap to the double below.
    uint64_t bits = 0;
    double below = 0;
    memcpy(&bits, &size, sizeof bits);
    bits--;
    memcpy(&below, &bits, sizeof bits);
    int64_t shorter = (scaled + 50) / 100 * 100;
    if (fabsl(exact - shorter) < 0.495L * (size - below) * power) {
        scaled = shorter;
    }
    if (scaled == (int64_t)1e17) {
        scaled /= 10;
        exponent++;
    }
    uint32_t high = (uint32_t)(scaled / EIGHT_DIGITS);
    Digits digits = {high / EIGHT_DIGITS, spread_digits(high % EIGHT_DIGITS), spread_digits(scaled % EIGHT_DIGITS)};
    return lay_out(out, digits, exponent);
}
