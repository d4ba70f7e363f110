// exp and log without branches or tables, so that loops over them vectorise inside a KERNEL.
#pragma once

#include "core/base/simd.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

// For x <= 0, to 5 digits. Gives 0 below -20, which keeps subnormal numbers out of later products.
KERNEL_INLINE float vector_expf(float x) {
    const float rounder = 0x1.8p23F;
    float twos = (x < -20 ? -20 : x) * (float)M_LOG2E, whole = twos + rounder;
    float t = (twos - (whole - rounder)) * (float)M_LN2;
    float power = 1 + t * (1 + t * (1 / 2.F + t * (1 / 6.F + t * (1 / 24.F + t * (1 / 120.F)))));
    uint32_t bits, exponent;
    memcpy(&bits, &power, sizeof bits);
    memcpy(&exponent, &whole, sizeof exponent);
    bits += exponent << 23;
    memcpy(&power, &bits, sizeof bits);
    return x < -20 ? 0 : power;
}

// For x >= 0, to 6 digits. Finite at 0, so x log x is 0 there.
KERNEL_INLINE float vector_logf(float x) {
    const int32_t root_half = 0x3f3504f3;
    int32_t bits;
    memcpy(&bits, &x, sizeof bits);
    int32_t exponent = (bits - root_half) >> 23;
    bits -= exponent * (1 << 23);
    memcpy(&x, &bits, sizeof bits);
    float s = (x - 1) / (x + 1), z = s * s;
    return (float)exponent * (float)M_LN2 + s * (2 + z * (2 / 3.F + z * (2 / 5.F + z * (2 / 7.F))));
}

// For x >= 0, to 12 digits. Finite at 0.
KERNEL_INLINE double vector_log(double x) {
    const uint64_t root_half = 0x3fe6a09e667f3bcdU, one = 0x3ff0000000000000U, two_to_52 = 0x4330000000000000U;
    uint64_t bits;
    memcpy(&bits, &x, sizeof bits);
    uint64_t biased = (bits + one - root_half) >> 52, exponent_bits = biased | two_to_52;
    bits += one - (biased << 52);
    double exponent;
    memcpy(&x, &bits, sizeof bits);
    memcpy(&exponent, &exponent_bits, sizeof exponent);
    double s = (x - 1) / (x + 1), z = s * s;
    double tail = 2 / 7. + z * (2 / 9. + z * (2 / 11. + z * (2 / 13.)));
    return (exponent - (0x1p52 + 1023)) * M_LN2 + s * (2 + z * (2 / 3. + z * (2 / 5. + z * tail)));
}
